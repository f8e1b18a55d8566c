"""What `advise`, `size`, `select` and `fit` settle before any work: the checks, folds and plans."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from bagwise.errors import warned
from bagwise.learners.protocol import Learner
from bagwise.records import Record
from bagwise.table.folds import count_units
from bagwise.table.limits import check_learnable
from bagwise.table.table import Table
from bagwise.validation.checks.classes import untested_warnings
from bagwise.validation.checks.leaks import find_leaks
from bagwise.validation.planning import plan_resampling
from bagwise.validation.resampling import Resampling
from bagwise.workflows.options import Options
from bagwise.workflows.plan import Schedule, make_schedule


@dataclass(frozen=True, kw_only=True)
class Setup(Record):
    """The table, and how it was cross-validated."""

    rows: int
    columns: int
    classes: int
    target: str
    groups: int | None
    in_order: bool
    metric: str
    costs: dict[str, float] | None
    positive: str | None
    within: float
    scheme: str
    combine: str
    folds: int
    repeats: int
    seed: int
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    title: str = field(default="", repr=False, compare=False)


AnySetup = TypeVar("AnySetup", bound=Setup)


def check_table(table: Table) -> tuple[str, ...]:
    """Refuse a table that cannot be learned from, and warn of what the checks find."""
    check_learnable(table)
    return warned(each.message for each in find_leaks(table))


def resampling_for(table: Table, options: Options) -> Resampling:
    metric = options.metric_for(table)
    return plan_resampling(table, metric, options.seed, options.pool, options.effort == "full")


def set_up(
    table: Table, learners: Mapping[str, Learner], options: Options
) -> tuple[Resampling, Schedule, Setup]:
    """Plan the work, and give the warnings before it starts."""
    found, cv = check_table(table), resampling_for(table, options)
    schedule, metric, untested = make_schedule(cv, options, learners), cv.metric, []
    if cv.in_order:
        untested = untested_warnings(cv.scored_table, table.class_totals(), metric)
    setup = Setup(
        rows=table.n_rows,
        columns=table.schema.n_columns,
        classes=int(np.count_nonzero(table.class_totals())),
        target=table.schema.target,
        groups=None if table.groups is None else count_units(table),
        in_order=cv.in_order,
        metric=metric.name,
        **metric.named_options(table.schema.classes),
        within=options.within,
        scheme=options.scheme,
        combine=options.combine,
        folds=cv.n_folds,
        repeats=max(plan.repeats for plan in schedule.plans),
        seed=options.seed,
        warnings=found + warned([*schedule.warnings, *untested]),
        notes=schedule.notes,
    )
    return cv, schedule, setup


def with_warnings(setup: AnySetup, messages: Iterable[str]) -> AnySetup:
    return replace(setup, warnings=setup.warnings + warned(messages))
