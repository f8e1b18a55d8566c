"""Finding, on held-out rows, how fast and how far a forest should grow, and its ridge penalty.

A first forest is grown with large steps. If its held-out loss is still falling at the budget, that
step size is kept. Otherwise smaller steps are tried, which need more trees but have less variance.
"""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Indices
from bagwise.learners.refined.conditions import TrainingRows
from bagwise.learners.refined.layout import empty_flash
from bagwise.learners.refined.pool import Trees, grow_pool
from bagwise.learners.refined.refit import AdditiveForest, Ridge, softmax
from bagwise.learners.refined.select import FAST, TreeSelector
from bagwise.table.schema import Schema

_POOL = 45, 600
_SLOWEST = 0.1
_STAGE_GROWTH, _FIRST_STAGE = 1.5, 150
_PATIENCE = 2  # stages
_AS_GOOD = 1.01  # A larger forest is preferred while its loss is within this factor of the least.
_STRENGTHS = (1000.0, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.3)
_GENTLE = Ridge(1000.0, to_zero=False)  # Suits a few strong effects among many weak ones.
_SWEEPS = 5
_SHARPNESSES = np.geomspace(0.4, 3, 18)


class ForestSearch(NamedTuple):
    schema: Schema
    budget: int
    rng: np.random.Generator

    @property
    def empty(self) -> int:
        return empty_flash(self.schema.n_classes)

    def pool(self, rows: TrainingRows) -> Trees:
        """Grow the candidate trees. A tiny budget holds few trees, so it gets a smaller pool."""
        return grow_pool(rows, int(np.clip((self.budget - self.empty) // 2, *_POOL)), self.rng)

    def stages(self, flash: float) -> Iterator[float]:
        """Sizes whose trees' bytes rise by a constant factor, up to `flash`."""
        empty = self.empty
        n_stages = math.ceil(math.log(max(1, (flash - empty) / _FIRST_STAGE), _STAGE_GROWTH))
        yield from (empty + (flash - empty) / _STAGE_GROWTH**i for i in range(n_stages, 0, -1))
        yield flash


class _TuningSplit(NamedTuple):
    train: TrainingRows
    held: TrainingRows
    pool: Trees


class _Trial(NamedTuple):
    flash: float
    forests: list[tuple[AdditiveForest, Array]]  # each fold's, with its training rows' leaves


def fit_forest(
    job: ForestSearch, rows: TrainingRows, splits: list[tuple[Indices, Indices]]
) -> tuple[AdditiveForest, float, float]:
    """Return the forest, the step to which its leaves are rounded, and the scale of its scores."""
    shrinkage, flash, ridge, sharpness = FAST, float(job.budget), Ridge(1.0), 1.0
    if splits:
        parts = [(rows.take(train), rows.take(held)) for train, held in splits]
        folds = [_TuningSplit(train, held, job.pool(train)) for train, held in parts]
        trial = _grow_while_it_helps(job, folds, FAST, 1.0)
        if trial.flash < job.budget:
            needed = (trial.flash - job.empty) / (job.budget - job.empty)
            shrinkage = max(_SLOWEST, FAST * math.sqrt(needed))
            trial = _grow_while_it_helps(job, folds, shrinkage, _AS_GOOD)
        ridge, sharpness = _tune_ridge(folds, trial)
        flash = trial.flash
    selection = TreeSelector(job.pool(rows), rows, job.schema, shrinkage, job.rng)
    for stage in job.stages(flash):
        selection.grow_to(stage, job.budget)
    forest = selection.forest.refitted(selection.leaves, rows, ridge, _SWEEPS)
    return *forest.rounded(selection.leaves, rows, ridge), sharpness


def _grow_while_it_helps(
    job: ForestSearch, folds: list[_TuningSplit], shrinkage: float, as_good: float
) -> _Trial:
    selections = [TreeSelector(f.pool, f.train, job.schema, shrinkage, job.rng) for f in folds]
    least, n_worse = math.inf, 0
    for flash in job.stages(job.budget):
        has_room = any(selection.flash < flash for selection in selections)
        for selection in selections:
            selection.grow_to(flash, job.budget)
        loss, _ = _held_out_loss(folds, [each.forest for each in selections])
        least, n_worse = min(least, loss), n_worse + has_room
        if loss <= least * as_good:
            best, n_worse = _Trial(flash, [(each.forest, each.leaves) for each in selections]), 0
        elif n_worse >= _PATIENCE and flash > job.empty + 4 * _FIRST_STAGE:
            break
    return best


def _tune_ridge(folds: list[_TuningSplit], trial: _Trial) -> tuple[Ridge, float]:
    """Start at the middle ridge penalty, and move in the direction that lowers the loss."""

    @cache
    def outcome(ridge: Ridge) -> tuple[float, float]:
        pairs = zip(folds, trial.forests, strict=True)
        refits = [own.refitted(leaves, fold.train, ridge, _SWEEPS) for fold, (own, leaves) in pairs]
        return _held_out_loss(folds, refits)

    ridges, index = list(map(Ridge, _STRENGTHS)), len(_STRENGTHS) // 2
    for way in (-1, 1):
        while 0 <= index + way < len(ridges) and outcome(ridges[index + way]) < outcome(
            ridges[index]
        ):
            index += way
    best = min(ridges[index], _GENTLE, key=outcome)
    return best, outcome(best)[1]


def _held_out_loss(folds: list[_TuningSplit], forests: list[AdditiveForest]) -> tuple[float, float]:
    """Return the held-out Brier score at the best scaling of the scores, and that scaling."""
    losses = np.zeros(len(_SHARPNESSES))
    for (_, held, _), forest in zip(folds, forests, strict=True):
        scores = forest.scores(forest.trees.leaves(held.features))
        for index, sharpness in enumerate(_SHARPNESSES):
            errors = softmax(sharpness * scores)
            errors[np.arange(len(errors)), held.y] -= 1
            losses[index] += held.weights @ (errors**2).sum(axis=1)
    return float(losses.min()), float(_SHARPNESSES[losses.argmin()])
