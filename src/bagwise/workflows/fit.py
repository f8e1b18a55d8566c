"""`size` and `fit`: one learner, from a table to a record or a model."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bagwise import defaults
from bagwise.analysis.metrics import ERROR, metric_named
from bagwise.ensemble.grow import Size, fit_ensemble
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.schemes import make_recipe, single_recipe
from bagwise.ensemble.scoring import check_costs
from bagwise.errors import InputError, check_fraction, warn
from bagwise.learners.protocol import Learner
from bagwise.table.limits import check_learnable
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress
from bagwise.validation.checks.classes import class_warnings
from bagwise.validation.checks.leaks import find_leaks
from bagwise.validation.gain import gain_of
from bagwise.validation.pool import Evaluation, evaluate
from bagwise.validation.size import make_sizing
from bagwise.workflows.advise.records import Setting, SizeRecord
from bagwise.workflows.options import SMALLEST_POOL, AdviceOptions
from bagwise.workflows.plan import is_never_bagged
from bagwise.workflows.setup import set_up, with_warnings


def find_size(
    table: Table,
    learners: Mapping[str, Learner],
    options: AdviceOptions,
    share: float | None = None,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> SizeRecord:
    if share is not None:
        check_fraction("share", share, "0.9 for nine tenths of the reduction")
    if any(map(is_never_bagged, learners.values())):
        raise InputError("A refined forest is sized by its budget. Try advise with --max-flash.")
    setting, evaluation, members = _cross_validate(
        table, learners, options, share, n_jobs, progress
    )
    sizing = make_sizing(evaluation, options.within, share)
    return SizeRecord(**vars(setting) | vars(sizing) | vars(gain_of(evaluation, members)))


def fit_chosen(
    table: Table,
    learners: Mapping[str, Learner],
    options: AdviceOptions,
    members: Size,
    select: int | None = None,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> Ensemble:
    """Fit one learner on all rows. One member means the single model."""
    check_learnable(table)
    [learner], rule = learners.values(), None
    if members == "auto" and is_never_bagged(learner):
        members = 1
    recipe = single_recipe(learner)
    if members != 1 or not learner.is_ensemble:
        recipe = make_recipe(learner, table.schema, options.scheme, options.combine)
    # The out-of-bag curve is of the error rate, and takes the rows to be independent.
    named = metric_named(check_costs(options.metric, options.costs))
    if named.tunes_rule or (members == "auto" and (named != ERROR or table.times is not None)):
        if members != "auto":
            options = replace(options, pool=int(np.clip(members, SMALLEST_POOL, defaults.POOL)))
        _, evaluation, size = _cross_validate(
            table, learners, options, None, n_jobs, progress, members
        )
        if members == "auto":
            members, select = size, select and min(select, size)
        metric, rule = evaluation.cv.metric, evaluation.held_out(members).rules.final
    else:
        metric = options.metric_for(table)
        for warning in find_leaks(table) + class_warnings(table, metric):
            warn(warning)
    return fit_ensemble(
        single_recipe(learner) if members == 1 else recipe,
        table,
        members,
        options.seed,
        metric=metric,
        rule=rule,
        within=options.within,
        select=select,
        n_jobs=n_jobs,
        progress=progress,
    )


def _cross_validate(
    table: Table,
    learners: Mapping[str, Learner],
    options: AdviceOptions,
    share: float | None,
    n_jobs: int | None,
    progress: Progress,
    members: Size = "auto",
) -> tuple[Setting, Evaluation, int]:
    """Also give the number of `members`, for which the warnings about classes are."""
    cv, schedule, setting = set_up(table, learners, options)
    evaluation = evaluate(cv, schedule.plans[0], n_jobs, progress)
    if members == "auto":
        members = make_sizing(evaluation, options.within, share).members
    recall = evaluation.held_out(members).recall(cv)
    return with_warnings(setting, class_warnings(table, cv.metric, recall)), evaluation, members
