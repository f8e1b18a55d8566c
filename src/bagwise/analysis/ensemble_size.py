"""How many members are enough: to come near the limit of the law, or near a pool that exists."""

import math

import numpy as np

from bagwise.analysis.forecast import early_size, fit_law, law_past_pool
from bagwise.analysis.metrics import Metric
from bagwise.arrays import Floats

MAX_MEMBERS = 1_000

MARGIN = 1.5  # The slope is an estimate, and too few members cost more than too many.
_LARGEST_SHIFT = 4.0
_FEWEST_FOR_THE_LAW = 10


def size_within(metric: Metric, curve: Floats, within: float) -> int:
    """The size to recommend for an expected loss at most `within` above the limit."""
    size = least_size(metric, curve, within / MARGIN)
    # Tied votes can make an even size worse than the odd ones on either side of it.
    if size % 2 == 0 and size < len(curve) and curve[size - 1] > max(curve[size - 2], curve[size]):
        return size + 1
    return size


def least_size(metric: Metric, curve: Floats, within: float) -> int:
    """The same without a margin: the best estimate of the smallest size that is enough."""
    past_pool = max(len(curve), law_past_pool(metric, curve).members_within(within))
    return _whole(min(fit_law(metric, curve).members_within(within), past_pool))


def size_below(curve: Floats, bound: float) -> int:
    """The size from which a measured curve stays at or below the bound."""
    too_high = np.flatnonzero(curve > bound)
    return int(too_high[-1]) + 2 if len(too_high) else 1


def size_near_pool(metric: Metric, curve: Floats, within: float) -> int:
    """The size from which the loss of random members stays `within` that of the whole pool."""
    if within == 0:
        return len(curve)
    # The last size is one ensemble and so is noisy, and ties make odd and even sizes zigzag.
    is_long = len(curve) >= _FEWEST_FOR_THE_LAW
    bound = within + (fit_law(metric, curve)(len(curve)) if is_long else curve[-1])
    size = size_below(np.append(curve[0], (curve[1:-1] + curve[2:]) / 2)[: len(curve) - 1], bound)
    return size + (size < len(curve) and curve[size - 1] > max(bound, curve[size]))


def interval_within(metric: Metric, resampled: Floats, within: float) -> tuple[int, int]:
    """A 95% interval of the size from which the loss stays `within` of its limit.

    `resampled` holds curves of resampled rows. The interval spans the laws fitted to the whole
    curve and to its tail, which allows for the law itself being somewhat wrong.
    """
    starts = (1, early_size(resampled.shape[-1]))
    sizes = [fit_law(metric, resampled, start).members_within(within) for start in starts]
    low, high = np.quantile(sizes, [0.025, 0.975], axis=1)
    return _whole(low.min()), _whole(high.max())


def size_for_share(curve: Floats, share: float) -> int:
    """The size that gives a share of the reduction from one member to the limit."""
    return _whole(_sizes_for_share(curve, share))


def interval_for_share(resampled: Floats, share: float) -> tuple[int, int]:
    low, high = np.quantile(_sizes_for_share(resampled, share), [0.025, 0.975])
    return _whole(low), _whole(high)


def _sizes_for_share(curves: Floats, share: float) -> Floats:
    """Fit the law's shift through three sizes. With none, this is Fumera's 1/(1 − share)."""
    pool = curves.shape[-1]
    early = early_size(pool)
    first, then, last = curves[..., 0], curves[..., early - 1], curves[..., -1]
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = (first - then) / (first - last) * (pool - 1) / (early - 1)
        shift = np.where(ratio > 1, (pool - ratio * early) / (ratio - 1), _LARGEST_SHIFT)
    shift = np.clip(shift, 0, _LARGEST_SHIFT)
    return np.where(first > last, (1 + shift) / (1 - share) - shift, 1)


def _whole(size: float | Floats) -> int:
    return min(MAX_MEMBERS, math.ceil(round(float(size), 2)))
