"""Fitting a whole ensemble: of a given size, or until its out-of-bag curve says enough."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from bagwise.analysis.size_law import Law
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.out_of_bag import OutOfBag, member_weights, predict_out_of_bag
from bagwise.ensemble.schemes import Recipe, single_recipe
from bagwise.ensemble.select import selection_order
from bagwise.errors import InputError, check_whole, counted, warn
from bagwise.learners.members import Members
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress

Size = int | Literal["auto"]

FIRST_POOL = 24  # About nine judges a row: fewer give too noisy a slope.
MOST_AUTO_MEMBERS = 500


def fit_ensemble(
    recipe: Recipe,
    table: Table,
    members: Size,
    seed: int,
    *,
    within: float = 0.005,
    select: int | None = None,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> Ensemble:
    """Fit the model to hand over. If "auto" finds one member enough, it is the single model."""
    if select is not None and members != "auto" and select > members:
        raise InputError(f"Cannot select {select} of {counted(members, 'member')}.")
    trainer = Trainer(recipe, table, seed)
    fitted = grow(trainer, members, within=within, n_jobs=n_jobs, progress=progress)
    if members == "auto" and len(fitted) == 1:
        return fit_ensemble(single_recipe(recipe.learner), table, 1, seed)
    bag = assemble(trainer, fitted, n_jobs)
    if select is None or select >= len(bag):
        return bag
    return bag.take(selection_order(trainer, fitted, n_jobs=n_jobs)[:select])


def grow(
    trainer: Trainer,
    size: Size,
    *,
    fitted: Members | None = None,
    within: float = 0.005,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> Members:
    """Bring the `fitted` members, if there are any, to a size."""

    def resize(pool: Members | None, wanted: int) -> Members:
        have = 0 if pool is None else len(pool)
        if pool is not None and wanted <= have:
            return pool if wanted == have else pool.take(range(wanted))
        more = trainer.fit(
            range(have, wanted), n_jobs, lambda label, done, _: progress(label, have + done, wanted)
        )
        return more if pool is None else type(pool).concat([pool, more])

    if size != "auto":
        check_whole("The number of members, unless it is 'auto',", size)
        return resize(fitted, size)
    if not (isinstance(within, float) and 0 < within < 1):
        raise InputError(f"within must be a fraction such as 0.005, not {within!r}.")
    return _grow_until_enough(trainer, fitted, resize, within, n_jobs)


def assemble(trainer: Trainer, members: Members, n_jobs: int | None = None) -> Ensemble:
    weighted = trainer.recipe.combine == "weighted"
    weights = member_weights(trainer, members, n_jobs=n_jobs) if weighted else None
    # A class that is declared but has no row is never predicted, and stays out of `classes_`.
    present = np.bincount(trainer.table.y, minlength=trainer.table.schema.n_classes) > 0
    rule = None if present.all() else present.astype(np.float64)
    return Ensemble(trainer.table.schema, trainer.recipe, members, weights, rule)


def _grow_until_enough(
    trainer: Trainer,
    pool: Members | None,
    resize: Callable[[Members | None, int], Members],
    within: float,
    n_jobs: int | None,
) -> Members:
    out_of_bag = OutOfBag(trainer.table)
    new = range(FIRST_POOL)
    while True:
        pool = resize(pool, max(new.stop, 0 if pool is None else len(pool)))
        for prediction in predict_out_of_bag(trainer, pool.take(new), new, n_jobs):
            out_of_bag.add(prediction)
        enough = _enough(out_of_bag.curve().law, within)
        if enough <= new.stop:
            return resize(pool, enough)
        if new.stop == MOST_AUTO_MEMBERS:
            warn(
                f"Stopped at {MOST_AUTO_MEMBERS} members, although it would take about {enough:,} "
                f"to come within {within:g} of the lowest error."
            )
            return resize(pool, MOST_AUTO_MEMBERS)
        new = range(new.stop, min(enough, 2 * new.stop, MOST_AUTO_MEMBERS))


def _enough(law: Law, within: float) -> int:
    if np.isnan(law.slope):
        raise InputError("No row is ever out of bag, so the size cannot be chosen. Give a number.")
    return int(np.ceil(law.members_within(within)))
