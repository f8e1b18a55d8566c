"""The race: more work for the learners whose result is still uncertain.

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
from bagwise.tasks import Progress, Tally
from bagwise.validation.guess import Guess
from bagwise.validation.pool import SMALLEST_POOL, PoolFitter, PoolPlan
from bagwise.validation.resampling import Resampling
from bagwise.workflows.advise.candidates import BagResult, Candidate, SingleResult, learner_result
from bagwise.workflows.advise.choice import ModelSelection, distances_to_win
from bagwise.workflows.options import Options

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
        self,
        cv: Resampling,
        guess: Guess,
        plans: tuple[PoolPlan, ...],
        options: Options,
        progress: Progress,
    ) -> None:
        self._seconds = sum(each.seconds(cv) for each in plans)
        given = options.pool is not None or options.effort == "full"
        raced = len(plans) > 1 and not given and self._seconds > _SMALL_JOB
        first = [_on_first_sample(plan) if raced else plan for plan in plans]
        self._stages = {
            plan.name: _stages(plan, cv, self._seconds) if raced else [plan] for plan in first
        }
        self._cv, self._guess, self._options, self._progress = cv, guess, options, progress
        self._tally = Tally(progress, sum(each[0].seconds(cv) for each in self._stages.values()))
        self._fitters = {plan.name: PoolFitter(cv, options.n_jobs) for plan in plans}
        self._more_rows = [plan for plan, at in zip(plans, first, strict=True) if plan is not at]
        self.results: dict[str, SingleResult] = {}

    def run(self) -> ModelSelection:
        for name in self._stages:
            self._advance(name)
        self._tally = Tally(self._progress, 0)
        for plan in self._more_rows:
            if self._could_win_on_more_rows(plan.name):
                self._restart(plan)
        while undecided := self._undecided():
            self._tally.expect(sum(map(self._seconds_left, undecided)))
            self._advance(undecided[0])
        while True:  # A stopped learner can still supply the choice.
            selection = ModelSelection(self._cv, self._guess, self.results.values(), self._options)
            winner = selection.choose(self._options.budget).winner.model
            if not self._lacks(winner.learner, winner.members):
                return selection
            self._tally.expect(self._seconds_left(winner.learner))
            while self._lacks(winner.learner, winner.members):
                self._advance(winner.learner)

    def notes(self) -> tuple[str, ...]:
        """The work that the race left out."""
        reached, notes = {name: each.scores.plan for name, each in self.results.items()}, []
        if stopped := ", ".join(f"{name} {reached[name].pool}" for name in self.stopped()):
            verdicts = "" if self._options.budget.limits_flash else " or their verdicts"
            notes.append(
                f"These learners were stopped early, at so many members a fold: {stopped}. "
                f"More would hardly change the choice{verdicts}. Use --effort full to fit all."
            )
        cut = [reached[p.name] for p in self._more_rows if reached[p.name].most_rows != p.most_rows]
        if sampled := ", ".join(f"{plan.name} {plan.most_rows:,}" for plan in cut):
            notes.append(
                "These learners were too far behind on a quarter of their sample to get the rest. "
                f"Their scores are for so many training rows: {sampled}."
            )
        return tuple(notes)

    def _lacks(self, name: str, members: int) -> bool:
        """Whether a later stage would measure this model better."""
        stages, now = self._stages[name], self.results[name].scores.plan
        needs_pool = members > 1 and now.pool < max(SMALLEST_POOL, 2 * members)
        return bool(stages) and (needs_pool or now.repeats < stages[-1].repeats)

    def stopped(self) -> list[str]:
        return [name for name, stages in self._stages.items() if stages]

    def _restart(self, plan: PoolPlan) -> None:
        self._stages[plan.name] = _stages(plan, self._cv, self._seconds)
        self._fitters[plan.name] = PoolFitter(self._cv, self._options.n_jobs)
        self._tally.expect(self._stages[plan.name][0].seconds(self._cv))
        self._advance(plan.name)

    def _advance(self, name: str) -> None:
        fitter = self._fitters[name]
        earlier = self.results[name] if fitter.members else None
        scores = fitter.score(self._stages[name].pop(0), self._tally.of(f"Cross-validating {name}"))
        self.results[name] = learner_result(scores, fitter.members, self._options, earlier)
        if not self._stages[name]:
            del self._fitters[name]

    def _distances(self) -> Iterator[tuple[Candidate, float]]:
        candidates = [
            c for each in self.results.values() for c in each.candidates(self._options.budget)
        ]
        return zip(
            candidates,
            distances_to_win(self._cv, candidates, self._guess, self._options),
            strict=True,
        )

    def _could_win_on_more_rows(self, name: str) -> bool:
        return any(
            each.model.learner == name and distance <= _FALL_WITH_ROWS * each.loss
            for each, distance in self._distances()
        )

    def _undecided(self) -> list[str]:
        """The quickest first, since they set the mark that the slow ones have to reach."""
        distances = dict.fromkeys(self.results, np.inf)
        for candidate, distance in self._distances():
            name = candidate.model.learner
            is_futile = candidate.model.members > 1 and self.results[name].gain.helps == "no"
            if self._lacks(name, candidate.model.members) and not is_futile:
                distances[name] = min(distances[name], distance)
        unfinished = sorted(self.stopped(), key=self._seconds_left)
        errors = {n: _ERRORS * (1 - self._seconds_left(n) / self._seconds) for n in unfinished}
        return [n for n in unfinished if _is_open(self.results[n], distances[n], errors[n])]

    def _seconds_left(self, name: str) -> float:
        done = self.results[name].scores.plan
        return self._stages[name][-1].seconds(self._cv) - done.seconds(self._cv)


def _on_first_sample(plan: PoolPlan) -> PoolPlan:
    rows = round(_FIRST_SAMPLE * (plan.most_rows or 0))
    return replace(plan, most_rows=rows) if plan.pool and rows >= _FEWEST_FIRST_ROWS else plan


def _stages(plan: PoolPlan, cv: Resampling, job_seconds: float) -> list[PoolPlan]:
    if plan.pool == 0 or plan.seconds(cv) <= max(_SMALL_PLAN, _SMALL_SHARE * job_seconds):
        return [plan]
    # Under a budget of flash, few members of a slow learner would fit anyway.
    three = plan.compact and plan.seconds(cv) > _SLOW_PLAN
    three |= len(cv.scored) >= _ROWS_FOR_THREE_MEMBERS
    three &= not cv.metric.law_starts_late
    first = 10 if plan.seconds(cv) <= _MODEST_PLAN else 3 if three else 5
    steps = [(first, 1), (10, 1), (10, 2), (_POOL_FOR_A_VERDICT, 2), (plan.pool, 2)]
    sizes = {(min(pool, plan.pool), min(repeats, plan.repeats)) for pool, repeats in steps}
    return [replace(plan, pool=pool, repeats=repeats) for pool, repeats in sorted(sizes)]


def _is_open(result: SingleResult, distance: float, n_errors: float) -> bool:
    """Whether the forecast's own error could make up the distance, or change the verdict."""
    assert isinstance(result, BagResult)  # Only bags have stages.
    scores, gain = result.scores, result.gain
    cv, pool = scores.cv, scores.plan.pool
    between_bags = spread(cv.metric, scores.variance, pool)[-1] / np.sqrt(scores.plan.repeats)
    forecast_fall = abs(scores.curve[-1] - result.candidate(result.members).loss)
    error = n_errors * float(np.hypot(between_bags, _ERROR_OF_THE_LAW * forecast_fall))
    if scores.plan.compact:  # The question is then the choice, and not each learner's verdict.
        return distance <= error
    low, high = gain.gain_interval
    within = cv.metric.tolerance(result.within, scores.curve[-1])
    near_a_bound = min(abs(low), abs(high - within)) < error
    if gain.helps == "unclear" and not gain.is_decided and pool < SMALLEST_POOL:
        return True  # So few members widen the interval themselves.
    # An error that is small beside the interval only moves a verdict that is marginal anyway.
    could_change = near_a_bound and error > (high - low) / 6 and pool < _POOL_FOR_A_VERDICT
    return distance <= error or could_change
