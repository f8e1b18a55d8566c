"""Calling a scikit-learn scorer on saved predictions, in place of the fitted model."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.table.table import Table
from bagwise.validation.splitters import Fold
from bagwise.workflows.study.predictions import Prediction


class SavedPredictions:
    """A fitted classifier, as far as the test rows go. It has the methods that the real one had."""

    def __init__(self, prediction: Prediction, X: Any, labels: Array, codes: Array) -> None:
        self.classes_, self._X = labels[codes], X
        self.predict = self._answer(labels[prediction.labels])
        if prediction.proba is not None:
            self.predict_proba = self._answer(prediction.proba[:, codes], "predict_proba")
        if prediction.decision is not None:
            decision: Floats = prediction.decision[:, codes if len(codes) > 2 else codes[-1]]
            self.decision_function = self._answer(decision, "decision_function")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())

    def _answer(self, values: Array, name: str = "predict") -> Callable[[Any], Array]:
        def answer(X: Any) -> Array:
            if X is not self._X:
                raise ValueError("In a study, a scorer can predict only the X that it is given.")
            return values.copy()

        answer.__name__ = name  # scikit-learn tells the kinds of response apart by it.
        return answer


def apply_scorer(
    scorer: Callable[..., float], prediction: Prediction, fold: Fold, labels: Array
) -> float:
    """`labels` are what the scorer sees of each class."""
    from sklearn import config_context

    test = fold.test
    tested = np.unique(test.y)
    codes = np.union1d(fold.train.y, tested)
    X = _predictors(test)
    model = SavedPredictions(prediction, X, labels, codes[np.argsort(labels[codes])])
    if test.weights is not None and not test.weights.any():
        return math.nan
    weights = {} if test.weights is None else {"sample_weight": test.weights}
    try:
        with config_context(skip_parameter_validation=True):
            score = float(scorer(model, X, labels[test.y], **weights))
    except ValueError:
        if len(tested) == len(codes):
            raise
        return math.nan  # Many scores are undefined on a fold that lacks a class.
    if math.isinf(score):
        raise ValueError(f"The scorer gave {score}.")
    return score


def _predictors(test: Table) -> Any:
    return test.values.T if test.source is None else test.source
