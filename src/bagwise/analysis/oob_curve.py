"""The error of m members, estimated from out-of-bag votes.

Only about 37% of the members judge a row, so the plain out-of-bag error is that of a much smaller
ensemble. But each row shows two points of the size law: its judges' mean error is the error of one
member, and the error of their combination is that of as many members as it has judges. A shifted
law through these points, averaged over the rows, gives the error at any size.
"""

from typing import NamedTuple

import numpy as np

from bagwise.analysis.size_law import Law
from bagwise.arrays import Array, Floats

# From the three or four judges of a row in a bag of ten, a shift of 1 forecasts too small a fall.
_SHIFT = 2.0
_TIE = 1e-9


class OutOfBagCurve(NamedTuple):
    """Call it with sizes. `hardness` is the share of judgements that name one class outright."""

    law: Law
    hardness: float

    def __call__(self, members: Array | int) -> Floats:
        return np.clip(self.law(_effective(members, self.hardness)), 0, 1)


def tie_shared_error(scores: Floats, y: Array) -> Floats:
    """Each row's error if ties were settled at random, so that few judges favour no class."""
    top = scores >= scores.max(axis=1, keepdims=True) - _TIE
    return 1 - top[np.arange(len(y)), y] / top.sum(axis=1)


def fit_curve(
    together: Floats, alone: Floats, judges: Array, weights: Floats, hardness: float
) -> OutOfBagCurve:
    """Fit the law to each row's error under its `judges`, `together` and `alone` on average."""
    if len(judges) == 0:
        return OutOfBagCurve(Law(np.nan, np.nan, _SHIFT), hardness)
    at_judges, at_one = np.average([together, alone], axis=1, weights=weights)
    remaining = np.average(1 / (_effective(judges, hardness) + _SHIFT), weights=weights)
    slope = (at_one - at_judges) / (1 / (1 + _SHIFT) - remaining) if judges.max() > 2 else 0.0
    return OutOfBagCurve(Law(at_judges - slope * remaining, slope, _SHIFT), hardness)


def _effective(members: Array | int, hardness: float) -> Array | float:
    """An even number of outright votes does no better than one vote fewer."""
    return members - hardness * (1 - members % 2)
