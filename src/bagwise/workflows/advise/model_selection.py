"""Model selection among the learners' candidates, with or without a budget."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from bagwise.analysis.ensemble_size import narrowed
from bagwise.tasks import Progress
from bagwise.validation.resampling import CrossValidation
from bagwise.workflows.advise.budget import Budget, Footprint, measure
from bagwise.workflows.advise.choice import Choice, choose
from bagwise.workflows.advise.final_fit import FinalFit
from bagwise.workflows.advise.learner_result import Candidate, SingleResult
from bagwise.workflows.advise.records import BudgetOutcome


class Decision(NamedTuple):
    """`fitting` are the candidates within the budget, which the winner need not be."""

    choice: Choice
    final_fit: FinalFit
    footprint: Footprint
    fitting: list[Candidate]
    beats_guessing: bool
    outcome: BudgetOutcome | None = None


class ModelSelection:
    """`tolerance` is `within`, or less where the best model is not far ahead of guessing."""

    def __init__(
        self, cv: CrossValidation, results: Iterable[SingleResult], n_jobs: int | None
    ) -> None:
        self._cv, self._n_jobs = cv, n_jobs
        self.results = {result.name: result for result in results}
        best = choose(cv, self._candidates(Budget()), 0.0)
        self._optimism = best.loss - best.winner.loss
        self.any_beats_guessing = self._beats_guessing(best.winner)
        self.tolerance = self._narrowed(cv.options.within)
        if self.tolerance < cv.options.within:
            self.results = {
                name: each.resized(self.tolerance) for name, each in self.results.items()
            }
            self.tolerance = self._narrowed(self.tolerance)
        self.best = self._best().model

    def decide(self, budget: Budget, progress: Progress) -> Decision:
        """Under a budget, the real model is fitted and measured, until one keeps to it."""
        unlimited = self.estimate(Budget())
        if budget == Budget():
            return unlimited
        while True:
            decision = self.estimate(budget)
            final_fit = decision.final_fit
            footprint = measure(final_fit.build(progress), self._cv.table, self._cv.options.compact)
            if budget.allows(footprint) or not decision.fitting:
                break
            name = final_fit.plan.name
            self.results[name] = self.results[name].corrected(final_fit.members, footprint)
        max_size, max_latency, max_flash = (
            None if math.isinf(limit) else limit for limit in budget
        )
        outcome = BudgetOutcome(
            max_size=max_size,
            max_latency=max_latency,
            max_flash=max_flash,
            latency=footprint.latency if max_latency else None,
            fits=budget.allows(footprint),
            cost=decision.choice.winner.loss - unlimited.choice.winner.loss,
            unlimited=unlimited.choice.winner.model,
        )
        return decision._replace(footprint=footprint, outcome=outcome)

    def estimate(self, budget: Budget) -> Decision:
        """The choice by the estimated footprints."""
        fitting = self._candidates(budget)
        candidates = list(filter(self._is_justified, fitting)) or fitting or [self._nearest(budget)]
        sound = [self.any_beats_guessing and self._beats_guessing(each) for each in candidates]
        # Flash that is granted and not spent saves nothing, so there the best that fits wins.
        tolerance = 0.0 if self._cv.options.compact else self.tolerance
        choice = choose(self._cv, candidates, tolerance, sound)
        model = choice.winner.model
        evaluation = self.results[model.learner].evaluation
        final_fit = FinalFit(
            self._cv,
            evaluation.plan,
            model.members,
            evaluation.held_out(model.members),
            self._n_jobs,
        )
        is_sound = self.any_beats_guessing and self._beats_guessing(choice.winner)
        return Decision(choice, final_fit, choice.winner.footprint, fitting, is_sound)

    def _candidates(self, budget: Budget) -> list[Candidate]:
        return [each for result in self.results.values() for each in result.candidates(budget)]

    def _best(self) -> Candidate:
        return min(self._candidates(Budget()), key=lambda each: each.loss)

    def _beats_guessing(self, candidate: Candidate) -> bool:
        """Whether it is ahead by more than chance, and the pick among many, explain."""
        return self._cv.least_lead(candidate.losses) > self._optimism

    def _narrowed(self, tolerance: float) -> float:
        if not self.any_beats_guessing:
            return tolerance
        return narrowed(tolerance, self._cv.mean(self._cv.guess), self._best().loss)

    def _is_justified(self, candidate: Candidate) -> bool:
        """Where nothing beats guessing, only a proven gain is a reason to bag."""
        model = candidate.model
        if self.any_beats_guessing or model.members == 1:
            return True
        return self.results[model.learner].gain.helps == "yes"

    def _nearest(self, budget: Budget) -> Candidate:
        singles = [result.candidate(1) for result in self.results.values()]
        return min(singles, key=lambda each: budget.usage(each.footprint))
