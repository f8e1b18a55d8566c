"""What `advise`, `size` and `fit` settle before any work: the learners, folds and plans."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from bagwise.ensemble.schemes import applies
from bagwise.errors import InputError, warn
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import FOREST_TREE, REGISTRY
from bagwise.learners.resolve import named_learners
from bagwise.table.sparse import is_sparse
from bagwise.table.table import Table
from bagwise.validation.checks.classes import untested_warnings
from bagwise.validation.checks.leaks import find_leaks
from bagwise.validation.planning import plan_cross_validation
from bagwise.validation.resampling import CrossValidation
from bagwise.workflows.advise.flash import rounding_warnings
from bagwise.workflows.advise.records import Setting
from bagwise.workflows.options import AdviceOptions
from bagwise.workflows.plan import Schedule, make_schedule

AnySetting = TypeVar("AnySetting", bound=Setting)

_FEWEST_COLUMNS = 16


def default_learners(wanted: Any, scheme: str) -> dict[str, Learner]:
    """The learners that the user named, or else every one to which the scheme applies."""
    if wanted is not None:
        return named_learners(wanted)
    every = named_learners(list(REGISTRY))
    return {n: each for n, each in every.items() if applies(scheme, each) and not each.is_ensemble}


def learners_for(table: Table) -> dict[str, Learner]:
    """What joins the default learners on this table.

    Where most columns mostly hold one value, as one-hot ones do, `random-tree` wastes its draws on
    those that are constant in a node. A forest that skips them then errs less.
    """
    sample = table.spaced_values()
    ordered = np.sort(np.nan_to_num(sample, nan=np.inf), axis=1)
    half = sample.shape[1] // 2
    lopsided = (ordered[:, : sample.shape[1] - half] == ordered[:, half:]).any(axis=1)
    wins = table.schema.n_columns >= _FEWEST_COLUMNS and (
        is_sparse(table) or 2 * lopsided.sum() > len(lopsided)
    )
    return named_learners(FOREST_TREE) if wins else {}


def one_learner(wanted: Any) -> dict[str, Learner]:
    named = named_learners(wanted)
    if len(named) > 1:
        raise InputError(f"This takes one learner, not {len(named)}. Use advise for more.")
    return named


def set_up(
    table: Table, learners: Mapping[str, Learner], options: AdviceOptions
) -> tuple[CrossValidation, Schedule, Setting]:
    """Plan the work, and give the warnings before it starts."""
    cv = plan_cross_validation(table, options)
    schedule = make_schedule(cv, learners)
    metric = cv.metric
    setting = Setting(
        rows=table.n_rows,
        columns=table.schema.n_columns,
        classes=int(np.count_nonzero(table.class_totals())),
        target=table.schema.target,
        groups=None if table.groups is None else len(np.unique(table.groups)),
        in_order=cv.in_order,
        metric=metric.name,
        **metric.named_options(table.schema.classes),
        within=options.within,
        scheme=options.scheme,
        combine=options.combine,
        folds=cv.n_folds,
        repeats=max(plan.repeats for plan in schedule.plans),
        seed=options.seed,
        warnings=(),
        notes=schedule.notes,
    )
    warnings = [*find_leaks(table), *schedule.warnings]
    if cv.in_order:
        warnings += untested_warnings(cv.scored_table, table.class_totals(), metric)
    if options.compact:
        warnings += rounding_warnings(table)
    return cv, schedule, with_warnings(setting, warnings)


def with_warnings(setting: AnySetting, warnings: list[str]) -> AnySetting:
    for warning in warnings:
        warn(warning)
    return replace(setting, warnings=(*setting.warnings, *warnings))
