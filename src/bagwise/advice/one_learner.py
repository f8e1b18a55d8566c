"""`size` and `fit`: one learner, from a table to a record or a model."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bagwise import defaults
from bagwise.advice.classes import class_warnings
from bagwise.advice.evaluation import Evaluation, evaluate
from bagwise.advice.leaks import find_leaks
from bagwise.advice.options import SMALLEST_POOL, AdviceOptions
from bagwise.advice.records import SizeRecord
from bagwise.advice.setting import set_up, with_warnings
from bagwise.advice.size import make_sizing
from bagwise.advice.verdict import gain_of
from bagwise.analysis.metrics import ERROR, metric_named
from bagwise.ensemble.grow import Size, fit_ensemble
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.schemes import make_recipe, single_recipe
from bagwise.ensemble.scoring import check_costs
from bagwise.errors import check_fraction, warn
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import registered_name
from bagwise.table.limits import check_learnable
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress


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
    return _find_size(table, learners, options, share, n_jobs, progress)[0]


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
    if members == "auto" and learner.is_ensemble and registered_name(learner):
        members = 1
    recipe = single_recipe(learner)
    if members != 1 or not learner.is_ensemble:
        recipe = make_recipe(learner, table.schema, options.scheme, options.combine)
    # The out-of-bag curve is of the error rate, and takes the rows to be independent.
    named = metric_named(check_costs(options.metric, options.costs))
    if named.tunes_rule or (members == "auto" and (named != ERROR or table.times is not None)):
        if members != "auto":
            options = replace(options, pool=int(np.clip(members, SMALLEST_POOL, defaults.POOL)))
        size, evaluation = _find_size(table, learners, options, None, n_jobs, progress, members)
        if members == "auto":
            members, select = size.members, select and min(select, size.members)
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


def _find_size(
    table: Table,
    learners: Mapping[str, Learner],
    options: AdviceOptions,
    share: float | None,
    n_jobs: int | None,
    progress: Progress,
    members: Size = "auto",
) -> tuple[SizeRecord, Evaluation]:
    """The warnings about classes are for a model of so many `members`."""
    cv, schedule, setting = set_up(table, learners, options)
    evaluation = evaluate(cv, schedule.plans[0], n_jobs, progress)
    sizing = make_sizing(evaluation, options.within, share)
    recall = evaluation.held_out(sizing.members if members == "auto" else members).recall(cv)
    setting = with_warnings(setting, class_warnings(table, cv.metric, recall))
    gain = gain_of(evaluation, sizing.members)
    return SizeRecord(**vars(setting) | vars(sizing) | vars(gain)), evaluation
