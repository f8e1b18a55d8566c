"""Whether bagging helps one learner."""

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


@dataclass(frozen=True, kw_only=True)
class Gain(Record):
    """A bag against the single model. Positive is better; `helps` is yes, no or unclear.

    `chance` is the probability that it gains more than `within` on new rows.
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
    mean, low, high = difference(cv, scores.single, scores.bag_losses(members))
    if cv.metric.of_labels:
        chance = chance_of(evidence(scores, mean - within, high - low))
    else:  # Instability is counted in labels, and adds nothing to a score of probabilities.
        chance = t_test_chance(mean - within, high - low, cv.n_folds * scores.plan.repeats)
    return Gain(
        gain=mean,
        gain_interval=(low, high),
        helps="yes" if low > 0 else "no" if high < within else "unclear",
        chance=chance,
        rows_to_settle=rows_to_settle(chance, cv.table.n_rows),
    )


def evidence(scores: PoolScores, excess: float, width: float) -> Floats:
    """The inputs of the chance, from the gain less the tolerance and the width of its interval."""
    cv, error = scores.cv, width / _ERRORS_IN_AN_INTERVAL
    return chance_inputs(excess, error, cv.resolution, len(cv.scored), scores.instability)
