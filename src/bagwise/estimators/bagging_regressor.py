"""BaggingRegressor."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from bagwise import defaults
from bagwise.arrays import Floats, Indices
from bagwise.ensemble.out_of_bag import OutOfBag
from bagwise.estimators.bagging import Bag
from bagwise.estimators.base import EnsembleRegressor


@dataclass(eq=False, repr=False)
class BaggingRegressor(Bag, EnsembleRegressor):
    """Many models of a number, each fitted to a random sample of the rows, that are averaged.

    It replaces scikit-learn's class of this name for one target, and differs from that as
    `BaggingClassifier` does. `predict_interval` gives each row an interval, from the residuals of
    out-of-bag rows. The parameters and attributes that are not listed are the classifier's.

    Parameters
    ----------
    estimator : str or regressor, default="tree"
        "tree", "forest-tree", "linear", "knn", "mlp", or any scikit-learn regressor or pipeline.
    within : float, default=0.01
        `n_estimators="auto"` stops where the RMSE is this share above that of ever more members.

    Attributes
    ----------
    oob_prediction_ : ndarray
        Each row's prediction by the members that left it out, or NaN if none did.
    oob_score_ : float
        The estimated R² of the whole bag, from `oob_curve_[-1]`.
    oob_curve_ : ndarray
        `oob_curve_[m - 1]` estimates the RMSE of m members.

    Examples
    --------
    >>> import bagwise
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> bag = bagwise.BaggingRegressor("linear", random_state=0).fit(X[::2], y[::2])
    >>> low, high = bag.predict_interval(X[1::2], coverage=0.9)
    >>> bool(0.85 < ((low <= y[1::2]) & (y[1::2] <= high)).mean() < 0.97)
    True
    """

    _: KW_ONLY
    within: float = defaults.NUMERIC_WITHIN
    combine = defaults.COMBINE  # It is no parameter, since numbers are always averaged.

    def staged_predict(self, X: Any) -> Iterator[Floats]:
        """Yield `predict` for the first 1, 2, ... members."""
        return (each[:, 0] for each in self._fitted().staged_proba(self._rows(X)))

    def _keep_out_of_bag(self, out_of_bag: OutOfBag, rows: Indices | slice, n_given: int) -> None:
        predicted = out_of_bag.proba()
        self.oob_prediction_ = np.full(n_given, np.nan)
        self.oob_prediction_[rows] = predicted[:, 0]
        table = out_of_bag.table
        mean = np.average(table.y, weights=table.weights)
        variance = np.average((table.y - mean) ** 2, weights=table.weights)
        self.oob_score_ = float(1 - self.oob_curve_[-1] ** 2 / variance) if variance else np.nan
