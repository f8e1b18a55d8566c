"""`advise`, `size` and `fit`, from a table to a record or a model."""

from collections.abc import Callable, Iterator, Mapping
from itertools import starmap
from typing import Any

import numpy as np

from bagwise.advice.budget import Budget
from bagwise.advice.choice import rivals
from bagwise.advice.cross_validation import CrossValidation, plan_cross_validation
from bagwise.advice.evaluate import Evaluation, evaluate
from bagwise.advice.leaks import find_leaks
from bagwise.advice.learner_result import gain_of, learner_result
from bagwise.advice.model_selection import ModelSelection
from bagwise.advice.options import AdviceOptions
from bagwise.advice.plan import Schedule, make_schedule
from bagwise.advice.records import AdviceRecord, Setting, SizeRecord
from bagwise.advice.size import make_sizing
from bagwise.analysis.metrics import ERROR, metric_named
from bagwise.ensemble.grow import Size, fit_ensemble
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.schemes import applies, make_recipe, single_recipe
from bagwise.errors import InputError, check_fraction, warn
from bagwise.export.exportable import can_export
from bagwise.learners.members import Members
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import REGISTRY
from bagwise.learners.resolve import named_learners
from bagwise.table.limits import check_learnable
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress


def default_learners(wanted: Any, scheme: str) -> dict[str, Learner]:
    """The learners that the user named, or else every one to which the scheme applies."""
    if wanted is not None:
        return named_learners(wanted)
    every = named_learners(list(REGISTRY))
    return {name: learner for name, learner in every.items() if applies(scheme, learner)}


def one_learner(wanted: Any) -> dict[str, Learner]:
    named = named_learners(wanted)
    if len(named) > 1:
        raise InputError(f"This takes one learner, not {len(named)}. Use advise for more.")
    return named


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
    cv, schedule, setting = _set_up(table, learners, options)
    [(evaluation, _)] = _evaluations(cv, schedule, n_jobs, progress)
    sizing = make_sizing(evaluation, share)
    gain = gain_of(evaluation, evaluation.bag_losses(sizing.members))
    return SizeRecord(**vars(setting) | vars(sizing) | vars(gain))


def give_advice(
    table: Table,
    learners: Mapping[str, Learner],
    options: AdviceOptions,
    budget: Budget,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> AdviceRecord:
    cv, schedule, setting = _set_up(table, learners, options)
    results = starmap(learner_result, _evaluations(cv, schedule, n_jobs, progress))
    selection = ModelSelection(cv, results, n_jobs)
    choice, final_fit, footprint, fitting, outcome = selection.decide(budget, progress)
    metric = cv.metric
    low, high = sorted(metric.as_score(end) for end in choice.interval)
    return AdviceRecord(
        **vars(setting),
        learner=final_fit.plan.name,
        members=final_fit.members,
        score=metric.as_score(choice.loss),
        score_interval=(low, high),
        cv_score=choice.winner.model.score,
        bytes=round(footprint.size),
        exportable=can_export(final_fit.plan.learner),
        guess=metric.as_score(cv.mean(cv.guess)),
        majority=str(table.schema.classes[table.class_totals().argmax()]),
        beats_guessing=selection.beats_guessing,
        best=selection.best,
        rivals=rivals(cv, fitting, choice.winner),
        budget=outcome,
        left_out=schedule.left_out,
        learners=tuple(selection.summaries.values()),
        latency=footprint.latency,
        final_fit=final_fit,
    )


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
    [learner], metric = learners.values(), metric_named(options.metric)
    recipe = make_recipe(learner, table.schema, options.scheme, options.combine)
    if members == "auto" and metric != ERROR:  # The out-of-bag curve is of the error rate.
        members = find_size(table, learners, options, n_jobs=n_jobs, progress=progress).members
        select = select and min(select, members)
    else:
        for leak in find_leaks(table):
            warn(leak)
    return fit_ensemble(
        single_recipe(learner) if members == 1 else recipe,
        table,
        members,
        options.seed,
        rule=metric.decision_rule(table.class_totals()),
        within=options.within,
        select=select,
        n_jobs=n_jobs,
        progress=progress,
    )


def _set_up(
    table: Table, learners: Mapping[str, Learner], options: AdviceOptions
) -> tuple[CrossValidation, Schedule, Setting]:
    """Plan the work, and give the warnings before it starts."""
    cv = plan_cross_validation(table, options)
    schedule = make_schedule(cv, learners)
    warnings = (*find_leaks(table), *schedule.warnings)
    for warning in warnings:
        warn(warning)
    setting = Setting(
        rows=table.n_rows,
        columns=table.schema.n_columns,
        classes=int(np.count_nonzero(table.class_totals())),
        target=table.schema.target,
        groups=None if table.groups is None else len(np.unique(table.groups)),
        metric=options.metric,
        within=options.within,
        scheme=options.scheme,
        combine=options.combine,
        folds=cv.n_folds,
        repeats=max(plan.repeats for plan in schedule.plans),
        seed=options.seed,
        warnings=warnings,
        notes=schedule.notes,
    )
    return cv, schedule, setting


def _evaluations(
    cv: CrossValidation, schedule: Schedule, n_jobs: int | None, progress: Progress
) -> Iterator[tuple[Evaluation, list[Members]]]:
    """Evaluate the learners one by one. Progress counts estimated seconds."""
    total, done = sum(plan.seconds(cv) for plan in schedule.plans), 0.0

    def advancing(name: str, seconds: float) -> Callable[[float], None]:
        def advance(share: float) -> None:
            nonlocal done
            done += share * seconds
            progress(f"Cross-validating {name}", done, total)

        advance(0)
        return advance

    for plan in schedule.plans:
        advance = advancing(plan.name, plan.seconds(cv))
        yield evaluate(cv, plan, n_jobs, advance)
