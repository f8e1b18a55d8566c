"""Model selection among the learners' candidates, with or without a budget."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from bagwise.advice.budget import Budget, Footprint, measure
from bagwise.advice.choice import Choice, beats_guessing, choose
from bagwise.advice.cross_validation import CrossValidation
from bagwise.advice.final_fit import FinalFit
from bagwise.advice.learner_result import Candidate, LearnerResult
from bagwise.advice.records import BudgetOutcome
from bagwise.tasks import Progress


class Decision(NamedTuple):
    """`fitting` are the candidates within the budget, which the winner need not be."""

    choice: Choice
    final_fit: FinalFit
    footprint: Footprint
    fitting: list[Candidate]
    outcome: BudgetOutcome | None = None


class ModelSelection:
    def __init__(
        self, cv: CrossValidation, results: Iterable[LearnerResult], n_jobs: int | None
    ) -> None:
        self._cv, self._n_jobs = cv, n_jobs
        self._results = {result.sizing.learner: result for result in results}
        self.summaries = {name: result.summary() for name, result in self._results.items()}
        candidates = self._candidates(Budget())
        self.best = min(candidates, key=lambda each: each.loss).model
        self.beats_guessing = beats_guessing(cv, candidates)

    def decide(self, budget: Budget, progress: Progress) -> Decision:
        """Under a budget, the real model is fitted and measured, until one keeps to it."""
        unlimited = self._estimate(Budget())
        if budget == Budget():
            return unlimited
        while True:
            decision = self._estimate(budget)
            final_fit = decision.final_fit
            footprint = measure(final_fit.build(progress), self._cv.table)
            if budget.allows(footprint) or not decision.fitting:
                break
            name = final_fit.plan.name
            self._results[name] = self._results[name].corrected(final_fit.members, footprint)
        max_size, max_latency = (None if math.isinf(limit) else limit for limit in budget)
        outcome = BudgetOutcome(
            max_size=max_size,
            max_latency=max_latency,
            latency=footprint.latency if max_latency else None,
            fits=budget.allows(footprint),
            cost=decision.choice.winner.loss - unlimited.choice.winner.loss,
            unlimited=unlimited.choice.winner.model,
        )
        return decision._replace(footprint=footprint, outcome=outcome)

    def _estimate(self, budget: Budget) -> Decision:
        fitting = self._candidates(budget)
        candidates = list(filter(self._is_justified, fitting)) or fitting or [self._nearest(budget)]
        choice = choose(self._cv, candidates, self._cv.options.within)
        model = choice.winner.model
        plan = self._results[model.learner].evaluation.plan
        final_fit = FinalFit(self._cv, plan, model.members, self._n_jobs)
        return Decision(choice, final_fit, choice.winner.footprint, fitting)

    def _candidates(self, budget: Budget) -> list[Candidate]:
        return [each for result in self._results.values() for each in result.candidates(budget)]

    def _is_justified(self, candidate: Candidate) -> bool:
        """Where nothing beats guessing, only a proven gain is a reason to bag."""
        model = candidate.model
        proven = self.summaries[model.learner].helps == "yes"
        return self.beats_guessing or model.members == 1 or proven

    def _nearest(self, budget: Budget) -> Candidate:
        singles = [result.candidate(1) for result in self._results.values()]
        return min(singles, key=lambda each: budget.usage(each.footprint))
