"""One native member of a bag, in the shape in which scikit-learn's `estimators_` has it."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from bagwise.arrays import Ints
from bagwise.ensemble.model import Ensemble
from bagwise.estimators.base import EnsembleClassifier, EnsembleEstimator, EnsembleRegressor
from bagwise.table.align import align_rows
from bagwise.table.convert import is_matrix
from bagwise.table.table import Table


class BagMember(EnsembleEstimator):
    """It takes the columns that it drew."""

    columns_: Ints

    @staticmethod
    def of(bag: Ensemble, index: int, columns: Ints) -> "BagMember":
        alone = replace(bag.take([index]), recipe=replace(bag.recipe, combine="average"))
        member = (RegressionMember() if bag.schema.is_regression else Member())._adopt(alone)
        member.columns_, member.n_features_in_ = columns, len(columns)
        return member

    def fit(self, X: Any, y: Any) -> None:
        raise TypeError("A member is fitted by its bag. Fit a clone of the bag's estimator_.")

    def __str__(self) -> str:
        return self.describe()

    def _rows(self, X: Any) -> Table:
        schema = self.ensemble_.schema
        if np.array_equal(self.columns_, np.arange(schema.n_columns)):
            return super()._rows(X)
        own = replace(schema, columns=tuple(schema.columns[c] for c in self.columns_), named=False)
        if is_matrix(X) and schema.all_numeric:
            return super()._rows(self._widened(align_rows(own, X, encode=False).source))
        drawn = align_rows(own, X)
        values = np.full((schema.n_columns, drawn.n_rows), np.nan)
        values[self.columns_] = drawn.values
        return Table(schema, values)

    def _widened(self, matrix: Any) -> Any:
        """The drawn columns in their places among the bag's. A repeated one counts once."""
        columns, drawn = np.unique(self.columns_, return_index=True)
        kept, shape = matrix[:, drawn], (matrix.shape[0], self.ensemble_.schema.n_columns)
        return type(kept)((kept.data, columns[kept.indices], kept.indptr), shape)


class Member(BagMember, EnsembleClassifier):
    """Its classes are positions in the bag's `classes_`."""

    decision_weights = None

    def _adopt(self, ensemble: Ensemble) -> Self:
        super()._adopt(ensemble)
        self.classes_ = np.arange(self.n_classes_)
        self._labels = np.zeros(ensemble.schema.n_classes, dtype=np.intp)
        self._labels[self._class_order] = self.classes_
        return self


class RegressionMember(BagMember, EnsembleRegressor):
    pass
