"""What ordered selection saves, scored on rows that the choice never saw."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from bagwise.advice.cross_validation import DEFAULT_POOL, plan_cross_validation
from bagwise.advice.evaluate import naming_learner_in_errors
from bagwise.advice.leaks import find_leaks
from bagwise.advice.options import AdviceOptions
from bagwise.advice.plan import Plan
from bagwise.analysis.curves import row_shares
from bagwise.analysis.metrics import decision_weights, higher_is_better, row_losses, score
from bagwise.analysis.paired_tests import corrected_t_test
from bagwise.arrays import Floats, Indices
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.grow import assemble
from bagwise.ensemble.sampling import derived_seed
from bagwise.ensemble.schemes import make_recipe
from bagwise.ensemble.select import selection_order
from bagwise.errors import InputError, warn
from bagwise.learners.resolve import as_learner, learner_name
from bagwise.table.folds import assign_folds, splits
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress, run_tasks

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
class SelectionRecord:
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

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(map(vars, self.curve)).set_index("members")


def measure_selection(
    table: Table,
    wanted: Any,
    options: AdviceOptions,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> SelectionRecord:
    n_folds = plan_cross_validation(table, options).n_folds
    learner = as_learner(wanted)
    name = learner_name(wanted, learner)
    recipe = make_recipe(learner, table.schema, options.scheme, options.combine)
    metric, seed, pool = options.metric, options.seed, options.pool or DEFAULT_POOL
    plan = Plan(name, learner, recipe, _REPEATS, pool)
    warnings = tuple(find_leaks(table))
    for warning in warnings:
        warn(warning)
    # A fold is scored by its part of the whole table's loss, since it may lack a rare class.
    shares = n_folds * row_shares(metric, table.y, table.weights)
    sign = -1 if higher_is_better(metric) else 1
    tasks = [
        (train, test, derived_seed(seed, repeat, fold))
        for repeat in range(_REPEATS)
        for fold, (train, test) in enumerate(splits(assign_folds(table, n_folds, seed, repeat)))
    ]
    by_fold = []
    with naming_learner_in_errors(plan):
        for each in run_tasks(
            lambda task: _fold(plan, table, metric, shares, *task), tasks, n_jobs
        ):
            by_fold.append(each)
            progress("Selecting members", len(by_fold), len(tasks))
    # AUC is undefined on a fold that holds one class.
    by_fold = [each for each in by_fold if not np.isnan(each).any()]
    if len(by_fold) < 2:
        raise InputError(f"Too few folds hold two classes to judge by {metric}. Try 'brier'.")
    selected, random = np.stack(by_fold, axis=2)
    curve = []
    for size, (ours, theirs) in enumerate(zip(selected, random, strict=True), start=1):
        gain = corrected_t_test(sign * (theirs - ours), 1 / (n_folds - 1))
        means = float(ours.mean()), float(theirs.mean())
        curve.append(SelectionPoint(size, *means, gain.mean, (gain.low, gain.high)))
    fewest, usual = (
        _enough(sign * each.mean(axis=1), options.within) for each in (selected, random)
    )
    return SelectionRecord(
        learner=name,
        metric=metric,
        pool=pool,
        within=options.within,
        members=fewest,
        random_members=usual,
        curve=tuple(curve),
        warnings=warnings,
    )


def _fold(
    plan: Plan, table: Table, metric: str, shares: Floats, train: Indices, test: Indices, seed: int
) -> Floats:
    """The (2, sizes) scores of one fold: in the selected order, and averaged over random ones."""
    trainer, unseen = Trainer(plan.recipe, table.take(train), seed), table.take(test)
    bag = assemble(trainer, trainer.fit(range(plan.pool)))
    rule = decision_weights(metric, trainer.table.class_totals())

    def scored(proba: Floats) -> float:
        if metric == "auc":
            return score(metric, proba, unseen.y, weights=unseen.weights)
        return float((row_losses(metric, proba, unseen.y, rule) * shares[test]).sum())

    def scores_in(order: Indices) -> list[float]:
        return list(map(scored, bag.take(order).staged_proba(unseen)))

    rng = np.random.default_rng(seed)
    at_random = [scores_in(rng.permutation(plan.pool)) for _ in range(_RANDOM_ORDERS)]
    return np.array([scores_in(selection_order(trainer, bag.members)), np.mean(at_random, axis=0)])


def _enough(losses: Floats, within: float) -> int:
    too_high = np.flatnonzero(losses > losses[-1] + within)
    return int(too_high[-1]) + 2 if len(too_high) else 1
