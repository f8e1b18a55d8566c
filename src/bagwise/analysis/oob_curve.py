"""The error of m members, estimated from out-of-bag votes.

A row is out of bag for only about 37% of the members, so the plain out-of-bag error is that of a
much smaller ensemble. But each row shows two points of the size law: those k members' mean error is
the error of one member, and the error of their combination is that of k. A shifted law through
these points, averaged over the rows, gives the error at any size. For a numeric target's squared
error, the law needs no shift and is exact.
"""

from typing import NamedTuple

import numpy as np

from bagwise.analysis.size_law import FUMERA, Law, RootLaw
from bagwise.arrays import Array, Floats

# From a row's three or four votes in a bag of ten, a shift of 1 forecasts too small a fall.
_SHIFT = 2.0
_TIE = 1e-9


class OutOfBagCurve(NamedTuple):
    """Call it with sizes. `hardness` is the share of predictions that are certain of a class."""

    law: Law
    hardness: float

    def __call__(self, members: Array | int) -> Floats:
        return np.clip(self.law(_effective(members, self.hardness)), 0, 1)


def tie_shared_error(scores: Floats, y: Array) -> Floats:
    """Each row's error if ties were settled at random, so that few votes favour no class."""
    top = scores >= scores.max(axis=1, keepdims=True) - _TIE
    return 1 - top[np.arange(len(y)), y] / top.sum(axis=1)


def fit_curve(
    together: Floats,
    alone: Floats,
    counts: Array,
    weights: Floats,
    hardness: float,
    shift: float = _SHIFT,
) -> OutOfBagCurve:
    """Fit the law to each row's error under `counts` members, `together` and `alone` on average."""
    if len(counts) == 0:
        return OutOfBagCurve(Law(np.nan, np.nan, shift), hardness)
    at_counts, at_one = np.average([together, alone], axis=1, weights=weights)
    remaining = np.average(1 / (_effective(counts, hardness) + shift), weights=weights)
    slope = (at_one - at_counts) / (1 / (1 + shift) - remaining) if counts.max() > 2 else 0.0
    return OutOfBagCurve(Law(at_counts - slope * remaining, slope, shift), hardness)


def fit_rmse_curve(together: Floats, alone: Floats, counts: Array, weights: Floats) -> Law:
    """The same from squared errors."""
    return RootLaw.of_squares(fit_curve(together, alone, counts, weights, 0, FUMERA).law)


def _effective(members: Array | int, hardness: float) -> Array | float:
    """An even number of hard votes does no better than one vote fewer."""
    return members - hardness * (1 - members % 2)
