"""The cross-validation loop: fit members on each fold's training rows, and score them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from bagwise.analysis.metrics import ERROR, Metric
from bagwise.arrays import Indices, Ints
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.grow import assemble
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.sampling import derived_seed
from bagwise.ensemble.schemes import Recipe
from bagwise.table.table import Table
from bagwise.tasks import run_tasks

Result = TypeVar("Result")


class Split(NamedTuple):
    """One fold's rows of the table."""

    train: Indices
    test: Indices
    seed: int

    def of(self, table: Table) -> "Fold":
        return Fold(table.take(self.train), table.take(self.test), self)


class Fold(NamedTuple):
    train: Table
    test: Table
    split: Split


class Fitted(NamedTuple):
    """The members with these numbers, fitted on a fold."""

    fold: Fold
    trainer: Trainer
    numbers: range
    model: Ensemble


def make_split(table: Table, folds: Ints, seed: int, repeat: int, fold: int) -> Split:
    """Rows in time order train on the past alone, and there on the groups that are not tested."""
    tested = folds == fold
    trains = ~tested if table.times is None else folds < fold
    if table.times is not None and table.groups is not None:
        trains &= ~np.isin(table.groups, table.groups[tested])
    # The seed knows no learner, so all of them get the same bootstrap samples.
    return Split(np.flatnonzero(trains), np.flatnonzero(tested), derived_seed(seed, repeat, fold))


def cross_validate(
    folds: Iterable[Fold],
    wanted: Sequence[tuple[Recipe, range]],
    score: Callable[[Fitted], Result],
    *,
    metric: Metric = ERROR,
    in_batches: bool = False,
    n_jobs: int | None = None,
) -> Iterator[Result]:
    """Fit each recipe's members on each fold, and yield their scores in that order.

    With `in_batches`, a few members at a time are scored and dropped, which keeps tasks short and
    memory flat. The folds are taken as they are needed.
    """

    def tasks() -> Iterator[tuple[Fold, Recipe, Trainer | None, range]]:
        for fold in folds:
            for recipe, numbers in wanted:
                if in_batches and len(numbers) > 1:
                    shared = Trainer(recipe, fold.train, fold.split.seed)
                    yield from ((fold, recipe, shared, each) for each in shared.batches(numbers))
                else:
                    yield fold, recipe, None, numbers

    def run(task: tuple[Fold, Recipe, Trainer | None, range]) -> Result:
        fold, recipe, shared, numbers = task
        trainer = shared or Trainer(recipe, fold.train, fold.split.seed)
        model = assemble(trainer, trainer.fit(numbers), numbers, metric=metric)
        return score(Fitted(fold, trainer, numbers, model))

    return run_tasks(run, tasks(), n_jobs, ahead=2)
