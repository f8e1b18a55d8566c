"""One learner's candidates, the single model and a bag, each with its loss and footprint."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from bagwise.analysis.ensemble_size import MAX_MEMBERS
from bagwise.arrays import Floats
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.schemes import Recipe, single_recipe
from bagwise.learners.members import Members
from bagwise.validation.gain import Gain, gain_of
from bagwise.validation.pool import PoolScores, naming_learner_in_errors
from bagwise.validation.size import Sizing, make_sizing
from bagwise.workflows.advise.result import LearnerAdvice, ScoredModel
from bagwise.workflows.budget import Budget, Footprint, measure
from bagwise.workflows.options import Options

SMALLEST_BAG = 3  # Two members that disagree only tie.
_NOTICEABLE_BYTES, _EXPENSE_OF_A_BAG = 300_000, 0.1


class Candidate(NamedTuple):
    model: ScoredModel
    losses: Floats  # (repeats, scored rows)
    loss: float
    footprint: Footprint
    forecast_fall: float  # The loss would be this much higher if the curve ended with the pool.
    evidence: Floats  # (scored rows,): the losses by which it is chosen

    @property
    def expense(self) -> float:
        """The share of the tolerance that a model must gain to be worth its size.

        A few kilobytes cost next to nothing. Past a megabyte, each doubling costs a third.
        """
        size = self.footprint.flash or self.footprint.size
        return math.log1p(size / _NOTICEABLE_BYTES) / 2 + _EXPENSE_OF_A_BAG * (
            self.model.members > 1
        )


@dataclass(frozen=True)
class SingleResult:
    """The result of a learner that is not bagged."""

    scores: PoolScores
    single: Footprint

    @property
    def name(self) -> str:
        return self.scores.plan.name

    @property
    def members(self) -> int:
        return 1

    @cached_property
    def gain(self) -> Gain:
        return Gain(
            gain=math.nan,
            gain_interval=(math.nan, math.nan),
            helps="n/a",
            chance=math.nan,
            rows_to_settle=None,
        )

    def footprint(self, members: int) -> Footprint:
        return self.single

    def candidate(self, members: int) -> Candidate:
        losses = self.scores.final_losses(members)
        cv = self.scores.cv
        loss = float(cv.metric.clip_to_range(cv.mean(losses)))
        model = ScoredModel(self.name, members, cv.metric.as_score(loss))
        return Candidate(
            model,
            losses,
            loss,
            self.footprint(members),
            self.scores.forecast_fall(members),
            self.scores.evidence(members),
        )

    def candidates(self, budget: Budget) -> list[Candidate]:
        """The single model, the bag that is enough and one of twice that size, as far as they fit.

        A bag is cut down to what the budget allows.
        """
        most = (
            self.members if self.members <= SMALLEST_BAG else min(2 * self.members + 1, MAX_MEMBERS)
        )
        bags = range(SMALLEST_BAG, most + 1)
        allowed = bisect_left(bags, True, key=lambda size: not budget.allows(self.footprint(size)))
        largest = bags[allowed - 1] if allowed else 1
        sizes = sorted({1, min(self.members, largest), largest})
        return [self.candidate(size) for size in sizes if budget.allows(self.footprint(size))]

    def resized(self, tolerance: float) -> Self:
        return self

    def corrected(self, members: int, measured: Footprint) -> Self:
        """The result, once the model of this size has exceeded its estimated footprint."""
        return replace(self, single=measured)

    def summary(self) -> LearnerAdvice:
        bag, cv = self.footprint(self.members), self.scores.cv
        loss = float(cv.metric.clip_to_range(cv.mean(self.scores.losses(self.members))))
        return LearnerAdvice(
            name=self.name,
            single=cv.metric.as_score(cv.mean(self.scores.single)),
            bagged=cv.metric.as_score(loss) if self.members > 1 else math.nan,
            **vars(self.gain),
            members=self.members,
            members_interval=(1, 1),
            pool=self.scores.plan.pool,
            forecast=False,
            single_bytes=round(self.single.size),
            bagged_bytes=round(bag.size),
            single_flash=round(self.single.flash) or None,
            bagged_flash=round(bag.flash) or None,
            single_latency=self.single.latency,
            bagged_latency=bag.latency,
        )


@dataclass(frozen=True)
class BagResult(SingleResult):
    """A bag's footprint is on the line through those of `one` member and of `n_several`."""

    sizing: Sizing
    one: Footprint
    several: Footprint
    n_several: int
    within: float

    @cached_property
    def gain(self) -> Gain:
        return gain_of(self.scores, self.members, self.within)

    @property
    def members(self) -> int:
        return max(SMALLEST_BAG, self.sizing.members)

    def footprint(self, members: int) -> Footprint:
        if members == 1:
            return self.single
        return self.one.toward(self.several, (members - 1) / (self.n_several - 1))

    def resized(self, tolerance: float) -> Self:
        return replace(self, sizing=make_sizing(self.scores, tolerance))

    def corrected(self, members: int, measured: Footprint) -> Self:
        if members == 1:
            return super().corrected(members, measured)
        pairs = zip(measured, self.footprint(members), strict=True)
        factors = [real / estimate if real > estimate else 1.0 for real, estimate in pairs]
        return replace(self, one=self.one.times(factors), several=self.several.times(factors))

    def summary(self) -> LearnerAdvice:
        low, high = self.sizing.members_interval
        return replace(
            super().summary(),
            members_interval=(low, max(high, self.members)),
            forecast=self.members > self.sizing.pool,
            curve=self.sizing.milestones(self.members),
            sizing=self.sizing,
            flash_line=(self.one.flash, self.footprint(2).flash - self.one.flash),
        )


def learner_result(
    scores: PoolScores,
    members: list[Members],
    options: Options,
    earlier: SingleResult | None = None,
) -> SingleResult:
    """The footprints of an `earlier` stage stand, unless there are more `members` to measure."""
    plan, table = scores.plan, scores.cv.table
    single, *batches = members

    def measured(recipe: Recipe, own: Members) -> Footprint:
        with naming_learner_in_errors(plan):
            return measure(Ensemble(table.schema, recipe, own), table, plan.compact)

    alone = earlier.single if earlier else measured(single_recipe(plan.learner), single)
    if not batches:  # One fold's forest may leave bytes unspent that the final one spends.
        flash = getattr(plan.learner, "budget", alone.flash) if plan.compact else 0
        return SingleResult(scores, alone._replace(flash=flash))
    sizing = make_sizing(scores, options.size_within)
    if isinstance(earlier, BagResult) and earlier.n_several == sum(map(len, batches)):
        return replace(earlier, scores=scores, sizing=sizing)
    bag = type(single).concat(batches)
    one, several = measured(plan.recipe, bag.take([0])), measured(plan.recipe, bag)
    return BagResult(scores, alone, sizing, one, several, len(bag), options.least_gain)
