"""From the losses of a pool's sizes to any size. The sizes 1, 2, ... run along the last axis.

A fitted law serves a mean curve and resamples alike and, where it is linear in the losses, rows.
"""

import numpy as np

from bagwise.analysis.metrics import Metric
from bagwise.analysis.size_law import FUMERA, SHIFTED, Law, RootLaw, law_through
from bagwise.arrays import Floats

_POOL_WITH_A_TAIL = 30
_UNCHECKED_FALL = 0.005  # The tail's own slope is too noisy to rule out a fall this small.


def early_size(pool: int) -> int:
    """A small size past the first, steepest part of a curve. Odd, so that two classes never tie."""
    return min(pool - 2, max(3, (pool // 5 - 1) | 1))


def fit_law(metric: Metric, losses: Floats, start: int | None = None) -> Law:
    """The metric's law through the size `start` and the end of the pool."""
    if metric.law_of_square:
        return RootLaw.of_squares(_linear_law(metric, losses**2, start))
    return _linear_law(metric, losses, start)


def _linear_law(metric: Metric, losses: Floats, start: int | None = None) -> Law:
    pool = losses.shape[-1]
    start = start or (early_size(pool) if metric.law_starts_late else 1)
    if metric.law_shift == FUMERA:
        return law_through(start, losses[..., start - 1], pool, losses[..., -1], shift=FUMERA)
    # The last size is a single ensemble, and tied votes make odd and even sizes zigzag. The mean
    # of an even number of late sizes is steadier, and stands at the size with their mean 1/(m + 1).
    late = np.arange(pool - max(1, 2 * (pool // 5)), pool) + 1
    end = 1 / np.mean(1 / (late + SHIFTED)) - SHIFTED
    return law_through(start, losses[..., start - 1], end, losses[..., late[0] - 1 :].mean(axis=-1))


def law_past_pool(metric: Metric, curve: Floats) -> Law:
    """The law for sizes past the pool, which falls no faster than the mean curve's tail does.

    With many classes a few votes can settle a row. The curve then falls steeply and ends flat,
    and a law through its first size forecasts a further fall that never comes.
    """
    law, pool = fit_law(metric, curve), len(curve)
    if metric.law_shift == FUMERA:
        return law
    # By the law, the fall that is left is about as large as that over the pool's second half.
    tail, most = fit_law(metric, curve, early_size(pool)), 2 * np.ptp(curve[pool // 2 - 1 :])
    slope = float(most) * (pool + law.shift)
    if pool >= _POOL_WITH_A_TAIL:
        slope = min(slope, max(tail.slope, _UNCHECKED_FALL * (pool + law.shift)))
    if law.slope <= slope:
        return law
    return Law(tail(pool) - slope / (pool + law.shift), slope, law.shift)


def loss_at(metric: Metric, losses: Floats, members: int) -> Floats:
    """The measured loss of a size within the pool, and a linear law's for one past it."""
    if members <= losses.shape[-1]:
        return losses[..., members - 1]
    return _linear_law(metric, losses)(members)


def spread(metric: Metric, variance: Floats, largest: int) -> Floats:
    """The standard deviation between ensembles, for the sizes 1 to `largest`.

    Past the measured sizes it falls as 1/√m (Lopes 2019). Mistakes on a finite table vary more: the
    number of rows that are still in doubt falls as 1/√m, and the deviation as the root of that.
    """
    power = 0.5 if metric.of_labels else 1.0
    sizes = np.arange(1, largest + 1)
    late = slice(len(variance) // 2, len(variance))
    level = np.mean(variance[late] * sizes[late] ** power)
    return np.sqrt(np.concatenate([variance, level / sizes[len(variance) :] ** power]))
