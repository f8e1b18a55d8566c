"""The scores that a model can be judged by, with scikit-learn's conventions.

A *loss* is a score turned so that lower is better: 1 − AUC, and an error as it is. A metric is one
record in METRICS or NUMERIC_METRICS, and nothing else knows it by name.
"""

from collections import ChainMap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bagwise import defaults
from bagwise.analysis import losses, ranking
from bagwise.analysis.losses import Targets
from bagwise.analysis.size_law import FUMERA, SHIFTED
from bagwise.arrays import Array, Floats
from bagwise.errors import check_choice


class Scoring(NamedTuple):
    """What a model remembers of its metric."""

    metric: str
    costs: tuple[float, ...] | None = None
    positive: int | None = None


@dataclass(frozen=True)
class Metric:
    """`costs` and `positive` are filled in for a table, by class code."""

    name: str
    title: str
    loss: Callable[[Floats, Targets], Floats]  # Each row's; their weighted mean is the metric's.
    higher_is_better: bool = False
    largest_loss: float = 1.0
    percent: bool = False
    of_labels: bool = False  # It sees only the largest probability, after the decision rule.
    balanced: bool = False  # Every class has the same total weight.
    ranking_score: Callable[[Floats, Targets], float] | None = None  # For AUC and the like.
    pseudo_values: bool = False  # A row's loss depends on the other rows.
    tunes_rule: bool = False  # Its decision rule is learned from held-out rows.
    takes_positive: bool = False
    needs_positive: bool = False
    costs: tuple[float, ...] | None = None
    positive: int | None = None
    law_shift: float = SHIFTED
    law_starts_late: bool = False
    chance: str = ""  # How the chance of a gain is estimated; "" where no estimate is calibrated.
    law_of_square: bool = False  # The law holds for the square of the loss.
    task: str = "classification"
    in_target_units: bool = False

    @property
    def default_within(self) -> float:
        return defaults.NUMERIC_WITHIN if self.task == "regression" else defaults.WITHIN

    def tolerance(self, within: Any, best_loss: Any) -> Any:
        """The loss that `within` gives up. For a numeric target, it is a share of the best one."""
        if self.task != "regression":
            return within
        return within * np.maximum(best_loss, np.finfo(np.float32).smallest_normal)

    @property
    def scoring(self) -> Scoring:
        return Scoring(self.name, self.costs, self.positive)

    def named_options(self, classes: Sequence[object]) -> dict[str, Any]:
        """`costs` and `positive` by the classes' names, as records have them."""
        names = list(map(str, classes))
        return {
            "costs": self.costs and dict(zip(names, self.costs, strict=True)),
            "positive": None if self.positive is None else names[self.positive],
        }

    def row_impacts(self, y: Array, weights: Floats | None) -> tuple[Floats, Floats]:
        """Each row's share of the score, and about how far a mistake on it moves the loss."""
        rows = replace(self, balanced=self.balanced or self.pseudo_values).targets(y, weights)
        shares = rows.weights / rows.weights.sum()
        return shares, shares if rows.costs is None else rows.costs[y] * shares

    def resolution(self, y: Array, weights: Floats | None) -> float:
        """About how far one more wrong row moves the loss."""
        if self.task == "regression":
            return 0.0
        shares, impacts = self.row_impacts(y, weights)
        return float((shares * impacts).sum())

    def as_score(self, loss: Any) -> Any:
        """Turn a loss into a score, or a score into a loss."""
        return 1 - loss if self.higher_is_better else loss

    def clip_to_range(self, losses: ArrayLike) -> Floats:
        return np.clip(losses, 0, self.largest_loss)

    def decision_rule(self, class_totals: Floats) -> Floats | None:
        """The factors on true class probabilities that make the largest one the best label."""
        if self.costs is not None:
            return np.array(self.costs)
        is_needed = self.balanced and self.of_labels
        return _inverse(class_totals / class_totals.sum()) if is_needed else None

    def targets(
        self, y: Array, weights: Floats | None = None, folds: Array | None = None
    ) -> Targets:
        weights = np.ones(len(y)) if weights is None else weights
        if self.balanced:
            weights = weights * _inverse(np.bincount(y, weights))[y]
        folds = np.zeros(len(y), dtype=np.intp) if folds is None else folds
        costs = None if self.costs is None else np.array(self.costs)
        return Targets(y, weights, folds, costs, self.positive)

    def row_losses(self, proba: Floats, rows: Targets, rule: Floats | None = None) -> Floats:
        return self.loss(proba * rule if self.of_labels and rule is not None else proba, rows)

    def score(
        self, proba: Floats, y: Array, weights: Floats | None = None, rule: Floats | None = None
    ) -> float:
        """Score one model's (rows, outputs) predictions against class codes or numbers.

        The result is NaN where it is undefined: without any weight, or for AUC with one class.
        """
        rows = self.targets(y, weights)
        if not rows.weights.any():
            return np.nan
        if self.ranking_score is not None:
            return self.ranking_score(proba, rows)
        total = (self.row_losses(proba, rows, rule) * rows.weights).sum()
        return self.as_score(float(total / rows.weights.sum()))


_ONE_CLASS: dict[str, Any] = {
    "higher_is_better": True,
    "pseudo_values": True,
    "takes_positive": True,
}
_TUNED: dict[str, Any] = {"of_labels": True, "tunes_rule": True}

ERROR = Metric(
    "error", "error", losses.mistakes, percent=True, of_labels=True, chance="instability"
)
BALANCED_ERROR = replace(
    ERROR, name="balanced-error", title="balanced error", balanced=True, chance=""
)
BRIER = Metric(
    "brier",
    "Brier score",
    losses.squared_errors,
    largest_loss=np.inf,
    law_shift=FUMERA,
    chance="t-test",
)
COST = Metric("cost", "cost", losses.mistakes, largest_loss=np.inf, **_TUNED)
METRICS = {
    metric.name: metric
    for metric in (
        ERROR,
        BALANCED_ERROR,
        Metric(
            "auc",
            "AUC",
            ranking.auc_losses,
            ranking_score=ranking.auc,
            chance="t-test",
            **_ONE_CLASS,
        ),
        BRIER,
        # In small bags, rows whose true class has probability 0 dominate the log loss.
        Metric(
            "log-loss", "log loss", losses.log_losses, largest_loss=np.inf, law_starts_late=True
        ),
        COST,
        Metric("f1", "F1", losses.f1_losses, needs_positive=True, **_TUNED, **_ONE_CLASS),
        Metric("mcc", "MCC", losses.mcc_losses, largest_loss=2, **_TUNED, **_ONE_CLASS),
        Metric(
            "average-precision",
            "average precision",
            ranking.precision_losses,
            ranking_score=ranking.average_precision,
            chance="t-test",
            needs_positive=True,
            **_ONE_CLASS,
        ),
    )
}

_NUMERIC: dict[str, Any] = {"task": "regression", "largest_loss": np.inf, "in_target_units": True}

RMSE = Metric("rmse", "RMSE", losses.rmse_losses, law_shift=FUMERA, law_of_square=True, **_NUMERIC)
R2 = Metric("r2", "R²", losses.r2_losses, True, np.inf, law_shift=FUMERA, task="regression")
NUMERIC_METRICS = {
    "rmse": RMSE,
    # It is proportional to the RMSE wherever the errors keep their shape.
    "mae": replace(RMSE, name="mae", title="MAE", loss=losses.absolute_errors),
    "r2": R2,
}
ALL_METRICS = ChainMap(NUMERIC_METRICS, METRICS)


def default_metric(task: str) -> Metric:
    return ALL_METRICS[defaults.NUMERIC_METRIC if task == "regression" else defaults.METRIC]


def metric_named(
    name: str, costs: tuple[float, ...] | None = None, positive: int | None = None
) -> Metric:
    check_choice("metric", name, ALL_METRICS)
    return replace(ALL_METRICS[name], costs=costs, positive=positive)


def _inverse(totals: Array) -> Floats:
    return np.divide(1.0, totals, out=np.zeros(len(totals)), where=totals > 0)
