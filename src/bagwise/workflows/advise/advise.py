"""`advise`: plan, race the learners, choose, and describe the choice."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bagwise import defaults
from bagwise.analysis.metrics import ERROR
from bagwise.ensemble.schemes import single_recipe
from bagwise.export import compact_c
from bagwise.export.exportable import can_export
from bagwise.learners.compiling.ahead import compile_ahead
from bagwise.learners.protocol import Learner
from bagwise.table.fingerprint import sketch_bytes
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress
from bagwise.validation.checks.classes import class_warnings
from bagwise.validation.checks.table import Checked
from bagwise.validation.guess import Guess
from bagwise.validation.interval import difference
from bagwise.validation.pool import PoolPlan, score_pool
from bagwise.validation.resampling import Resampling
from bagwise.validation.task import task_of
from bagwise.workflows.advise.candidates import Candidate
from bagwise.workflows.advise.choice import Choice, ModelSelection
from bagwise.workflows.advise.conditions import find_reliance
from bagwise.workflows.advise.final_fit import FinalFit
from bagwise.workflows.advise.race import Race
from bagwise.workflows.advise.result import (
    Advice,
    BudgetOutcome,
    Probabilities,
    Reference,
    Reliance,
    ScoredModel,
)
from bagwise.workflows.budget import NO_BUDGET, Footprint, measure
from bagwise.workflows.options import Options
from bagwise.workflows.plan import Schedule
from bagwise.workflows.setup import (
    Setup,
    make_promise,
    prepare,
    set_up,
    task_note,
    with_shuffled_score,
    with_warnings,
)

_RARER = 0.5  # As a share of the largest class.
_METRICS_FOR_A_RARE_CLASS = ("balanced-error", "auc")
_JUDGED_OTHERWISE = (
    "One class is so rare that the error cannot tell these models from guessing, although they "
    "rank the rows well. They are judged by the {} instead. To insist on the error, use "
    "--metric error."
)


def give_advice(
    table: Table,
    learners: Mapping[str, Learner],
    options: Options,
    progress: Progress = no_progress,
    methods: Mapping[str, Learner] | None = None,
) -> Advice:
    checked, options = prepare(table, options), options.for_table(table)
    note = task_note(table, options)
    table, (schedule, setup, selection) = checked.table, _race(checked, learners, options, progress)
    if _error_cannot_tell(selection, options):
        for name in _METRICS_FOR_A_RARE_CLASS:
            found = _race(checked, learners, replace(options, metric=name), progress)
            if found[2].any_beats_guessing:
                (schedule, setup, selection), options = found, replace(options, metric=name)
                setup = with_warnings(setup, [_JUDGED_OTHERWISE.format(selection.cv.metric.title)])
                break
    cv, guess, budget = selection.cv, selection.guess, options.budget
    metric, plans = cv.metric, {plan.name: plan for plan in schedule.plans}
    best, unlimited = selection.best(), selection.choose()
    choice, final_fit, footprint = _within_budget(selection, unlimited, setup, options, progress)
    winner, is_sound = choice.winner, selection.beats_guessing(choice.winner)
    setup = with_shuffled_score(setup, cv, final_fit.plan, final_fit.members, options)
    ranked = sorted(selection.candidates(budget), key=lambda each: each.loss)
    recall, fault = final_fit.held_out.recall(cv), final_fit.probability_fault()
    warnings = class_warnings(table, metric, recall)
    if not budget.allows(footprint):
        warnings = [f"No model fits the budget. The nearest is {winner.model}."]
    elif is_sound and fault:
        warnings.append(f"Do not use the probabilities of {winner.model}: they {fault}.")
    rivals: dict[object, ScoredModel] = {}  # The best of each learner, single and bagged.
    for each in (each for each in ranked if _is_rival(cv, each, winner)):
        rivals.setdefault(_kind(each.model), each.model)
    exporting = [each.model for each in ranked if can_export(plans[each.model.learner].learner)]
    exportable = can_export(final_fit.plan.learner)
    flash, stack = compact_c.footprint(final_fit.build()) if budget.limits_flash else (None, None)
    low, high = sorted(metric.as_score(end) for end in choice.interval)
    promise = final_fit.promise
    classes, intervals = list(map(str, table.schema.classes)), final_fit.intervals
    return Advice(
        **vars(replace(with_warnings(setup, warnings), task_note=note)),
        learner=winner.model.learner,
        members=winner.model.members,
        score=metric.as_score(choice.loss),
        score_interval=(low, high),
        cv_score=winner.model.score,
        bytes=round(footprint.size),
        exportable=exportable,
        exportable_rival=None if exportable or not exporting else exporting[0],
        flash=flash,
        stack=stack,
        tolerance=selection.tolerance,
        recall={c: float(r) for c, r in zip(classes, recall, strict=True) if not np.isnan(r)},
        probabilities=Probabilities(not fault, fault or None, final_fit.calibration is not None),
        interval_width=intervals.width(final_fit.members, defaults.COVERAGE) if intervals else None,
        relies_on=Reliance(promise.relies_on, promise.score_without or 0)
        if promise.relies_on
        else None,
        guess=metric.as_score(guess.loss),
        majority=task_of(table).guessed(cv),
        beats_guessing=is_sound,
        best_beats_guessing=selection.any_beats_guessing,
        best=best.model,
        rivals=tuple(rivals.values()),
        budget=_outcome(options, footprint, winner, unlimited.winner),
        left_out=schedule.left_out,
        learners=tuple(each.summary() for each in selection.results.values()),
        methods=tuple(
            _reference(cv, *each, choice, options, progress) for each in (methods or {}).items()
        ),
        latency=footprint.latency,
        final_fit=final_fit,
    )


def _race(
    checked: Checked, learners: Mapping[str, Learner], options: Options, progress: Progress
) -> tuple[Schedule, Setup, ModelSelection]:
    cv, schedule, setup = set_up(checked, learners, options)
    used = [plan.learner for plan in schedule.plans]
    compile_ahead(used, [cv.table.schema], options.n_jobs, progress)
    race = Race(cv, Guess(cv), schedule.plans, options, progress)
    selection = race.run()
    return schedule, replace(setup, notes=setup.notes + race.notes()), selection


def _error_cannot_tell(selection: ModelSelection, options: Options) -> bool:
    """Whether a rare class hides from the default metric that some model ranks the rows well."""
    if options.metric or selection.cv.metric != ERROR or selection.any_beats_guessing:
        return False
    totals = selection.cv.table.class_totals()
    return totals[totals > 0].min() < _RARER * totals.max() and selection.any_ranks_rows()


def _within_budget(
    selection: ModelSelection, unlimited: Choice, setup: Setup, options: Options, progress: Progress
) -> tuple[Choice, FinalFit, Footprint]:
    """Footprints are estimates, so the real model is fitted and measured until one keeps to it."""
    budget = options.budget
    while True:
        choice = unlimited if budget == NO_BUDGET else selection.choose(budget)
        name, members = choice.winner.model.learner, choice.winner.model.members
        scores = selection.cv, selection.guess.loss, choice.loss, choice.interval
        promise = make_promise("advise", options, setup.validation, *scores)
        pool = selection.results[name].scores
        if selection.beats_guessing(choice.winner) and (
            found := find_reliance(pool.cv, selection.guess, choice.winner, pool.plan, options)
        ):
            promise = replace(promise, relies_on=found.columns, score_without=found.score_without)
        final_fit = FinalFit.of(pool, members, promise, options)
        if budget == NO_BUDGET:
            estimate = choice.winner.footprint
            return (
                choice,
                final_fit,
                estimate._replace(size=estimate.size + sketch_bytes(selection.cv.table)),
            )
        footprint = measure(final_fit.build(progress), final_fit.cv.table, budget.limits_flash)
        if budget.allows(footprint) or not selection.candidates(budget):
            return choice, final_fit, footprint
        selection.results[name] = selection.results[name].corrected(members, footprint)


def _outcome(
    options: Options, footprint: Footprint, winner: Candidate, unlimited: Candidate
) -> BudgetOutcome | None:
    if options.budget == NO_BUDGET:
        return None
    max_size, max_latency, max_flash = (
        None if math.isinf(each) else each for each in options.budget
    )
    return BudgetOutcome(
        max_size=max_size,
        max_latency=max_latency,
        max_flash=max_flash,
        latency=footprint.latency if max_latency else None,
        fits=options.budget.allows(footprint),
        cost=winner.loss - unlimited.loss,
        unlimited=unlimited.model,
    )


def _is_rival(cv: Resampling, other: Candidate, winner: Candidate) -> bool:
    """Whether the data cannot separate it from the winner."""
    _, low, high = difference(cv, other.losses, winner.losses)
    return _kind(other.model) != _kind(winner.model) and low <= 0 <= high


def _kind(model: ScoredModel) -> tuple[str, bool]:
    return model.learner, model.members > 1


def _reference(
    cv: Resampling, name: str, method: Learner, choice: Choice, options: Options, progress: Progress
) -> Reference:
    """The gain is over the choice's corrected score. Its interval holds with or without that."""
    plan = PoolPlan(name, method, single_recipe(method), len(choice.winner.losses), 0)
    losses = score_pool(cv, plan, options.n_jobs, progress).single
    gain, low, high = difference(cv, choice.winner.losses, losses)
    bias = choice.loss - choice.winner.loss
    return Reference(name, cv.metric.as_score(cv.mean(losses)), gain + bias, (low, high + bias))
