"""C4.5's pessimistic estimate of a leaf's errors (Quinlan 1993)."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from bagwise.jit import kernel

PRUNING_MARGIN = 0.1  # A smaller tree wins unless it is estimated to be worse by more than this.


class Confidence(NamedTuple):
    level: float
    z: float  # the normal deviate that is exceeded with that chance


def make_confidence(level: float) -> Confidence:
    return Confidence(float(level), -NormalDist().inv_cdf(level))


@kernel
def pessimistic_error(weight: float, mistakes: float, confidence: Confidence) -> float:
    """The upper confidence limit for the mistakes of a leaf with this weight."""
    if weight <= 0:
        return 0.0
    counted, z = max(mistakes, 1.0), confidence.z
    if counted + 0.5 >= weight:
        surcharge = max(weight - counted, 0.0)
    else:
        rate = (counted + 0.5) / weight
        spread = np.sqrt(rate * (1 - rate) / weight + z * z / (4 * weight * weight))
        limit = (rate + z * z / (2 * weight) + z * spread) / (1 + z * z / weight)
        surcharge = weight * limit - counted
    if mistakes < 1:  # The normal approximation fails here, but the limit for no mistakes is exact.
        no_mistakes = weight * (1 - confidence.level ** (1 / weight))
        surcharge = no_mistakes + mistakes * (surcharge - no_mistakes)
    return mistakes + surcharge
