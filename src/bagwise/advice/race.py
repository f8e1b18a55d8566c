"""Spending the work where the answer is open.

Every learner first gets a small pool, from which the size law forecasts its bag. It goes on to
larger pools and the second repeat only while that could make it the best, or could change its own
verdict. Scores and estimated costs decide, and never the clock.
"""

from dataclasses import replace

import numpy as np

from bagwise.advice.budget import Budget
from bagwise.advice.cross_validation import CrossValidation
from bagwise.advice.evaluation import Evaluator, Tally
from bagwise.advice.learner_result import LearnerResult, learner_result
from bagwise.advice.options import SMALLEST_POOL
from bagwise.advice.plan import Plan
from bagwise.analysis.forecast import spread
from bagwise.tasks import Progress

# Estimated seconds: a job and a plan that are not worth racing, and a plan that starts at ten.
_SMALL_JOB, _SMALL_PLAN, _MODEST_PLAN = 6.0, 0.3, 3.0
_ROWS_FOR_THREE_MEMBERS = 10_000  # With so many test rows, even three members forecast well.
_ERRORS = 1.5  # A forecast is taken to be off by at most so many standard errors.
_ERROR_OF_THE_LAW = 0.3  # As a share of the fall that it forecasts past the pool.


class Race:
    """`results` hold every learner, as far as it has got."""

    def __init__(
        self, cv: CrossValidation, plans: tuple[Plan, ...], n_jobs: int | None, progress: Progress
    ) -> None:
        given = cv.options.pool is not None or cv.options.effort == "full"
        raced = (
            len(plans) > 1 and not given and sum(each.seconds(cv) for each in plans) > _SMALL_JOB
        )
        self._stages = {plan.name: _stages(plan, cv) if raced else [plan] for plan in plans}
        self._cv, self._progress = cv, progress
        self._tally = Tally(progress, sum(each[0].seconds(cv) for each in self._stages.values()))
        self._evaluators = {plan.name: Evaluator(cv, n_jobs) for plan in plans}
        self.results: dict[str, LearnerResult] = {}

    def run(self, budget: Budget) -> None:
        for name in self._stages:
            self._advance(name)
        self._tally = Tally(self._progress, 0)
        while undecided := self._undecided(budget):
            self._tally.expect(sum(map(self._seconds_left, undecided)))
            self._advance(undecided[0])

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

    def _advance(self, name: str) -> None:
        evaluator, earlier = self._evaluators[name], self.results.get(name)
        evaluation = evaluator.evaluate(self._stages[name].pop(0), self._tally.of(name))
        self.results[name] = learner_result(evaluation, evaluator.members, earlier)
        if not self._stages[name]:
            del self._evaluators[name]

    def _undecided(self, budget: Budget) -> list[str]:
        """Best first."""
        losses = {name: result.least_loss(budget) for name, result in self.results.items()}
        ranked, best = sorted(losses, key=losses.__getitem__), min(losses.values())
        return [
            n for n in ranked if self._stages[n] and _is_open(self.results[n], losses[n] - best)
        ]

    def _seconds_left(self, name: str) -> float:
        done = self.results[name].evaluation.plan
        return self._stages[name][-1].seconds(self._cv) - done.seconds(self._cv)


def _stages(plan: Plan, cv: CrossValidation) -> list[Plan]:
    if plan.seconds(cv) <= _SMALL_PLAN:
        return [plan]
    three = len(cv.scored) >= _ROWS_FOR_THREE_MEMBERS and not cv.metric.law_starts_late
    first = 10 if plan.seconds(cv) <= _MODEST_PLAN else 3 if three else 5
    steps = [(first, 1), (10, 1), (10, 2), (20, 2), (plan.pool, 2)]
    sizes = {(min(pool, plan.pool), min(repeats, plan.repeats)) for pool, repeats in steps}
    return [replace(plan, pool=pool, repeats=repeats) for pool, repeats in sorted(sizes)]


def _is_open(result: LearnerResult, behind: float) -> bool:
    """Whether the forecast's own error could make up the distance, or change the verdict."""
    evaluation, gain = result.evaluation, result.gain
    cv, pool = evaluation.cv, evaluation.plan.pool
    between_bags = spread(cv.metric, evaluation.variance, pool)[-1] / np.sqrt(
        evaluation.plan.repeats
    )
    forecast_fall = abs(evaluation.curve[-1] - result.candidate(result.members).loss)
    error = _ERRORS * float(np.hypot(between_bags, _ERROR_OF_THE_LAW * forecast_fall))
    low, high = gain.gain_interval
    near_a_bound = min(abs(low), abs(high - cv.options.within)) < error
    if gain.helps == "unclear" and not gain.is_decided and pool < SMALLEST_POOL:
        return True  # So few members widen the interval themselves.
    # An error that is small beside the interval only moves a verdict that is marginal anyway.
    return behind <= error or (near_a_bound and error > (high - low) / 6)
