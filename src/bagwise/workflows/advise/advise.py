"""`advise`, from a table to a record."""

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
from bagwise.validation.resampling import CrossValidation
from bagwise.workflows.advise.budget import Budget
from bagwise.workflows.advise.choice import rivals
from bagwise.workflows.advise.learner_result import Candidate
from bagwise.workflows.advise.model_selection import ModelSelection
from bagwise.workflows.advise.race import Race
from bagwise.workflows.advise.records import AdviceRecord, Model, Probabilities
from bagwise.workflows.options import AdviceOptions
from bagwise.workflows.plan import Schedule
from bagwise.workflows.setup import set_up, with_warnings

_FARTHEST_FORECAST = 5  # times the pool


def give_advice(
    table: Table,
    learners: Mapping[str, Learner],
    options: AdviceOptions,
    budget: Budget,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> AdviceRecord:
    cv, schedule, setting = set_up(table, learners, options)
    compile_ahead([plan.learner for plan in schedule.plans], [table.schema], n_jobs, progress)
    selection, race = run_race(cv, schedule, budget, n_jobs, progress)
    choice, final_fit, footprint, fitting, is_sound, outcome = selection.decide(budget, progress)
    metric, recall = cv.metric, final_fit.held_out.recall(cv)
    probabilities = _probabilities(cv, selection, choice.winner, fitting)
    warnings = class_warnings(table, metric, recall)
    if is_sound and not probabilities.usable:
        warnings.append(_probability_warning(probabilities, choice.winner.model, metric))
    if options.pool and choice.winner.model.members > _FARTHEST_FORECAST * options.pool:
        warnings.append(
            f"The score of {choice.winner.model} is forecast from only {options.pool} members, "
            "and may be too hopeful. Use a larger --pool."
        )
    setting = replace(
        with_warnings(setting, warnings), notes=setting.notes + _race_notes(race, options.compact)
    )
    exportable = can_export(final_fit.plan.learner)
    flash, stack = compact_c.footprint(final_fit.build()) if options.compact else (None, None)
    low, high = sorted(metric.as_score(end) for end in choice.interval)
    return AdviceRecord(
        **vars(setting),
        learner=final_fit.plan.name,
        members=final_fit.members,
        score=metric.as_score(choice.loss),
        score_interval=(low, high),
        cv_score=choice.winner.model.score,
        bytes=round(footprint.size),
        exportable=exportable,
        exportable_rival=None if exportable else _best_exportable(selection, fitting),
        flash=flash,
        stack=stack,
        tolerance=selection.tolerance,
        recall={
            str(c): float(r)
            for c, r in zip(table.schema.classes, recall, strict=True)
            if not np.isnan(r)
        },
        probabilities=probabilities,
        guess=metric.as_score(cv.mean(cv.guess)),
        majority=str(table.schema.classes[cv.guessed_totals.argmax()]),
        beats_guessing=is_sound,
        best_beats_guessing=selection.any_beats_guessing,
        best=selection.best,
        rivals=rivals(cv, fitting, choice.winner),
        budget=outcome,
        left_out=schedule.left_out,
        learners=tuple(each.summary() for each in selection.results.values()),
        latency=footprint.latency,
        final_fit=final_fit,
    )


def run_race(
    cv: CrossValidation, schedule: Schedule, budget: Budget, n_jobs: int | None, progress: Progress
) -> tuple[ModelSelection, Race]:
    """A stopped learner can still supply the cheapest good model. It then gets its whole plan."""
    race = Race(cv, schedule.plans, n_jobs, progress)
    race.run(budget)
    while True:
        selection = ModelSelection(cv, race.results.values(), n_jobs)
        winner = selection.estimate(budget).choice.winner.model
        if not race.lacks(winner.learner, winner.members):
            return selection, race
        race.finish(winner.learner, winner.members)


def _best_exportable(selection: ModelSelection, fitting: list[Candidate]) -> Model | None:
    ranked = (each.model for each in sorted(fitting, key=lambda each: each.loss))
    plans = {name: result.evaluation.plan for name, result in selection.results.items()}
    return next((model for model in ranked if can_export(plans[model.learner].learner)), None)


def _probabilities(
    cv: CrossValidation, selection: ModelSelection, winner: Candidate, fitting: list[Candidate]
) -> Probabilities:
    def fault(model: Model) -> str:
        evaluation = selection.results[model.learner].evaluation
        return evaluation.held_out(model.members).probability_fault(cv)

    if not (reason := fault(winner.model)):
        return Probabilities(True, None, None)
    ranked = sorted(fitting, key=lambda each: each.loss)
    sound = (each.model for each in ranked if cv.least_lead(each.losses) > 0)
    return Probabilities(False, reason, next((each for each in sound if not fault(each)), None))


def _probability_warning(found: Probabilities, model: Model, metric: Metric) -> str:
    advice = "No model here has usable ones. Try --metric brier, with logistic among the learners."
    if rival := found.rival:
        score = f"{rival.score:.2%}" if metric.percent else f"{rival.score:.4f}"
        advice = f"If you need them, the best model with usable ones is {rival}, at {score}."
    return f"Do not use the probabilities of {model}: they {found.reason}. {advice}"


def _race_notes(race: Race, compact: bool) -> tuple[str, ...]:
    notes = []
    if stopped := [f"{name} {race.results[name].evaluation.plan.pool}" for name in race.stopped()]:
        notes.append(
            f"These learners were stopped early, at so many members a fold: {', '.join(stopped)}. "
            f"More would hardly change the choice{'' if compact else ' or their verdicts'}. "
            "Use --effort full to fit all."
        )
    if sampled := [f"{plan.name} {plan.most_rows:,}" for plan in race.kept_to_first_sample()]:
        notes.append(
            "These learners were too far behind on a quarter of their sample to get the rest. "
            f"Their scores are for so many training rows: {', '.join(sampled)}."
        )
    return tuple(notes)
