"""The learners' offers against each other, with or without a budget."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from bagwise.advice.blueprint import Blueprint
from bagwise.advice.budget import Budget, Footprint, measure
from bagwise.advice.design import Design
from bagwise.advice.offer import Candidate, Offer
from bagwise.advice.records import BudgetOutcome
from bagwise.advice.verdict import Choice, beats_guessing, choose
from bagwise.tasks import Progress


class Decision(NamedTuple):
    """`fitting` are the candidates within the budget, which the winner need not be."""

    choice: Choice
    blueprint: Blueprint
    footprint: Footprint
    fitting: list[Candidate]
    outcome: BudgetOutcome | None = None


class Contest:
    def __init__(self, design: Design, offers: Iterable[Offer], n_jobs: int | None) -> None:
        self._design, self._n_jobs = design, n_jobs
        self._offers = {offer.sizing.learner: offer for offer in offers}
        self.summaries = {name: offer.summary() for name, offer in self._offers.items()}
        field = self._candidates(Budget())
        self.best = min(field, key=lambda each: each.loss).model
        self.beats_guessing = beats_guessing(design, field)

    def decide(self, budget: Budget, progress: Progress) -> Decision:
        """Under a budget, the real model is fitted and measured, until one keeps to it."""
        unlimited = self._estimate(Budget())
        if budget == Budget():
            return unlimited
        while True:
            decision = self._estimate(budget)
            blueprint = decision.blueprint
            footprint = measure(blueprint.build(progress), self._design.table)
            if budget.allows(footprint) or not decision.fitting:
                break
            name = blueprint.plan.name
            self._offers[name] = self._offers[name].corrected(blueprint.members, footprint)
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
        field = list(filter(self._has_grounds, fitting)) or fitting or [self._nearest(budget)]
        choice = choose(self._design, field, self._design.question.within)
        model = choice.winner.model
        plan = self._offers[model.learner].evaluation.plan
        blueprint = Blueprint(self._design, plan, model.members, self._n_jobs)
        return Decision(choice, blueprint, choice.winner.footprint, fitting)

    def _candidates(self, budget: Budget) -> list[Candidate]:
        return [each for offer in self._offers.values() for each in offer.candidates(budget)]

    def _has_grounds(self, candidate: Candidate) -> bool:
        """Where nothing beats guessing, only a proven gain is a reason to bag."""
        model = candidate.model
        proven = self.summaries[model.learner].helps == "yes"
        return self.beats_guessing or model.members == 1 or proven

    def _nearest(self, budget: Budget) -> Candidate:
        singles = [offer.candidate(1) for offer in self._offers.values()]
        return min(singles, key=lambda each: budget.usage(each.footprint))
