"""A scikit-learn scorer as a metric. It is called on saved predictions, not on the fitted model."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bagwise.analysis.metrics import ERROR, Metric
from bagwise.arrays import Array, Floats
from bagwise.table.table import Table
from bagwise.workflows.study.predictions import Prediction


@dataclass(frozen=True)
class Scorer(Metric):
    """Higher is better. `labels` are what the function sees of each class."""

    function: Any = None
    labels: Any = field(default=None, compare=False)

    @classmethod
    def named(cls, name: str, **fields: Any) -> "Scorer":
        return cls(name, name, ERROR.loss, higher_is_better=True, largest_loss=np.inf, **fields)

    def score_fold(
        self, prediction: Prediction, test: Table, is_trained: Array
    ) -> tuple[float, bool]:
        """The score, and whether it rests on the labels alone."""
        from sklearn import config_context

        if test.weights is not None and not test.weights.any():
            return math.nan, False
        tested = np.unique(test.y)
        codes, labels = np.union1d(np.flatnonzero(is_trained), tested), self.labels
        X = test.values.T if test.source is None else test.source
        model = SavedPredictions(prediction, X, labels, codes[np.argsort(labels[codes])])
        weights = {} if test.weights is None else {"sample_weight": test.weights}
        try:
            with config_context(skip_parameter_validation=True):
                score = float(self.function(model, X, labels[test.y], **weights))
        except ValueError:
            if len(tested) == len(codes):
                raise
            return math.nan, False  # Many scores are undefined on a fold that lacks a class.
        if math.isinf(score):
            raise ValueError(f"The scorer gave {score}.")
        return score, model.asked == {"predict"}


class SavedPredictions:
    """A fitted classifier, as far as the test rows go. It has the methods that the real one had."""

    def __init__(self, prediction: Prediction, X: Any, labels: Array, codes: Array) -> None:
        self.classes_, self._X, self.asked = labels[codes], X, set[str]()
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
            self.asked.add(name)
            return values.copy()

        answer.__name__ = name  # scikit-learn tells the kinds of response apart by it.
        return answer
