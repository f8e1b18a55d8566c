"""What ordered selection saves, scored on rows that the choice never saw."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bagwise.advice.design import DEFAULT_POOL
from bagwise.advice.question import Question
from bagwise.analysis.metrics import decision_weights, higher_is_better, score
from bagwise.analysis.paired_tests import corrected_t_test
from bagwise.arrays import Floats, Indices
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.grow import assemble
from bagwise.ensemble.sampling import derived_seed
from bagwise.ensemble.schemes import Recipe, make_recipe
from bagwise.ensemble.select import selection_order
from bagwise.errors import InputError
from bagwise.learners.resolve import as_learner, learner_name
from bagwise.table.folds import assign_folds, splits
from bagwise.table.limits import check_learnable
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress, run_tasks

_FOLDS, _REPEATS = 10, 2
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

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(map(vars, self.curve)).set_index("members")


def measure_selection(
    table: Table,
    wanted: Any,
    question: Question,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> SelectionRecord:
    check_learnable(table)
    learner = as_learner(wanted)
    name = learner_name(wanted, learner)
    recipe = make_recipe(learner, table.schema, question.scheme, question.combine)
    metric, seed, pool = question.metric, question.seed, question.pool or DEFAULT_POOL
    sign = -1 if higher_is_better(metric) else 1
    tasks = [
        (train, test, derived_seed(seed, repeat, fold))
        for repeat in range(_REPEATS)
        for fold, (train, test) in enumerate(splits(assign_folds(table, _FOLDS, seed, repeat)))
    ]
    by_fold = []
    for scores in run_tasks(lambda task: _fold(recipe, table, pool, metric, *task), tasks, n_jobs):
        by_fold.append(scores)
        progress("Selecting members", len(by_fold), len(tasks))
    # AUC is undefined on a fold that holds one class.
    by_fold = [each for each in by_fold if not np.isnan(each).any()]
    if len(by_fold) < 2:
        raise InputError(f"Too few folds hold two classes to judge by {metric}. Try 'brier'.")
    selected, random = np.stack(by_fold, axis=2)
    curve = []
    for size, (ours, theirs) in enumerate(zip(selected, random, strict=True), start=1):
        gain = corrected_t_test(sign * (theirs - ours), 1 / (_FOLDS - 1))
        means = float(ours.mean()), float(theirs.mean())
        curve.append(SelectionPoint(size, *means, gain.mean, (gain.low, gain.high)))
    fewest, usual = (
        _enough(sign * each.mean(axis=1), question.within) for each in (selected, random)
    )
    return SelectionRecord(name, metric, pool, question.within, fewest, usual, tuple(curve))


def _fold(
    recipe: Recipe, table: Table, pool: int, metric: str, train: Indices, test: Indices, seed: int
) -> Floats:
    """The (2, sizes) scores of one fold: in the selected order, and averaged over random ones."""
    trainer, unseen = Trainer(recipe, table.take(train), seed), table.take(test)
    bag = assemble(trainer, trainer.fit(range(pool)))
    rule = decision_weights(metric, trainer.table.class_totals())

    def scores_in(order: Indices) -> list[float]:
        return [
            score(metric, proba, unseen.y, weights=unseen.weights, class_weights=rule)
            for proba in bag.take(order).staged_proba(unseen)
        ]

    rng = np.random.default_rng(seed)
    at_random = [scores_in(rng.permutation(pool)) for _ in range(_RANDOM_ORDERS)]
    return np.array([scores_in(selection_order(trainer, bag.members)), np.mean(at_random, axis=0)])


def _enough(losses: Floats, within: float) -> int:
    too_high = np.flatnonzero(losses > losses[-1] + within)
    return int(too_high[-1]) + 2 if len(too_high) else 1
