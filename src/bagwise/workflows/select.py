"""What ordered selection saves, scored on rows that the choice never saw."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from bagwise import defaults
from bagwise.analysis.ensemble_size import size_below
from bagwise.analysis.losses import r2_losses, rmse_losses
from bagwise.analysis.metrics import Metric
from bagwise.arrays import Floats, Indices
from bagwise.ensemble.out_of_bag import selection_order
from bagwise.errors import warned
from bagwise.learners.common.inputs import standard_scores
from bagwise.learners.protocol import Learner
from bagwise.records import Result
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress
from bagwise.validation.checks.classes import class_warnings
from bagwise.validation.checks.table import Validation
from bagwise.validation.fits import Fitted, cross_validate
from bagwise.validation.interval import paired_gain
from bagwise.validation.planning import plan_resampling
from bagwise.validation.pool import PoolPlan, naming_learner_in_errors
from bagwise.validation.resampling import Resampling
from bagwise.validation.rules import out_of_bag_rule
from bagwise.workflows.options import Options
from bagwise.workflows.setup import prepare, quick_loss, shuffled, task_note

_REPEATS = 2
_RANDOM_ORDERS = 8
_POOLED = (rmse_losses, r2_losses)  # The mean of small folds' own scores would be biased.


@dataclass(frozen=True)
class SelectionPoint:
    """The score of this many members, `selected` and taken at `random`. A gain is positive."""

    members: int
    selected: float
    random: float
    gain: float
    gain_interval: tuple[float, float]


@dataclass(frozen=True, repr=False)
class Selection(Result):
    """The result of `selection_curve`: selected members against random ones, out of `pool`.

    `members` selected, or `random_members` taken as they come, bring the score `within` that
    much of the whole pool's and keep it there.
    """

    learner: str
    metric: str
    pool: int
    within: float
    members: int
    random_members: int
    curve: tuple[SelectionPoint, ...]
    validation: Validation
    ignored: dict[str, str]
    warnings: tuple[str, ...]
    task_note: str = field(default="", repr=False)
    title: str = field(default="", repr=False, compare=False)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(map(vars, self.curve)).set_index("members")


def measure_selection(
    table: Table, name: str, learner: Learner, options: Options, progress: Progress = no_progress
) -> Selection:
    options = options.for_table(table)
    table, ignored, validation, _ = prepare(table, options)
    metric, pool = options.metric_for(table), options.pool or defaults.POOL
    n_folds = plan_resampling(table, metric, options.seed, pool).n_folds
    cv = Resampling.of(table, metric, options.seed, n_folds, _REPEATS)
    recipe = options.recipe(learner, table)
    warnings = warned(class_warnings(table, metric))
    # A fold is scored by its part of the whole table's loss, since it may lack a rare class.
    shares = np.zeros(table.n_rows)
    shares[cv.scored] = cv.n_folds * cv.shares
    folds = (split.of(table) for repeat in range(len(cv.folds)) for split in cv.splits(repeat))
    score, wanted, by_fold = partial(_score_orders, metric, shares), [(recipe, range(pool))], []
    with naming_learner_in_errors(plan := PoolPlan(name, learner, recipe, _REPEATS, pool)):
        for each in cross_validate(folds, wanted, score, metric=metric, n_jobs=options.n_jobs):
            by_fold.append(each)
            progress("Selecting members", len(by_fold), len(cv.folds) * cv.n_folds)
    by_fold = [each for each in by_fold if not np.isnan(each).any()]  # A fold of one class.
    selected, random = (_pooled(cv, each) for each in np.stack(by_fold, axis=2))
    sign, curve = -1 if metric.higher_is_better else 1, []
    for size, (ours, theirs) in enumerate(zip(selected, random, strict=True), start=1):
        gain = paired_gain(sign * (theirs - ours), 1 / (cv.n_folds - 1), cv.in_order, cv.unit)
        means = float(ours.mean()), float(theirs.mean())
        curve.append(SelectionPoint(size, *means, gain.mean, (gain.low, gain.high)))
    losses = (metric.as_score(each.mean(axis=1)) for each in (selected, random))
    fewest, usual = (
        size_below(each, each[-1] + metric.tolerance(options.within, each[-1])) for each in losses
    )
    if validation.is_found:
        loss = quick_loss(shuffled(cv, options), plan, pool, options)
        validation = replace(validation, shuffled_score=metric.as_score(loss))
    return Selection(
        learner=name,
        metric=metric.name,
        pool=pool,
        within=options.within,
        members=fewest,
        random_members=usual,
        curve=tuple(curve),
        validation=validation,
        ignored=ignored,
        task_note=task_note(table, options),
        warnings=warnings,
    )


def _pooled(cv: Resampling, by_fold: Floats) -> Floats:
    """Turn the folds' squared errors into scores that average to those of all the rows."""
    rows = cv.scored_table
    if cv.metric.loss is rmse_losses:
        rmse = np.sqrt(by_fold.mean(axis=1, keepdims=True))
        return (by_fold / np.where(rmse > 0, rmse, 1) + rmse) / 2
    if cv.metric.loss is r2_losses:
        return 1 - by_fold / standard_scores(rows.y, rows.weights)[1] ** 2
    return by_fold


def _score_orders(metric: Metric, shares: Floats, fitted: Fitted) -> Floats:
    """The (2, sizes) scores of one fold: in the selected order, and averaged over random ones."""
    (_, test, split), trainer, _, bag = fitted
    rows = metric.targets(test.y, test.weights)
    rule = out_of_bag_rule(metric, fitted)

    def score(proba: Floats) -> float:
        if metric.pseudo_values:
            return metric.score(proba, test.y, test.weights, rule)
        if metric.loss in _POOLED:
            return float(((proba[:, 0] - test.y) ** 2 * shares[split.test]).sum())
        losses = metric.row_losses(proba, rows, rule)
        return metric.as_score(float((losses * shares[split.test]).sum()))

    def scores_in(order: Indices) -> list[float]:
        return list(map(score, bag.take(order).staged_proba(test)))

    rng = np.random.default_rng(split.seed)
    at_random = [scores_in(rng.permutation(len(bag))) for _ in range(_RANDOM_ORDERS)]
    return np.array([scores_in(selection_order(trainer, bag.members)), np.mean(at_random, axis=0)])
