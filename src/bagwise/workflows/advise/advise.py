"""`advise`: plan, race the learners, choose, and describe the choice."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bagwise.analysis.metrics import Metric
from bagwise.export import compact_c
from bagwise.export.exportable import can_export
from bagwise.learners.compiling.ahead import compile_ahead
from bagwise.learners.protocol import Learner
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress
from bagwise.validation.checks.classes import class_warnings
from bagwise.validation.guess import Guess
from bagwise.validation.interval import difference
from bagwise.validation.resampling import Resampling
from bagwise.validation.task import task_of
from bagwise.workflows.advise.candidates import Candidate
from bagwise.workflows.advise.choice import Choice, ModelSelection
from bagwise.workflows.advise.conditions import find_reliance, reconsider
from bagwise.workflows.advise.final_fit import FinalFit
from bagwise.workflows.advise.race import Race
from bagwise.workflows.advise.result import Advice, BudgetOutcome, Probabilities, ScoredModel
from bagwise.workflows.budget import NO_BUDGET, Footprint, measure
from bagwise.workflows.options import Options
from bagwise.workflows.setup import prepare, set_up, with_shuffled_score, with_warnings

_FARTHEST_FORECAST = 5  # times the pool


def give_advice(
    table: Table,
    learners: Mapping[str, Learner],
    options: Options,
    progress: Progress = no_progress,
) -> Advice:
    cv, schedule, setup = set_up(prepare(table, options), learners, options)
    table = cv.table
    metric, budget, guess = cv.metric, options.budget, Guess(cv)
    plans = {plan.name: plan for plan in schedule.plans}
    compile_ahead(
        [each.learner for each in plans.values()], [table.schema], options.n_jobs, progress
    )
    race = Race(cv, guess, schedule.plans, options, progress)
    selection = race.run()
    best, unlimited = selection.best(), selection.choose()
    if setup.validation.is_found and setup.validation.kind != "copies":
        unlimited = reconsider(unlimited, selection, cv, options)
    choice, final_fit, footprint = _within_budget(selection, unlimited, options, progress)
    winner, is_sound = choice.winner, selection.beats_guessing(choice.winner)
    setup = with_shuffled_score(setup, cv, final_fit.plan, final_fit.members, options)
    ranked = sorted(selection.candidates(budget), key=lambda each: each.loss)
    recall, probabilities = (
        final_fit.held_out.recall(cv),
        _probabilities(selection, guess, winner, ranked),
    )
    warnings = class_warnings(table, metric, recall)
    if is_sound and not probabilities.usable:
        warnings.append(_probability_warning(probabilities, winner.model, metric))
    if options.pool and winner.model.members > _FARTHEST_FORECAST * options.pool:
        warnings.append(
            f"The score of {winner.model} is forecast from only {options.pool} members, "
            "and may be too hopeful. Use a larger --pool."
        )
    exporting = [each.model for each in ranked if can_export(plans[each.model.learner].learner)]
    exportable = can_export(final_fit.plan.learner)
    flash, stack = compact_c.footprint(final_fit.build()) if budget.limits_flash else (None, None)
    low, high = sorted(metric.as_score(end) for end in choice.interval)
    classes = list(map(str, table.schema.classes))
    return Advice(
        **vars(replace(with_warnings(setup, warnings), notes=setup.notes + race.notes())),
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
        probabilities=probabilities,
        relies_on=find_reliance(cv, guess, winner, final_fit.plan, options) if is_sound else None,
        guess=metric.as_score(guess.loss),
        majority=classes[task_of(table).prior(cv).argmax()],
        beats_guessing=is_sound,
        best_beats_guessing=selection.any_beats_guessing,
        best=best.model,
        rivals=tuple(each.model for each in ranked if _is_rival(cv, each, winner)),
        budget=_outcome(options, footprint, winner, unlimited.winner),
        left_out=schedule.left_out,
        learners=tuple(each.summary() for each in selection.results.values()),
        latency=footprint.latency,
        final_fit=final_fit,
    )


def _within_budget(
    selection: ModelSelection, unlimited: Choice, options: Options, progress: Progress
) -> tuple[Choice, FinalFit, Footprint]:
    """Footprints are estimates, so the real model is fitted and measured until one keeps to it."""
    budget = options.budget
    while True:
        choice = unlimited if budget == NO_BUDGET else selection.choose(budget)
        name, members = choice.winner.model.learner, choice.winner.model.members
        final_fit = FinalFit.of(selection.results[name].scores, members, options.n_jobs)
        if budget == NO_BUDGET:
            return choice, final_fit, choice.winner.footprint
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
    return other.model != winner.model and low <= 0 <= high


def _probabilities(
    selection: ModelSelection, guess: Guess, winner: Candidate, ranked: list[Candidate]
) -> Probabilities:
    def fault(model: ScoredModel) -> str:
        scores = selection.results[model.learner].scores
        return scores.held_out(model.members).probability_fault(scores.cv)

    if not (reason := fault(winner.model)):
        return Probabilities(True, None, None)
    sound = (each.model for each in ranked if guess.least_lead(each.losses) > 0)
    return Probabilities(False, reason, next((each for each in sound if not fault(each)), None))


def _probability_warning(found: Probabilities, model: ScoredModel, metric: Metric) -> str:
    advice = "No model here has usable ones. Try --metric brier, with logistic among the learners."
    if rival := found.rival:
        score = f"{rival.score:.2%}" if metric.percent else f"{rival.score:.4f}"
        advice = f"If you need them, the best model with usable ones is {rival}, at {score}."
    return f"Do not use the probabilities of {model}: they {found.reason}. {advice}"
