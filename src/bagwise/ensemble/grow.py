"""Fitting an ensemble of a given size, or of the size that its out-of-bag curve recommends."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Literal

import numpy as np

from bagwise import defaults
from bagwise.analysis.ensemble_size import MARGIN
from bagwise.analysis.metrics import RMSE, Metric, default_metric
from bagwise.arrays import Floats
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.out_of_bag import (
    OutOfBag,
    member_weights,
    out_of_bag_intervals,
    predict_out_of_bag,
    selection_order,
)
from bagwise.ensemble.schemes import Recipe, single_recipe
from bagwise.errors import InputError, check_fraction, check_whole, counted, warn
from bagwise.learners.members import Members
from bagwise.table.fingerprint import RowSketch
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress

Size = int | Literal["auto"]

FIRST_POOL = 24  # Leaves each row out of about nine members; fewer give too noisy a curve.
MOST_AUTO_MEMBERS = 500
_FEW_ROWS = 100  # Bags of one size differ more in RMSE on few rows. So many double the margin.


def fit_ensemble(
    recipe: Recipe,
    table: Table,
    members: Size,
    seed: int,
    *,
    metric: Metric | None = None,
    rule: Floats | None = None,
    within: float = defaults.WITHIN,
    select: int | None = None,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> Ensemble:
    """Fit the final model with its decision rule, keeping only `select` members if given."""
    if select is not None and members != "auto" and select > members:
        raise InputError(f"Cannot select {select} of {counted(members, 'member')}.")
    trainer, fitted = grow(Trainer(recipe, table, seed), members, None, within, n_jobs, progress)
    bag = assemble(trainer, fitted, metric=metric, rule=rule, n_jobs=n_jobs)
    bag = replace(bag, intervals=out_of_bag_intervals(trainer, fitted))
    bag = replace(bag, sketch=RowSketch.of(table))
    if select is None or select >= len(bag):
        return bag
    return bag.take(selection_order(trainer, fitted, n_jobs=n_jobs)[:select])


def grow(
    trainer: Trainer,
    size: Size,
    fitted: Members | None,
    within: float,
    n_jobs: int | None,
    progress: Progress,
) -> tuple[Trainer, Members]:
    """Fit more members, or drop some, until the `fitted` ones (which may be None) number `size`.

    If "auto" finds one member enough, the result is the single model, with its own trainer.
    """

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
        return trainer, resize(fitted, size)
    check_fraction("within", within)
    members = _grow_until_enough(trainer, fitted, resize, within, n_jobs)
    if len(members) == 1:
        with suppress(InputError):  # The user's estimator may not accept sample_weight.
            single = Trainer(single_recipe(trainer.recipe.learner), trainer.table, trainer.seed)
            return single, single.fit(range(1))
    return trainer, members


def assemble(
    trainer: Trainer,
    members: Members,
    numbers: range | None = None,
    *,
    metric: Metric | None = None,
    rule: Floats | None = None,
    n_jobs: int | None = None,
) -> Ensemble:
    """Attach the members' weights and the decision rule, which by default is the metric's own."""
    metric = metric or default_metric(trainer.table.schema.task)
    totals = trainer.table.class_totals()
    rule = metric.decision_rule(totals) if rule is None else rule
    weighted = trainer.recipe.combine == "weighted"
    weights = member_weights(trainer, members, numbers, n_jobs) if weighted else None
    # A class that is declared but has no row is never predicted, and stays out of `classes_`.
    present = np.bincount(trainer.table.strata, minlength=trainer.table.schema.n_classes) > 0
    if not present.all():
        rule = np.where(present, 1.0 if rule is None else rule, 0.0)
    if hasattr(members, "with_typical_row"):
        members = members.with_typical_row(trainer.table)
    model = Ensemble(trainer.table.schema, trainer.recipe, members, weights, rule, metric.scoring)
    return replace(model, class_totals=tuple(totals[: model.schema.n_classes].tolist()))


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
        if np.isnan((law := out_of_bag.law()).slope):
            raise InputError("No row is ever out of bag, so the size cannot be chosen. Give one.")
        tolerance = within
        if trainer.table.schema.is_regression:
            margin = MARGIN * (1 + _FEW_ROWS / trainer.table.n_rows)
            tolerance = RMSE.tolerance(within / margin, law.limit or law(new.stop))
        if (enough := math.ceil(law.members_within(tolerance))) <= new.stop:
            return resize(pool, enough)
        if new.stop == MOST_AUTO_MEMBERS:
            warn(
                f"Stopped at {MOST_AUTO_MEMBERS} members, although it would take about {enough:,} "
                f"to come within {within:g} of the lowest error."
            )
            return resize(pool, MOST_AUTO_MEMBERS)
        new = range(new.stop, min(enough, 2 * new.stop, MOST_AUTO_MEMBERS))
