"""`shrink`: from a fitted ensemble and new rows to a smaller model, with its record."""

from bisect import bisect_left
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bagwise.analysis.calibration import calibrated, rule_before
from bagwise.analysis.curves import weighted_sum
from bagwise.analysis.ensemble_size import size_near_pool
from bagwise.analysis.forecast import law_past_pool, loss_at
from bagwise.analysis.metrics import Metric
from bagwise.analysis.selection import order_members
from bagwise.arrays import Bools, Floats, Indices, Singles
from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError, counted, warned
from bagwise.export.compact_c import footprint
from bagwise.export.exportable import can_export
from bagwise.files import PathLike
from bagwise.learners.resolve import learner_name
from bagwise.records import Result
from bagwise.table.limits import MIN_ROWS
from bagwise.table.sparse import is_sparse
from bagwise.table.table import Table
from bagwise.tasks import Progress
from bagwise.validation.checks.table import Validation, check_new_rows
from bagwise.validation.fits import member_predictions
from bagwise.validation.guess import Guess
from bagwise.validation.interval import loss_interval
from bagwise.validation.resampling import Holdout
from bagwise.validation.rules import DecisionRules
from bagwise.validation.task import task_of
from bagwise.workflows.evaluate import check_unseen
from bagwise.workflows.options import Options
from bagwise.workflows.setup import make_promise
from bagwise.workflows.shrink.distil import distil, students

_MOST_PROBABILITIES = 30_000_000  # With more, a sample of the rows gives the curve.
_FEW_ROWS = 200
_FEWEST_OUT_OF_BAG = 5


@dataclass(frozen=True)
class ShrinkPoint:
    """The expected score of so many of the members."""

    members: int
    score: float


@dataclass(frozen=True, kw_only=True, repr=False)
class Shrunk(Result):
    """The result of `shrink`. Its attributes are the keys of `bagwise shrink --json`.

    `score` is expected on further rows. `fits` is whether `flash` is within any `max_flash`.
    """

    method: str  # "subset" or "distilled"
    learner: str
    members: int
    score: float
    original_members: int
    original_score: float
    metric: str
    rows: int
    within: float | None
    tolerance: float | None  # `within`, or less where the model is not far ahead of guessing.
    max_flash: float | None
    flash: int | None
    stack: int | None
    fits: bool
    guess: float
    out_of_bag: bool  # Training rows were given, and scored by the members that left them out.
    curve: tuple[ShrinkPoint, ...]
    warnings: tuple[str, ...]
    ensemble: Ensemble = field(repr=False, compare=False)
    title: str = field(default="", repr=False, compare=False)
    output: PathLike | None = field(default=None, repr=False)
    pipeline: Any = field(default=None, repr=False, compare=False)

    @cached_property
    def model(self) -> Any:
        """The smaller model, as a fitted estimator, at the end of its Pipeline if it had one."""
        from bagwise.estimators.pipelines import with_last_step
        from bagwise.estimators.wrap import as_estimator

        return with_last_step(self.pipeline, as_estimator(self.ensemble))

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(map(vars, self.curve)).set_index("members")


def shrink_model(
    model: Ensemble,
    table: Table,
    options: Options,
    drawn: Bools | None,
    allow_seen: bool,
    progress: Progress,
) -> Shrunk:
    """If the table is known to be the training rows, `drawn` says which each member saw."""
    options, schema = options.for_table(table), table.schema
    metric, within, max_flash = model.metric, options.within, options.budget.max_flash
    has_budget, seed, n_jobs = options.budget.limits_flash, options.seed, options.n_jobs
    counted_y = table.y if table.weights is None else table.y[table.weights > 0]
    if table.n_rows < MIN_ROWS or not np.ptp(counted_y):
        what = "class" if schema.classes else "value"
        raise InputError(f"Shrinking needs at least {MIN_ROWS} rows, of more than one {what}.")
    if has_budget and is_sparse(table):
        raise InputError("max_flash needs dense rows. Give fewer of them, or use within.")
    n_unseen = np.zeros(table.n_rows) if drawn is None else (~drawn).sum(axis=0)
    enough = int(np.quantile(n_unseen, 0.1))
    out_of_bag = enough >= _FEWEST_OUT_OF_BAG
    usable = np.flatnonzero(n_unseen >= enough * out_of_bag)
    most = max(_FEW_ROWS, _MOST_PROBABILITIES // (len(model) * schema.n_outputs))
    rng = np.random.default_rng(seed)
    table, kept = check_new_rows(table)[0], np.sort(rng.permutation(usable)[:most])
    scored = table.take(kept)
    pool = member_predictions(model, scored, has_budget and can_export(model.recipe.learner))
    if drawn is not None and out_of_bag:
        unseen_first = np.argsort(drawn.T[kept] + rng.random(pool.shape[:2]), axis=1)
        pool, ordered = np.take_along_axis(pool, unseen_first[:, :enough, None], axis=1), model
        warnings: tuple[str, ...] = ()
    else:
        seen = model.sketch.share_seen(table) if model.sketch else _seems_trained_on(pool, scored)
        warnings = check_unseen(1 if drawn is not None else seen, allow_seen)
        ordered = model.take(best_first(model, pool, scored, metric))
    if table.n_rows < _FEW_ROWS:
        warnings += warned(
            [f"With only {counted(table.n_rows, 'row')}, the scores and the size are rough."]
        )

    # The curve is of members taken at random, so it is free of selection bias.
    rows = Holdout.of_rows(scored, metric, seed)
    rule, guess = rule_before(model.class_weights, model.calibration), Guess(rows)
    by_row = replace(rows, metric=_as_predicted(model)).losses(pool, 0, rule, seed, n_jobs).by_row
    curve = weighted_sum(rows.shares, by_row)
    if out_of_bag:
        forecast = law_past_pool(metric, curve)(np.arange(enough, len(model)) + 1)
        curve = np.append(curve, metric.clip_to_range(forecast))

    if schema.is_regression and model.intervals is None:  # Such as a scikit-learn forest.
        held_out = task_of(table).held_out(pool, DecisionRules(None, None))[pool.shape[1]]
        model, ordered = (
            replace(m, intervals=held_out.intervals(scored)) for m in (model, ordered)
        )

    def subset(size: int) -> tuple[Ensemble, float, tuple[float, float]]:
        small = model if size == len(model) else ordered.take(range(size))
        return small, curve[size - 1], loss_interval(rows, loss_at(metric, by_row, size)[None])

    tolerance = None
    if not has_budget:
        tolerance = guess.narrowed(within, float(curve[-1]))
        size = size_near_pool(metric, curve, metric.tolerance(tolerance, curve[-1]))
        small, loss, interval = subset(size)
    else:
        size = most_within(ordered, max_flash) if can_export(model.recipe.learner) else 0
        found = [subset(size)] if size else []
        for learner in students(schema, max_flash) if size < len(model) else ():
            found.append(distil(model, table, learner, not out_of_bag, options, progress))
        small, loss, interval = min(
            found, key=lambda each: (max(footprint(each[0]).flash, max_flash), each[1])
        )
    promise = make_promise("shrink", options, Validation(), rows, guess.loss, loss, interval)
    small = replace(small, promise=replace(promise, validation="holdout", validation_column=None))
    flash, stack = footprint(small) if has_budget else (None, None)
    scores = metric.as_score(curve).tolist()
    return Shrunk(
        method="subset" if small.recipe is model.recipe else "distilled",
        learner=learner_name(None, small.recipe.learner),
        members=len(small),
        score=float(metric.as_score(loss)),
        original_members=len(model),
        original_score=scores[-1],
        metric=metric.name,
        rows=table.n_rows,
        within=None if has_budget else within,
        tolerance=tolerance,
        max_flash=max_flash if has_budget else None,
        flash=flash,
        stack=stack,
        fits=(flash or 0) <= max_flash,
        guess=metric.as_score(guess.loss),
        out_of_bag=out_of_bag,
        curve=tuple(ShrinkPoint(size, score) for size, score in enumerate(scores, 1)),
        warnings=warnings,
        ensemble=small,
    )


def _as_predicted(model: Ensemble) -> Metric:
    """The metric of the members' mean, once it is calibrated as the model's probabilities are."""
    metric, fit = model.metric, model.calibration
    if fit is None or metric.of_labels:
        return metric
    return replace(metric, loss=lambda proba, rows: metric.loss(calibrated(proba, fit), rows))


def _seems_trained_on(pool: Singles, table: Table) -> bool:
    """Whether the rows look like training rows, for a model that has no sketch of those.

    On new rows a close vote is often lost. On training rows, which most members saw, none is.
    A tree repeats a rare number exactly only if it saw the row.
    """
    if table.schema.is_regression:
        _, codes, counts = np.unique(table.y, return_inverse=True, return_counts=True)
        rare = counts[codes] <= 2
        is_exact = np.abs(pool[rare, :, 0]) <= 1e-12 * np.abs(table.y[rare, None])
        return bool(is_exact.size and is_exact.mean() > 1 / 3)
    total: Floats = pool.sum(axis=1, dtype=np.float64)
    second, first = np.sort(total, axis=1)[:, -2:].T
    expected = (0.5 * (second / first.clip(1e-30)) ** 2).sum()
    mistakes = np.count_nonzero(total.argmax(axis=1) != table.y)
    return bool(expected > 3 and mistakes < expected / 4)


def best_first(model: Ensemble, pool: Singles, table: Table, metric: Metric) -> Indices:
    """The members in the order that lowers the Brier score or the squared error fastest."""
    rows = metric.targets(table.y, table.weights)
    weights = rows.weights * (1 if rows.costs is None else rows.costs[table.y])
    truth = table.exact_predictions().astype(np.float32) * bool(table.schema.classes)
    residuals = pool / model.weights.clip(1e-30)[:, None].astype(np.float32) - truth[:, None]
    residuals *= np.sqrt(weights)[:, None, None]
    flat = residuals.transpose(1, 0, 2).reshape(len(model), -1).astype(np.float64)
    order = order_members(flat @ flat.T)
    return order[np.argsort(model.weights[order] == 0, kind="stable")]


def most_within(model: Ensemble, max_flash: float) -> int:
    """How many of the first members fit. The search starts small, since packing takes time."""

    def fits(size: int) -> bool:
        return footprint(model.take(range(size))).flash <= max_flash

    low, high = 0, 1
    while high <= len(model) and fits(high):
        low, high = high, 2 * high
    between = range(low + 1, min(high, len(model) + 1))
    return low + bisect_left(between, True, key=lambda size: not fits(size))
