"""The cross-validation loop: fit members on each fold's training rows, and score them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from bagwise.analysis.metrics import Metric
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.grow import assemble
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.schemes import Recipe
from bagwise.tasks import run_tasks
from bagwise.validation.splitters import Fold

Score = TypeVar("Score")


class Fitted(NamedTuple):
    """The members with these numbers, fitted on a fold."""

    fold: Fold
    trainer: Trainer
    numbers: range
    model: Ensemble


def cross_validate(
    folds: Iterable[Fold],
    wanted: Sequence[tuple[Recipe, range]],
    score: Callable[[Fitted], Score],
    *,
    metric: Metric | None = None,
    in_batches: bool = False,
    n_jobs: int | None = None,
) -> Iterator[Score]:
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

    def run(task: tuple[Fold, Recipe, Trainer | None, range]) -> Score:
        fold, recipe, shared, numbers = task
        trainer = shared or Trainer(recipe, fold.train, fold.split.seed)
        model = assemble(trainer, trainer.fit(numbers), numbers, metric=metric)
        return score(Fitted(fold, trainer, numbers, model))

    return run_tasks(run, tasks(), n_jobs, ahead=2)
