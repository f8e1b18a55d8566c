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

    def score_numbers(self, predicted: Floats, test: Table) -> float:
        X = test.values.T if test.source is None else test.source
        model = SavedPredictions(X, "regressor", predict=predicted)
        return self._call(model, X, test.y, test.weights)

    def score_classes(
        self, prediction: Prediction, test: Table, is_trained: Array
    ) -> tuple[float, bool]:
        """The score, and whether it rests on the labels alone."""
        tested = np.unique(test.y)
        codes = np.union1d(np.flatnonzero(is_trained), tested)
        codes = codes[np.argsort(self.labels[codes])]
        answers = {"predict": self.labels[prediction.labels]}
        if prediction.proba is not None:
            answers["predict_proba"] = prediction.proba[:, codes]
        if prediction.decision is not None:
            columns = codes if len(codes) > 2 else codes[-1]
            answers["decision_function"] = prediction.decision[:, columns]
        X = test.values.T if test.source is None else test.source
        model = SavedPredictions(X, "classifier", **answers)
        model.classes_ = self.labels[codes]
        try:
            score = self._call(model, X, self.labels[test.y], test.weights)
        except ValueError:
            if len(tested) == len(codes):
                raise
            score = math.nan  # Many scores are undefined on a fold that lacks a class.
        return score, model.asked == {"predict"}

    def _call(self, model: "SavedPredictions", X: Any, y: Array, weights: Floats | None) -> float:
        from sklearn import config_context

        if weights is not None and not weights.any():
            return math.nan
        arguments = {} if weights is None else {"sample_weight": weights}
        with config_context(skip_parameter_validation=True):
            score = float(self.function(model, X, y, **arguments))
        if math.isinf(score):
            raise ValueError(f"The scorer gave {score}.")
        return score


class SavedPredictions:
    """A fitted estimator, as far as the test rows go. It has the methods that the real one had."""

    classes_: Array

    def __init__(self, X: Any, kind: str, **answers: Array) -> None:
        self._X, self._kind, self.asked = X, kind, set[str]()
        for name, values in answers.items():
            setattr(self, name, self._answer(values, name))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(self._kind, TargetTags(required=True))

    def _answer(self, values: Array, name: str) -> Callable[[Any], Array]:
        def answer(X: Any) -> Array:
            if X is not self._X:
                raise ValueError("In a study, a scorer can predict only the X that it is given.")
            self.asked.add(name)
            return values.copy()

        answer.__name__ = name  # scikit-learn tells the kinds of response apart by it.
        return answer
