"""What ordered selection saves, scored on rows that the choice never saw."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from bagwise import defaults
from bagwise.analysis.decision_rule import RuleSearch
from bagwise.analysis.metrics import Metric
from bagwise.analysis.paired_tests import corrected_t_test
from bagwise.analysis.time_series import mean_margin
from bagwise.arrays import Floats, Indices
from bagwise.ensemble.out_of_bag import OutOfBag, predict_out_of_bag
from bagwise.ensemble.schemes import make_recipe
from bagwise.ensemble.select import selection_order
from bagwise.errors import warn
from bagwise.learners.protocol import Learner
from bagwise.records import Record
from bagwise.table.folds import assign_folds
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress
from bagwise.validation.checks.classes import class_warnings
from bagwise.validation.checks.leaks import find_leaks
from bagwise.validation.fits import Fitted, cross_validate, make_split
from bagwise.validation.planning import plan_cross_validation
from bagwise.validation.pool import naming_learner_in_errors
from bagwise.workflows.options import AdviceOptions
from bagwise.workflows.plan import Plan

_REPEATS = 2
_RANDOM_ORDERS = 8


@dataclass(frozen=True)
class SelectionPoint:
    """The score of this many members, `selected` and taken at `random`. A gain is positive."""

    members: int
    selected: float
    random: float
    gain: float
    gain_interval: tuple[float, float]


@dataclass(frozen=True)
class SelectionRecord(Record):
    """Selected members against random ones, from a pool of `pool`.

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
    warnings: tuple[str, ...]
    title: str = field(default="", repr=False, compare=False)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(map(vars, self.curve)).set_index("members")


def measure_selection(
    table: Table,
    learners: Mapping[str, Learner],
    options: AdviceOptions,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> SelectionRecord:
    cv, [(name, learner)] = plan_cross_validation(table, options), learners.items()
    metric, n_folds, seed, pool = cv.metric, cv.n_folds, options.seed, options.pool or defaults.POOL
    recipe = make_recipe(learner, table.schema, options.scheme, options.combine)
    warnings = (*find_leaks(table), *class_warnings(table, metric))
    for warning in warnings:
        warn(warning)
    sign = -1 if metric.higher_is_better else 1
    # A fold is scored by its part of the whole table's loss, since it may lack a rare class.
    assigned = [assign_folds(table, n_folds, seed, each) for each in range(_REPEATS)]
    assigned = list(cv.folds) if cv.in_order else assigned
    weights = metric.targets(table.y, table.weights).weights * (assigned[0] >= 0)
    score = partial(_score_orders, metric, n_folds * (weights / weights.sum()))
    folds = (
        make_split(table, assigned[repeat], seed, repeat, fold).of(table)
        for repeat, fold in product(range(len(assigned)), range(n_folds))
    )
    by_fold = []
    with naming_learner_in_errors(Plan(name, learner, recipe, _REPEATS, pool)):
        wanted = [(recipe, range(pool))]
        for each in cross_validate(folds, wanted, score, metric=metric, n_jobs=n_jobs):
            by_fold.append(each)
            progress("Selecting members", len(by_fold), len(assigned) * n_folds)
    by_fold = [each for each in by_fold if not np.isnan(each).any()]  # A fold of one class.
    selected, random = np.stack(by_fold, axis=2)
    curve = []
    for size, (ours, theirs) in enumerate(zip(selected, random, strict=True), start=1):
        gain = corrected_t_test(sign * (theirs - ours), 1 / (n_folds - 1))
        means = float(ours.mean()), float(theirs.mean())
        ends = gain.low, gain.high
        if cv.in_order:
            ends = gain.mean - mean_margin(theirs - ours), gain.mean + mean_margin(theirs - ours)
        curve.append(SelectionPoint(size, *means, gain.mean, ends))
    fewest, usual = (
        _enough(sign * each.mean(axis=1), options.within) for each in (selected, random)
    )
    return SelectionRecord(
        learner=name,
        metric=metric.name,
        pool=pool,
        within=options.within,
        members=fewest,
        random_members=usual,
        curve=tuple(curve),
        warnings=warnings,
    )


def _score_orders(metric: Metric, shares: Floats, fitted: Fitted) -> Floats:
    """The (2, sizes) scores of one fold: in the selected order, and averaged over random ones."""
    (_, test, split), trainer, _, bag = fitted
    rows = metric.targets(test.y, test.weights)
    rule = _out_of_bag_rule(metric, fitted) if metric.tunes_rule else bag.class_weights

    def score(proba: Floats) -> float:
        if metric.pseudo_values:
            return metric.score(proba, test.y, test.weights, rule)
        losses = metric.row_losses(proba, rows, rule)
        return metric.as_score(float((losses * shares[split.test]).sum()))

    def scores_in(order: Indices) -> list[float]:
        return list(map(score, bag.take(order).staged_proba(test)))

    rng = np.random.default_rng(split.seed)
    at_random = [scores_in(rng.permutation(len(bag))) for _ in range(_RANDOM_ORDERS)]
    return np.array([scores_in(selection_order(trainer, bag.members)), np.mean(at_random, axis=0)])


def _out_of_bag_rule(metric: Metric, fitted: Fitted) -> Floats:
    train = fitted.fold.train
    out_of_bag = OutOfBag(train)
    for prediction in predict_out_of_bag(fitted.trainer, fitted.model.members):
        out_of_bag.add(prediction)
    proba, rows = out_of_bag.proba(), metric.targets(train.y, train.weights)
    return RuleSearch(metric, proba, rows, train.class_totals()).best(~np.isnan(proba[:, 0]))


def _enough(losses: Floats, within: float) -> int:
    too_high = np.flatnonzero(losses > losses[-1] + within)
    return int(too_high[-1]) + 2 if len(too_high) else 1
