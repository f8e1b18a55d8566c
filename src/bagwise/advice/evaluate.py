"""Cross-validating one learner: its single model, and a pool of members in every fold."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bagwise.advice.cross_validation import CrossValidation, Split
from bagwise.advice.plan import Plan
from bagwise.analysis.combine import as_votes
from bagwise.analysis.curves import weighted_sum
from bagwise.analysis.forecast import loss_at
from bagwise.arrays import Floats, Singles
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.out_of_bag import member_weights
from bagwise.ensemble.sampling import derived_seed
from bagwise.ensemble.schemes import single_recipe
from bagwise.errors import InputError
from bagwise.learners.members import Members
from bagwise.learners.registry import registered_name
from bagwise.table.table import Table
from bagwise.tasks import run_tasks

_SPECIMENS = 10


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The losses of the scored rows: `single` is (repeats, rows), `pool` (repeats, rows, sizes)."""

    cv: CrossValidation
    plan: Plan
    single: Floats
    pool: Floats
    variance: Floats

    @cached_property
    def curve(self) -> Floats:
        """The expected loss of 1, 2, ... members."""
        return weighted_sum(self.cv.shares, self.pool.mean(axis=0))

    def losses(self, members: int) -> Floats:
        """The (repeats, rows) losses of a bag, or with 1 member those of the single model."""
        return self.single if members == 1 else self.bag_losses(members)

    def bag_losses(self, members: int) -> Floats:
        return loss_at(self.cv.options.metric, self.pool, members)


class Predictions(NamedTuple):
    """One repeat's (scored rows, members, classes), and a few members of its first fold."""

    single: Singles
    pool: Singles
    specimens: list[Members]  # The single model, then batches of the pool.


class _Task(NamedTuple):
    split: Split
    train: Table
    test: Table
    trainer: Trainer | None  # None for the single model, which its task prepares.
    numbers: range


def evaluate(
    cv: CrossValidation, plan: Plan, n_jobs: int | None, advance: Callable[[float], None]
) -> tuple[Evaluation, list[Members]]:
    """Also return the specimens of `Predictions`. `advance` is told each share of the work done."""
    singles, pools = [], []
    for repeat in range(plan.repeats):
        single, pool, specimens = predict_folds(cv, plan, repeat, n_jobs, advance)
        singles.append(cv.losses(single).by_row[:, 0])
        pools.append(cv.losses(pool, derived_seed(cv.options.seed, repeat, 0, 0), n_jobs))
    by_row, variance = zip(*pools, strict=True)
    evaluation = Evaluation(
        cv, plan, np.array(singles), np.array(by_row), np.mean(variance, axis=0)
    )
    return evaluation, specimens


def predict_folds(
    cv: CrossValidation,
    plan: Plan,
    repeat: int,
    n_jobs: int | None,
    advance: Callable[[float], None],
) -> Predictions:
    """Fit the members in short tasks, and keep only what they say about their fold's test rows."""
    n_rows, n_classes = len(cv.scored), cv.table.schema.n_classes
    single = np.empty((n_rows, 1, n_classes), dtype=np.float32)
    pool = np.empty((n_rows, plan.pool, n_classes), dtype=np.float32)

    def run(task: _Task) -> tuple[Split, range, Members]:
        trainer = task.trainer or Trainer(single_recipe(plan.learner), task.train, task.split.seed)
        _, members = trainer.fit_batch(task.numbers)
        combine, out = trainer.recipe.combine, pool if task.trainer else single
        weights = member_weights(trainer, members, task.numbers) if combine == "weighted" else None
        for rows, proba in members.proba_blocks(task.test):
            if not np.isfinite(proba).all():
                raise InputError(f"The learner {plan.name!r} gave NaN as a probability.")
            if combine == "vote":
                proba = as_votes(proba)
            if weights is not None:
                proba = proba * weights[:, None, None]
            columns = slice(task.numbers.start, task.numbers.stop)
            out[task.split.test[rows], columns] = proba.transpose(1, 0, 2)
        return task.split, task.numbers, members

    specimens: list[Members] = []
    with naming_learner_in_errors(plan):
        for split, numbers, members in run_tasks(run, _tasks(cv, plan, repeat), n_jobs, ahead=2):
            if split.test[0] == 0 and numbers.start < _SPECIMENS:
                specimens.append(members.take(range(min(len(members), _SPECIMENS - numbers.start))))
            advance(len(numbers) / (plan.repeats * cv.folds_run * (plan.pool + 1)))
    return Predictions(single, pool, specimens)


@contextmanager
def naming_learner_in_errors(plan: Plan) -> Iterator[None]:
    """Turn whatever the user's own estimator raises into a message that names it."""
    try:
        yield
    except Exception as error:
        if isinstance(error, InputError) or registered_name(plan.learner):
            raise
        raise InputError(
            f"The learner {plan.name!r} failed with {type(error).__name__}: {error}"
        ) from error


def _tasks(cv: CrossValidation, plan: Plan, repeat: int) -> Iterator[_Task]:
    """Made as they are needed, so that only a few folds' tables are in memory at a time."""
    # Only a foreign member reads the caller's frame, which is slow to cut.
    table = replace(cv.table, source=None) if registered_name(plan.learner) else cv.table
    for split in cv.splits(repeat, plan.most_rows):
        train, test = table.take(split.train), table.take(cv.scored[split.test])
        yield _Task(split, train, test, None, range(1))
        trainer = Trainer(plan.recipe, train, split.seed)
        for numbers in trainer.batches(range(plan.pool)):
            yield _Task(split, train, test, trainer, numbers)
