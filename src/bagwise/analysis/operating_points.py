"""What each threshold on a class's probability would flag."""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Bools, Floats, Indices

_SHARES = np.r_[np.arange(1, 50) / 1000, np.arange(5, 101) / 100]
_DIGITS = 10  # Probabilities that agree this far count as equal.
_ROWS_A_COARSE_LEVEL, _MOST_DISPERSION = 10, 5


class OperatingPoint(NamedTuple):
    """The share of all rows whose probability is above `threshold`, and how good they are."""

    threshold: float
    flagged: float
    precision: float
    recall: float


def operating_points(
    probability: Floats, happened: Bools, weights: Floats, folds: Array
) -> list[OperatingPoint]:
    """For each of a range of shares, the threshold that flags most without passing it.

    Each of the `folds` was predicted by a model of its own.
    """
    levels, level = np.unique(-probability.round(_DIGITS), return_inverse=True)
    flagged, found = (np.bincount(level, each).cumsum() for each in (weights, weights * happened))
    if len(levels) < 2 or not found[-1]:
        return []
    folds = np.unique(folds, return_inverse=True)[1]
    is_coarse = len(levels) * _ROWS_A_COARSE_LEVEL < len(level)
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
        if flagged[cut] and not (is_coarse and _only_some_folds(level <= cut, folds))
    ]


def _only_some_folds(is_flagged: Bools, folds: Indices) -> bool:
    """Whether the folds flag shares that differ far more than chance explains.

    A leaf has a slightly different probability in each fold's tree. A threshold among those flags
    it in some folds only, which gives a share that no one model could flag.
    """
    rows, share = np.bincount(folds), is_flagged.mean()
    spread = ((np.bincount(folds, is_flagged) - rows * share) ** 2 / rows).sum()
    return len(rows) > 1 and spread > _MOST_DISPERSION * (len(rows) - 1) * share * (1 - share)


def _between(low: float, high: float) -> float:
    """A short decimal, so that the printed threshold flags exactly the rows that were counted."""
    candidates = (round((low + high) / 2, digits) for digits in range(2, _DIGITS + 2))
    return next(each for each in candidates if low < each < high)
