"""`advise` and `size`, from a table to a record."""

from collections.abc import Callable, Iterator, Mapping
from itertools import starmap
from typing import Any

import numpy as np

from bagwise.advice.budget import Budget
from bagwise.advice.contest import Contest
from bagwise.advice.design import Design, make_design
from bagwise.advice.evaluate import Evaluation, evaluate
from bagwise.advice.leaks import find_leaks
from bagwise.advice.offer import gain_of, make_offer
from bagwise.advice.plan import Schedule, make_schedule
from bagwise.advice.question import Question, check_fraction
from bagwise.advice.records import AdviceRecord, Setting, SizeRecord
from bagwise.advice.size import make_sizing
from bagwise.advice.verdict import rivals
from bagwise.analysis.curves import as_score
from bagwise.ensemble.schemes import applies
from bagwise.errors import InputError, warn
from bagwise.export.exportable import can_export
from bagwise.learners.members import Members
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import REGISTRY
from bagwise.learners.resolve import named_learners
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress


def contenders(wanted: Any, scheme: str) -> dict[str, Learner]:
    """The learners that the user named, or else every one to which the scheme applies."""
    if wanted is not None:
        return named_learners(wanted)
    every = named_learners(list(REGISTRY))
    return {name: learner for name, learner in every.items() if applies(scheme, learner)}


def find_size(
    table: Table,
    learner: Any,
    question: Question,
    share: float | None = None,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> SizeRecord:
    if share is not None:
        check_fraction("share", share, "0.9 for nine tenths of the reduction")
    named = named_learners(learner)
    if len(named) > 1:
        raise InputError(f"A size curve is for one learner, not {len(named)}. Use advise for more.")
    design, schedule, setting = _set_up(table, named, question)
    [(evaluation, _)] = _evaluations(design, schedule, n_jobs, progress)
    sizing = make_sizing(evaluation, share)
    gain = gain_of(evaluation, evaluation.bag_losses(sizing.members))
    return SizeRecord(**vars(setting) | vars(sizing) | vars(gain))


def give_advice(
    table: Table,
    learners: Mapping[str, Learner],
    question: Question,
    budget: Budget,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> AdviceRecord:
    design, schedule, setting = _set_up(table, learners, question)
    offers = starmap(make_offer, _evaluations(design, schedule, n_jobs, progress))
    contest = Contest(design, offers, n_jobs)
    choice, blueprint, footprint, fitting, outcome = contest.decide(budget, progress)
    metric = question.metric
    low, high = sorted(as_score(metric, end) for end in choice.interval)
    return AdviceRecord(
        **vars(setting),
        learner=blueprint.plan.name,
        members=blueprint.members,
        score=as_score(metric, choice.loss),
        score_interval=(low, high),
        cv_score=choice.winner.model.score,
        bytes=round(footprint.size),
        exportable=can_export(blueprint.plan.learner),
        guess=as_score(metric, design.mean(design.guess())),
        majority=str(table.schema.classes[table.class_totals().argmax()]),
        beats_guessing=contest.beats_guessing,
        best=contest.best,
        rivals=rivals(design, fitting, choice.winner),
        budget=outcome,
        left_out=schedule.left_out,
        learners=tuple(contest.summaries.values()),
        latency=footprint.latency,
        blueprint=blueprint,
    )


def _set_up(
    table: Table, learners: Mapping[str, Learner], question: Question
) -> tuple[Design, Schedule, Setting]:
    """Plan the work, and voice every doubt before the wait."""
    design = make_design(table, question)
    schedule = make_schedule(design, learners)
    warnings = (*find_leaks(table), *schedule.warnings)
    for warning in warnings:
        warn(warning)
    setting = Setting(
        rows=table.n_rows,
        columns=table.schema.n_columns,
        classes=int(np.count_nonzero(table.class_totals())),
        target=table.schema.target,
        groups=None if table.groups is None else len(np.unique(table.groups)),
        metric=question.metric,
        within=question.within,
        scheme=question.scheme,
        combine=question.combine,
        folds=design.n_folds,
        repeats=max(plan.repeats for plan in schedule.plans),
        seed=question.seed,
        warnings=warnings,
        notes=schedule.notes,
    )
    return design, schedule, setting


def _evaluations(
    design: Design, schedule: Schedule, n_jobs: int | None, progress: Progress
) -> Iterator[tuple[Evaluation, list[Members]]]:
    """Evaluate the learners one by one. Progress counts estimated seconds."""
    total, done = sum(plan.seconds(design) for plan in schedule.plans), 0.0

    def advancing(name: str, seconds: float) -> Callable[[float], None]:
        def advance(share: float) -> None:
            nonlocal done
            done += share * seconds
            progress(f"Cross-validating {name}", done, total)

        advance(0)
        return advance

    for plan in schedule.plans:
        advance = advancing(plan.name, plan.seconds(design))
        yield evaluate(design, plan, n_jobs, advance)
