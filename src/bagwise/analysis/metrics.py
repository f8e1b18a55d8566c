"""The scores that a model can be judged by, with scikit-learn's conventions.

The Brier score is halved for two classes. AUC is each class against the rest, averaged over the
classes that are present. Log loss clips probabilities at machine epsilon.
"""

import numpy as np

from bagwise.analysis.combine import decide
from bagwise.arrays import Array, Floats
from bagwise.errors import check_choice

METRICS = ("error", "balanced-error", "auc", "brier", "log-loss")
SMALLEST_PROBABILITY = float(np.finfo(np.float64).eps)


def higher_is_better(metric: str) -> bool:
    check_choice("metric", metric, METRICS)
    return metric == "auc"


def decision_weights(metric: str, class_totals: Floats) -> Floats | None:
    """The factors on the class probabilities with which the largest one is best for the metric.

    Balanced error counts a mistake in inverse proportion to the size of the true class.
    """
    return _inverse(class_totals / class_totals.sum()) if metric == "balanced-error" else None


def score(
    metric: str,
    proba: Floats,
    y: Array,
    *,
    weights: Floats | None = None,
    class_weights: Floats | None = None,
) -> float:
    """Score (rows, classes) probabilities against class codes.

    `weights` belong to the rows and `class_weights` are the decision rule. The result is NaN where
    it is undefined: without any weight, or for AUC with one class.
    """
    check_choice("metric", metric, METRICS)
    weights = np.ones(len(y)) if weights is None else weights
    if metric == "auc":
        return _auc(proba, y, weights)
    counted = row_importance(metric, y, weights)
    if not counted.any():
        return np.nan
    return float((row_losses(metric, proba, y, class_weights) * counted).sum() / counted.sum())


def row_losses(metric: str, proba: Floats, y: Array, class_weights: Floats | None = None) -> Floats:
    """Each row's loss, for any metric but AUC. `proba` may have leading axes."""
    if metric in ("error", "balanced-error"):
        return (decide(proba, class_weights) != y).astype(np.float64)
    if metric == "log-loss":
        return -np.log(np.maximum(proba[..., np.arange(len(y)), y], SMALLEST_PROBABILITY))
    n_classes = proba.shape[-1]
    squares = ((proba - (y[:, None] == np.arange(n_classes))) ** 2).sum(axis=-1)
    return squares / 2 if n_classes == 2 else squares


def row_importance(metric: str, y: Array, weights: Floats | None = None) -> Floats:
    """The weight of each row's loss in the metric, up to a common factor."""
    weights = np.ones(len(y)) if weights is None else weights
    return weights * _inverse(np.bincount(y, weights))[y] if metric == "balanced-error" else weights


def _auc(proba: Floats, y: Array, weights: Floats) -> float:
    present = np.flatnonzero(np.bincount(y, weights))
    if len(present) < 2:
        return np.nan
    judged = [1] if proba.shape[1] == 2 else present
    return float(np.mean([_area(proba[:, each], y == each, weights) for each in judged]))


def _area(scores: Floats, positive: Array, weights: Floats) -> float:
    """The chance that a positive row outscores a negative one, with half for a tie."""
    level = np.unique(scores, return_inverse=True)[1]
    positives = np.bincount(level, weights * positive)
    negatives = np.bincount(level, weights * ~positive)
    beaten = np.cumsum(negatives) - negatives / 2
    return float((positives * beaten).sum() / (positives.sum() * negatives.sum()))


def _inverse(totals: Array) -> Floats:
    return np.divide(1.0, totals, out=np.zeros(len(totals)), where=totals > 0)
