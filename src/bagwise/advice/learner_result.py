"""One learner's candidates, the single model and a bag, each with its loss and footprint."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from bagwise.advice.budget import Budget, Footprint, measure
from bagwise.advice.evaluation import Evaluation, naming_learner_in_errors
from bagwise.advice.records import Gain, LearnerAdvice, Model, Sizing
from bagwise.advice.size import make_sizing
from bagwise.advice.verdict import gain_of
from bagwise.arrays import Floats
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.schemes import single_recipe
from bagwise.learners.members import Members

SMALLEST_BAG = 3  # Two members that disagree only tie.


class Candidate(NamedTuple):
    model: Model
    losses: Floats  # (repeats, scored rows)
    loss: float
    footprint: Footprint

    @property
    def expense(self) -> tuple[bool, float]:
        """Any single model is cheaper than any bag. After that, fewer bytes are."""
        return self.model.members > 1, self.footprint.size


@dataclass(frozen=True)
class LearnerResult:
    """A bag's footprint is on the line through those of `one` member and of `n_several`."""

    evaluation: Evaluation
    sizing: Sizing
    single: Footprint
    one: Footprint
    several: Footprint
    n_several: int

    @property
    def name(self) -> str:
        return self.sizing.learner

    @cached_property
    def gain(self) -> Gain:
        return gain_of(self.evaluation, self.members)

    @property
    def members(self) -> int:
        return max(SMALLEST_BAG, self.sizing.members)

    def footprint(self, members: int) -> Footprint:
        if members == 1:
            return self.single
        return self.one.toward(self.several, (members - 1) / (self.n_several - 1))

    def candidate(self, members: int) -> Candidate:
        losses = self.evaluation.losses(members)
        cv = self.evaluation.cv
        loss = float(cv.metric.clip_to_range(cv.mean(losses)))
        model = Model(self.name, members, cv.metric.as_score(loss))
        return Candidate(model, losses, loss, self.footprint(members))

    def candidates(self, budget: Budget) -> list[Candidate]:
        """The single model, and the bag cut down to what the budget allows, as far as they fit."""
        bags = range(SMALLEST_BAG, self.members + 1)
        largest = max((size for size in bags if budget.allows(self.footprint(size))), default=1)
        return [
            self.candidate(size)
            for size in sorted({1, largest})
            if budget.allows(self.footprint(size))
        ]

    def resized(self, tolerance: float) -> Self:
        return replace(self, sizing=make_sizing(self.evaluation, tolerance))

    def corrected(self, members: int, measured: Footprint) -> Self:
        """The result, once the model of this size has exceeded its estimated footprint."""
        if members == 1:
            return replace(self, single=measured)
        factors = [max(1.0, a / b) for a, b in zip(measured, self.footprint(members), strict=True)]
        return replace(self, one=self.one.times(*factors), several=self.several.times(*factors))

    def summary(self) -> LearnerAdvice:
        bag = self.candidate(self.members)
        low, high = self.sizing.members_interval
        return LearnerAdvice(
            name=self.name,
            single=self.sizing.single,
            bagged=bag.model.score,
            **vars(self.gain),
            members=self.members,
            members_interval=(low, max(high, self.members)),
            pool=self.sizing.pool,
            forecast=self.members > self.sizing.pool,
            single_bytes=round(self.single.size),
            bagged_bytes=round(bag.footprint.size),
            curve=self.sizing.milestones(self.members),
            single_latency=self.single.latency,
            bagged_latency=bag.footprint.latency,
            sizing=self.sizing,
        )


def learner_result(
    evaluation: Evaluation, members: list[Members], earlier: LearnerResult | None = None
) -> LearnerResult:
    """The footprints of an `earlier` stage stand, unless there are more `members` to measure."""
    plan, table = evaluation.plan, evaluation.cv.table
    sizing = make_sizing(evaluation, evaluation.cv.options.within)
    if earlier is not None and earlier.n_several == sum(map(len, members[1:])):
        return replace(earlier, evaluation=evaluation, sizing=sizing)
    single, *batches = members
    bag = Ensemble(table.schema, plan.recipe, type(single).concat(batches))
    models = (Ensemble(table.schema, single_recipe(plan.learner), single), bag.take([0]), bag)
    with naming_learner_in_errors(plan):
        alone, one, several = (measure(model, table) for model in models)
    return LearnerResult(evaluation, sizing, alone, one, several, len(bag))
