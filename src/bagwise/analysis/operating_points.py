"""What each threshold on a class's probability would flag."""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Bools, Floats

_SHARES = np.r_[np.arange(1, 50) / 1000, np.arange(5, 101) / 100]
_DIGITS = 10  # Probabilities that agree this far count as equal.


class OperatingPoint(NamedTuple):
    """The share of all rows whose probability is above `threshold`, and how good they are."""

    threshold: float
    flagged: float
    precision: float
    recall: float


def operating_points(probability: Floats, happened: Bools, weights: Floats) -> list[OperatingPoint]:
    """For each of a range of shares, the threshold that flags most without passing it."""
    levels, level = np.unique(-probability.round(_DIGITS), return_inverse=True)
    flagged, found = (np.bincount(level, each).cumsum() for each in (weights, weights * happened))
    if len(levels) < 2 or not found[-1]:
        return []
    cuts = np.searchsorted(flagged / flagged[-1], _SHARES + 1e-12) - 1
    return [
        OperatingPoint(
            _between(-float(levels[cut + 1]), -float(levels[cut])),
            *map(
                float,
                (flagged[cut] / flagged[-1], found[cut] / flagged[cut], found[cut] / found[-1]),
            ),
        )
        for cut in np.unique(cuts.clip(0, len(levels) - 2))
        if flagged[cut]
    ]


def _between(low: float, high: float) -> float:
    """A short decimal, so that the printed threshold flags exactly the rows that were counted."""
    candidates = (round((low + high) / 2, digits) for digits in range(2, _DIGITS + 2))
    return next(each for each in candidates if low < each < high)
