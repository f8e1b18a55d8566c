"""Spending the work where the answer is open.

Every learner first gets a small pool, from which the size law forecasts its bag. It goes on to
larger pools and the second repeat only while that could make it the choice, or could change its own
verdict. The more of the work a learner would take, the likelier that has to be. One that is too
slow for all of a large table starts on a part of its sample. Scores and estimated costs decide, and
never the clock.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bagwise.analysis.forecast import spread
from bagwise.tasks import Progress
from bagwise.validation.pool import Evaluator, Tally
from bagwise.validation.resampling import CrossValidation
from bagwise.workflows.advise.budget import Budget
from bagwise.workflows.advise.choice import distances_to_win
from bagwise.workflows.advise.learner_result import (
    Candidate,
    LearnerResult,
    SingleResult,
    learner_result,
)
from bagwise.workflows.options import SMALLEST_POOL
from bagwise.workflows.plan import Plan

# Estimated seconds: a job and a plan that are not worth racing, and a plan that starts at ten.
_SMALL_JOB, _SMALL_PLAN, _MODEST_PLAN = 6.0, 0.3, 3.0
_SLOW_PLAN = 20.0
_SMALL_SHARE = 0.015  # A plan with less of the job is not worth racing either.
_ROWS_FOR_THREE_MEMBERS = 10_000  # With so many test rows, even three members forecast well.
_POOL_FOR_A_VERDICT = 20  # More members hardly make a gain more precise.
_ERRORS = 1.5  # The standard errors by which a quick learner's forecast may be off.
_ERROR_OF_THE_LAW = 0.3  # As a share of the fall that it forecasts past the pool.
_FIRST_SAMPLE, _FEWEST_FIRST_ROWS = 0.25, 10_000
_FALL_WITH_ROWS = 0.5  # Four times the rows are taken to halve a loss at best.


class Race:
    """`results` hold every learner, as far as it has got."""

    def __init__(
        self, cv: CrossValidation, plans: tuple[Plan, ...], n_jobs: int | None, progress: Progress
    ) -> None:
        self._seconds = sum(each.seconds(cv) for each in plans)
        given = cv.options.pool is not None or cv.options.effort == "full"
        raced = len(plans) > 1 and not given and self._seconds > _SMALL_JOB
        first = [_on_first_sample(plan) if raced else plan for plan in plans]
        self._stages = {
            plan.name: _stages(plan, cv, self._seconds) if raced else [plan] for plan in first
        }
        self._cv, self._n_jobs, self._progress = cv, n_jobs, progress
        self._tally = Tally(progress, sum(each[0].seconds(cv) for each in self._stages.values()))
        self._evaluators = {plan.name: Evaluator(cv, n_jobs) for plan in plans}
        self._more_rows = [plan for plan, at in zip(plans, first, strict=True) if plan is not at]
        self.results: dict[str, SingleResult] = {}

    def run(self, budget: Budget) -> None:
        for name in self._stages:
            self._advance(name)
        self._tally = Tally(self._progress, 0)
        for plan in self._more_rows:
            if self._could_win_on_more_rows(plan.name, budget):
                self._restart(plan)
        while undecided := self._undecided(budget):
            self._tally.expect(sum(map(self._seconds_left, undecided)))
            self._advance(undecided[0])

    def kept_to_first_sample(self) -> list[Plan]:
        now = ((plan, self.results[plan.name].evaluation.plan) for plan in self._more_rows)
        return [reached for plan, reached in now if reached.most_rows != plan.most_rows]

    def lacks(self, name: str, members: int) -> bool:
        """Whether a later stage would measure this model better."""
        stages, now = self._stages[name], self.results[name].evaluation.plan
        return bool(stages) and (members > 1 or now.repeats < stages[-1].repeats)

    def stopped(self) -> list[str]:
        return [name for name, stages in self._stages.items() if stages]

    def finish(self, name: str, members: int) -> None:
        self._tally.expect(self._seconds_left(name))
        while self.lacks(name, members):
            self._advance(name)

    def _restart(self, plan: Plan) -> None:
        self._stages[plan.name] = _stages(plan, self._cv, self._seconds)
        self._evaluators[plan.name] = Evaluator(self._cv, self._n_jobs)
        self._tally.expect(self._stages[plan.name][0].seconds(self._cv))
        self._advance(plan.name)

    def _advance(self, name: str) -> None:
        evaluator = self._evaluators[name]
        earlier = self.results[name] if evaluator.members else None
        evaluation = evaluator.evaluate(self._stages[name].pop(0), self._tally.of(name))
        self.results[name] = learner_result(evaluation, evaluator.members, earlier)
        if not self._stages[name]:
            del self._evaluators[name]

    def _distances(self, budget: Budget) -> Iterator[tuple[Candidate, float]]:
        candidates = [c for each in self.results.values() for c in each.candidates(budget)]
        return zip(candidates, distances_to_win(self._cv, candidates), strict=True)

    def _could_win_on_more_rows(self, name: str, budget: Budget) -> bool:
        return any(
            each.model.learner == name and distance <= _FALL_WITH_ROWS * each.loss
            for each, distance in self._distances(budget)
        )

    def _undecided(self, budget: Budget) -> list[str]:
        """The quickest first, since they set the mark that the slow ones have to reach."""
        distances = dict.fromkeys(self.results, np.inf)
        for candidate, distance in self._distances(budget):
            name = candidate.model.learner
            if self.lacks(name, candidate.model.members):
                distances[name] = min(distances[name], distance)
        unfinished = sorted(self.stopped(), key=self._seconds_left)
        errors = {n: _ERRORS * (1 - self._seconds_left(n) / self._seconds) for n in unfinished}
        return [n for n in unfinished if _is_open(self.results[n], distances[n], errors[n])]

    def _seconds_left(self, name: str) -> float:
        done = self.results[name].evaluation.plan
        return self._stages[name][-1].seconds(self._cv) - done.seconds(self._cv)


def _on_first_sample(plan: Plan) -> Plan:
    rows = round(_FIRST_SAMPLE * (plan.most_rows or 0))
    return replace(plan, most_rows=rows) if plan.pool and rows >= _FEWEST_FIRST_ROWS else plan


def _stages(plan: Plan, cv: CrossValidation, job_seconds: float) -> list[Plan]:
    if plan.pool == 0 or plan.seconds(cv) <= max(_SMALL_PLAN, _SMALL_SHARE * job_seconds):
        return [plan]
    # Under a budget of flash, few members of a slow learner would fit anyway.
    three = cv.options.compact and plan.seconds(cv) > _SLOW_PLAN
    three |= len(cv.scored) >= _ROWS_FOR_THREE_MEMBERS
    three &= not cv.metric.law_starts_late
    first = 10 if plan.seconds(cv) <= _MODEST_PLAN else 3 if three else 5
    steps = [(first, 1), (10, 1), (10, 2), (_POOL_FOR_A_VERDICT, 2), (plan.pool, 2)]
    sizes = {(min(pool, plan.pool), min(repeats, plan.repeats)) for pool, repeats in steps}
    return [replace(plan, pool=pool, repeats=repeats) for pool, repeats in sorted(sizes)]


def _is_open(result: SingleResult, distance: float, n_errors: float) -> bool:
    """Whether the forecast's own error could make up the distance, or change the verdict."""
    assert isinstance(result, LearnerResult)  # Only bags have stages.
    evaluation, gain = result.evaluation, result.gain
    cv, pool = evaluation.cv, evaluation.plan.pool
    between_bags = spread(cv.metric, evaluation.variance, pool)[-1] / np.sqrt(
        evaluation.plan.repeats
    )
    forecast_fall = abs(evaluation.curve[-1] - result.candidate(result.members).loss)
    error = n_errors * float(np.hypot(between_bags, _ERROR_OF_THE_LAW * forecast_fall))
    if cv.options.compact:  # The question is then the choice, and not each learner's verdict.
        return distance <= error
    low, high = gain.gain_interval
    near_a_bound = min(abs(low), abs(high - cv.options.within)) < error
    if gain.helps == "unclear" and not gain.is_decided and pool < SMALLEST_POOL:
        return True  # So few members widen the interval themselves.
    # An error that is small beside the interval only moves a verdict that is marginal anyway.
    could_change = near_a_bound and error > (high - low) / 6 and pool < _POOL_FOR_A_VERDICT
    return distance <= error or could_change
