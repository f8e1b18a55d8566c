"""A fitted ensemble: members, their weights, the decision rule and the promised score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from bagwise.analysis.calibration import Coefficients, calibrated, rule_after, rule_before
from bagwise.analysis.combine import add_members, decide
from bagwise.analysis.metrics import BALANCED_ERROR, ERROR, Metric, Scoring, metric_named
from bagwise.analysis.prediction_intervals import Intervals, spread_of
from bagwise.arrays import Array, Floats
from bagwise.ensemble.schemes import Recipe
from bagwise.errors import InputError
from bagwise.learners.members import Members
from bagwise.table.fingerprint import RowSketch
from bagwise.table.schema import Schema
from bagwise.table.table import Table
from bagwise.tasks import run_tasks, thread_count
from bagwise.upgrade import upgraded

_ROWS_PER_TASK = 25_000  # Not a power of two, which would cause CPU cache conflicts.
_FEWEST_ROWS_TO_SHARE = 512
_MEMBERS_PER_STAGE = 8


@dataclass(frozen=True, kw_only=True)
class Promise:
    """The score that a model was handed over with, and the options that made it.

    It holds no time or path, so that the same model always gives the same file.
    `validation` is the kind of folds behind the score, and `options` are the keywords with which
    `workflow` would make the model again from the same rows.
    """

    workflow: str
    options: dict[str, Any] = field(default_factory=dict)
    rows: int
    score: float | None = None
    score_interval: tuple[float, ...] | None = None
    guess: float | None = None
    validation: str | None = None
    validation_column: str | None = None
    relies_on: tuple[str, ...] = ()
    score_without: float | None = None


def _is_rule(class_weights: Floats | None) -> bool:
    """Weights of 0 and 1 only mark the classes that had no rows."""
    return class_weights is not None and not np.isin(class_weights, (0, 1)).all()


def _implied_scoring(stored: dict[str, Any]) -> Scoring:
    return (BALANCED_ERROR if _is_rule(stored["class_weights"]) else ERROR).scoring


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Members with the rule that combines them. A single model is an ensemble of one.

    `member_weights` are None for equal weights. `class_weights` are the decision rule: they
    multiply the probabilities before the largest is picked, and None picks the most probable class.
    A numeric target has neither, and has `intervals` if some rows were held out.
    """

    schema: Schema
    recipe: Recipe
    members: Members
    member_weights: Floats | None = None
    class_weights: Floats | None = None
    scoring: Scoring = field(default=ERROR.scoring, metadata={"before": _implied_scoring})
    intervals: Intervals | None = None
    class_totals: tuple[float, ...] = ()  # The weight of each class in training, if it is known.
    calibration: Coefficients | None = None  # It comes before the decision rule.
    sketch: RowSketch | None = None  # of the training rows
    promise: Promise | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("scoring", ...) is None:  # Release 0.1.0 could store it so.
            del state["scoring"]
        vars(self).update(upgraded(type(self), state))

    def __len__(self) -> int:
        return len(self.members)

    @property
    def weights(self) -> Floats:
        return np.ones(len(self)) if self.member_weights is None else np.array(self.member_weights)

    @property
    def metric(self) -> Metric:
        """The metric that the model was made for."""
        return metric_named(*self.scoring)

    @property
    def has_rule(self) -> bool:
        return _is_rule(self.class_weights)

    @property
    def positive(self) -> int | None:
        """Of two classes: the metric's, the rarer in training, or the last in sorted order."""
        weights, totals = self.class_weights, self.class_totals
        known = [int(k) for k in self.schema.sorted_classes[::-1] if weights is None or weights[k]]
        if len(known) != 2:
            return None
        rarer = min(known, key=totals.__getitem__) if totals else known[0]
        return rarer if self.scoring.positive is None else self.scoring.positive

    @property
    def votes(self) -> bool:
        return self.recipe.combine == "vote"

    def proba(self, table: Table, n_jobs: int | None = None) -> Floats:
        """(rows, outputs): probabilities in declared class order, or the predicted number."""
        if table.n_rows < _FEWEST_ROWS_TO_SHARE:
            total = self._total(table)
        else:
            step = min(_ROWS_PER_TASK, -(-table.n_rows // thread_count(n_jobs)))
            blocks = (slice(start, start + step) for start in range(0, table.n_rows, step))
            parts = run_tasks(lambda rows: self._total(table.take(rows)), blocks, n_jobs)
            total = np.concatenate(list(parts))
        total /= self._weight_sums[-1]
        return calibrated(total, self.calibration)

    def predict(self, table: Table, n_jobs: int | None = None) -> Array:
        """The class code or the number of each row."""
        proba = self.proba(table, n_jobs)
        return proba[:, 0] if self.schema.is_regression else decide(proba, self.class_weights)

    def interval(self, table: Table, predicted: Floats, coverage: float) -> tuple[Floats, Floats]:
        """The low and high ends around the numbers that were `predicted` for these rows."""
        if self.intervals is None:
            raise InputError(
                "This model has no intervals, since too few rows were held out of its members. "
                "Make it with `bagwise fit` or bagwise.fit_model, which hold rows out."
            )
        spread = np.zeros(table.n_rows)
        for rows, block in self.members.proba_blocks(table) if self.intervals.shares[0] else ():
            spread[rows] = spread_of(block[:, :, 0])
        return self.intervals.around(predicted, spread, len(self), coverage)

    def staged_proba(self, table: Table) -> Iterator[Floats]:
        """Yield the probabilities of the first 1, 2, ... members."""
        total = np.zeros((table.n_rows, self.schema.n_outputs))
        for start in range(0, len(self), _MEMBERS_PER_STAGE):
            stage = range(start, min(start + _MEMBERS_PER_STAGE, len(self)))
            for member, proba in zip(stage, self.members.take(stage).proba(table), strict=True):
                add_members(total, proba[None], self.weights[member : member + 1], self.votes)
                yield calibrated(total / self._weight_sums[member], self.calibration)

    def take(self, index: Sequence[int] | Array) -> Self:
        """The ensemble of some of the members."""
        weights = None if self.member_weights is None else self.member_weights[np.asarray(index)]
        return replace(self, members=self.members.take(index), member_weights=weights, promise=None)

    def with_rule(self, rule: Floats | None, metric: Metric) -> Self:
        """With another decision rule and metric. Only a promise about probabilities can remain."""
        holds = metric.scoring == self.scoring and not metric.of_labels
        promise = self.promise if holds else None
        return replace(self, class_weights=rule, scoring=metric.scoring, promise=promise)

    def with_calibration(self, calibration: Coefficients | None) -> Self:
        """The model with another calibration, and the decision rule that keeps its labels."""
        rule = rule_after(rule_before(self.class_weights, self.calibration), calibration)
        return replace(self, calibration=calibration, class_weights=rule)

    @cached_property
    def _weight_sums(self) -> Floats:
        return np.cumsum(self.weights)

    def _total(self, table: Table) -> Floats:
        return self.members.total(table, self.weights, self.votes)
