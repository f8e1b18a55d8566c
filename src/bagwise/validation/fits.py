"""The cross-validation loop: fit members on each fold's training rows, and predict its test rows.

Each member's part of a prediction is kept apart, since sums of the parts give every smaller size.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from bagwise.analysis.combine import as_votes
from bagwise.analysis.metrics import Metric
from bagwise.arrays import Floats, Singles
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.grow import assemble
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.schemes import Recipe
from bagwise.export.compact_c import as_compact
from bagwise.table.table import Table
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


def member_blocks(model: Ensemble, table: Table) -> Iterator[tuple[slice, Floats]]:
    """For each block of rows: (members, rows, classes) probabilities or votes, times weights."""
    for rows, proba in model.members.proba_blocks(table):
        if not np.isfinite(proba).all():
            raise ValueError("The learner gave NaN as a probability or prediction.")
        yield rows, combined_parts(proba, model.votes, model.member_weights)


def combined_parts(proba: Floats, vote: bool, weights: Floats | None) -> Floats:
    """The members' probabilities as a combining rule adds them up."""
    parts = as_votes(proba) if vote else proba
    return parts if weights is None else parts * weights[:, None, None]


def member_predictions(model: Ensemble, table: Table, compact: bool = False) -> Singles:
    """The same for all rows, as (rows, members, classes). `compact` rounds as compact C does.

    For a numeric target these are residuals, the predictions less the true values.
    """
    if compact:
        model, table = as_compact(model, table)
    pool = np.empty((table.n_rows, len(model), table.schema.n_outputs), dtype=np.float32)
    for rows, parts in member_blocks(model, table):
        own = parts - table.y[rows, None] if table.schema.is_regression else parts
        pool[rows] = own.transpose(1, 0, 2)
    return pool
