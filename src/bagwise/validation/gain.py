"""Whether bagging helps one learner."""

import math
from dataclasses import dataclass

from bagwise.analysis.chance import (
    chance_inputs,
    chance_of,
    is_decided,
    rows_to_settle,
    t_test_chance,
)
from bagwise.arrays import Floats
from bagwise.records import Record
from bagwise.validation.interval import difference
from bagwise.validation.pool import PoolScores

_ERRORS_IN_AN_INTERVAL = 4.3  # The width of a 95% t interval on ten to twenty folds.
_LIKELY = 0.8


@dataclass(frozen=True, kw_only=True)
class Gain(Record):
    """A bag against the single model. Positive is better; `helps` is yes, no or unclear.

    `chance` is the probability that it gains more than `within` on new rows. It is NaN for
    the metrics and folds on which it is not known to be calibrated.
    """

    gain: float
    gain_interval: tuple[float, float]
    helps: str
    chance: float
    rows_to_settle: int | None

    @property
    def is_decided(self) -> bool:
        return is_decided(self.chance)


def gain_of(scores: PoolScores, members: int, within: float) -> Gain:
    cv = scores.cv
    losses = scores.bag_losses(members)
    mean, low, high = difference(cv, scores.single, losses)
    within = float(cv.metric.tolerance(within, cv.mean(losses)))
    helps = "no" if high < within else "yes" if low > 0 and mean > within else "unclear"
    chance = by_t_test = t_test_chance(mean - within, high - low, cv.n_folds * scores.plan.repeats)
    if not cv.metric.chance or cv.in_order:
        chance = math.nan
    elif cv.metric.chance == "instability":
        chance = chance_of(evidence(scores, mean, within, high - low))
        if helps != "unclear":  # The interval overrules what instability suggests.
            chance = (
                min(chance, by_t_test) if helps == "no" else max(chance, min(by_t_test, _LIKELY))
            )
    return Gain(
        gain=mean,
        gain_interval=(low, high),
        helps=helps,
        chance=chance,
        rows_to_settle=rows_to_settle(chance, cv.table.n_rows),
    )


def evidence(scores: PoolScores, gain: float, within: float, width: float) -> Floats:
    """The inputs of the chance, from a gain and the width of its interval."""
    cv, error = scores.cv, width / _ERRORS_IN_AN_INTERVAL
    return chance_inputs(gain, within, error, cv.resolution, len(cv.scored), scores.instability)
