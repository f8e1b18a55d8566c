"""The scores that a model can be judged by, with scikit-learn's conventions.

A *loss* is a score turned so that lower is better: 1 − AUC, and an error as it is. A metric is one
record in METRICS, and nothing else knows it by name.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bagwise.analysis import losses, ranking
from bagwise.analysis.losses import Targets
from bagwise.analysis.size_law import FUMERA, SHIFTED
from bagwise.arrays import Array, Floats
from bagwise.errors import check_choice


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    loss: Callable[[Floats, Targets], Floats]  # Each row's; their weighted mean is the metric's.
    higher_is_better: bool = False
    largest_loss: float = 1.0
    percent: bool = False
    of_labels: bool = False  # It sees only the largest probability, after the decision rule.
    balanced: bool = False  # Every class has the same total weight.
    ranking_score: Callable[[Floats, Targets], float] | None = None  # If it compares rows.
    law_shift: float = SHIFTED
    law_starts_late: bool = False

    def as_score(self, loss: Any) -> Any:
        """Turn a loss into a score, or a score into a loss."""
        return 1 - loss if self.higher_is_better else loss

    def clip_to_range(self, losses: ArrayLike) -> Floats:
        return np.clip(losses, 0, self.largest_loss)

    def decision_rule(self, class_totals: Floats) -> Floats | None:
        """The factors on true class probabilities that make the largest one the best label."""
        is_needed = self.balanced and self.of_labels
        return _inverse(class_totals / class_totals.sum()) if is_needed else None

    def targets(
        self, y: Array, weights: Floats | None = None, folds: Array | None = None
    ) -> Targets:
        weights = np.ones(len(y)) if weights is None else weights
        if self.balanced:
            weights = weights * _inverse(np.bincount(y, weights))[y]
        return Targets(y, weights, np.zeros(len(y), dtype=np.intp) if folds is None else folds)

    def row_losses(self, proba: Floats, rows: Targets, rule: Floats | None = None) -> Floats:
        return self.loss(proba * rule if self.of_labels and rule is not None else proba, rows)

    def score(
        self, proba: Floats, y: Array, weights: Floats | None = None, rule: Floats | None = None
    ) -> float:
        """Score one model's (rows, classes) probabilities against class codes.

        The result is NaN where it is undefined: without any weight, or for AUC with one class.
        """
        rows = self.targets(y, weights)
        if not rows.weights.any():
            return np.nan
        if self.ranking_score is not None:
            return self.ranking_score(proba, rows)
        total = (self.row_losses(proba, rows, rule) * rows.weights).sum()
        return self.as_score(float(total / rows.weights.sum()))


ERROR = Metric("error", "error", losses.mistakes, percent=True, of_labels=True)
BRIER = Metric("brier", "Brier score", losses.squared_errors, largest_loss=np.inf, law_shift=FUMERA)
METRICS = {
    metric.name: metric
    for metric in (
        ERROR,
        Metric(
            "balanced-error",
            "balanced error",
            losses.mistakes,
            percent=True,
            of_labels=True,
            balanced=True,
        ),
        Metric("auc", "AUC", ranking.auc_losses, higher_is_better=True, ranking_score=ranking.auc),
        BRIER,
        # At first it is ruled by the rows whose class got no probability at all.
        Metric(
            "log-loss", "log loss", losses.log_losses, largest_loss=np.inf, law_starts_late=True
        ),
    )
}


def metric_named(name: str) -> Metric:
    check_choice("metric", name, METRICS)
    return METRICS[name]


def _inverse(totals: Array) -> Floats:
    return np.divide(1.0, totals, out=np.zeros(len(totals)), where=totals > 0)
