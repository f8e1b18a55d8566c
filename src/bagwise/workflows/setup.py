"""What `advise`, `size`, `select` and `fit` settle before any work: the checks, folds and plans."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from bagwise.ensemble.model import Promise
from bagwise.errors import warn, warned
from bagwise.learners.protocol import Learner
from bagwise.records import Record
from bagwise.table.folds import count_units
from bagwise.table.limits import check_learnable
from bagwise.table.table import Table
from bagwise.table.target import FEW_VALUES, could_be_numbers
from bagwise.validation.checks.classes import untested_warnings
from bagwise.validation.checks.table import Checked, Validation, check_table
from bagwise.validation.planning import plan_resampling
from bagwise.validation.pool import SMALLEST_POOL, PoolPlan, score_pool
from bagwise.validation.resampling import Resampling
from bagwise.validation.splitters import groups_recur
from bagwise.workflows.options import Options
from bagwise.workflows.plan import Schedule, make_schedule

_QUICK_POOL = 20
_SAME_GROUPS = "The groups recur over time, so the score is for later rows of the same groups."


@dataclass(frozen=True, kw_only=True)
class Setup(Record):
    """The table, and how it was cross-validated."""

    rows: int
    columns: int
    task: str
    classes: int
    target: str
    groups: int | None
    in_order: bool
    validation: Validation
    ignored: dict[str, str]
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
    least_gain: float = field(repr=False)
    task_note: str = field(default="", repr=False)
    title: str = field(default="", repr=False, compare=False)


AnySetup = TypeVar("AnySetup", bound=Setup)


def prepare(table: Table, options: Options) -> Checked:
    """Refuse a table that cannot be learned from, leave out its IDs and choose its folds."""
    check_learnable(table)
    return check_table(table, options.validation)


def task_note(table: Table, options: Options) -> str:
    """A sentence for a result to show, where the kind of target was guessed.

    Many classes that are all numbers are so doubtful that they get a warning instead.
    """
    schema, name = table.schema, repr(table.schema.target)
    if options.implied_task != "auto":
        return ""
    if schema.is_regression:
        other = " If its values are classes, use --task classification." * (not (table.y % 1).any())
        return f"The target {name} is taken as a number, so this is a regression.{other}"
    if schema.n_classes < 3 or not could_be_numbers(schema.classes):
        return ""
    said = (
        f"The target {name} is taken as {schema.n_classes:,} classes. "
        "To predict it as a number, use --task regression."
    )
    if schema.n_classes <= FEW_VALUES:
        return said
    warn(said)
    return ""


def resampling_for(table: Table, options: Options) -> Resampling:
    metric = options.metric_for(table)
    return plan_resampling(table, metric, options.seed, options.pool, options.effort == "full")


def set_up(
    checked: Checked, learners: Mapping[str, Learner], options: Options
) -> tuple[Resampling, Schedule, Setup]:
    """Plan the work, and give the warnings before it starts."""
    table, cv = checked.table, resampling_for(checked.table, options)
    schedule, metric, untested = make_schedule(cv, options, learners), cv.metric, []
    if cv.in_order:
        untested = untested_warnings(cv.scored_table, table.class_totals(), metric)
    setup = Setup(
        rows=table.n_rows,
        columns=table.schema.n_columns,
        classes=int(np.count_nonzero(table.class_totals())),
        task=table.schema.task,
        target=table.schema.target,
        groups=None if table.groups is None else count_units(table),
        in_order=cv.in_order,
        validation=checked.validation,
        ignored=checked.ignored,
        metric=metric.name,
        **metric.named_options(table.schema.classes),
        within=options.within,
        least_gain=options.least_gain,
        scheme=options.scheme,
        combine=options.combine,
        folds=cv.n_folds,
        repeats=max(plan.repeats for plan in schedule.plans),
        seed=options.seed,
        warnings=warned([*schedule.warnings, *untested]),
        notes=schedule.notes + (_SAME_GROUPS,) * (cv.in_order and groups_recur(table, cv.folds[0])),
    )
    return cv, schedule, setup


def shuffled(cv: Resampling, options: Options) -> Resampling:
    return resampling_for(replace(cv.table, groups=None, times=None), options)


def quick_loss(cv: Resampling, plan: PoolPlan, members: int, options: Options) -> float:
    """One model's loss, from one repeat and a small pool."""
    pool = 0 if members == 1 else min(plan.pool, _QUICK_POOL, max(members, SMALLEST_POOL))
    scores = score_pool(cv, replace(plan, repeats=1, pool=pool), options.n_jobs)
    return float(cv.metric.clip_to_range(cv.mean(scores.losses(members))))


def with_shuffled_score(
    setup: AnySetup, cv: Resampling, plan: PoolPlan, members: int, options: Options
) -> AnySetup:
    if not setup.validation.is_found:
        return setup
    score = cv.metric.as_score(quick_loss(shuffled(cv, options), plan, members, options))
    return replace(setup, validation=replace(setup.validation, shuffled_score=score))


def with_warnings(setup: AnySetup, messages: Iterable[str]) -> AnySetup:
    return replace(setup, warnings=setup.warnings + warned(messages))


def make_promise(
    workflow: str,
    options: Options,
    validation: Validation,
    cv: Resampling,
    guess: float,
    loss: float,
    interval: tuple[float, float],
) -> Promise:
    as_score = cv.metric.as_score
    declared = options.others.get("time" if cv.in_order else "group")
    return Promise(
        workflow=workflow,
        options=options.to_keywords(),
        rows=cv.table.n_rows,
        score=float(as_score(loss)),
        score_interval=tuple(sorted(as_score(cv.metric.clip_to_range(interval)).tolist())),
        guess=float(as_score(guess)),
        validation=validation.kind,
        validation_column=validation.column or (None if declared is None else str(declared)),
    )
