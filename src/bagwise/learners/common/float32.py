"""Thresholds for values that are rounded to float32 before they are compared."""

import math

import numpy as np

from bagwise.arrays import Array, Floats, Singles
from bagwise.table.schema import Column

LARGEST_SINGLE = float(np.finfo(np.float32).max)


def as_singles(values: Array) -> Singles:
    """Round to float32. A value beyond its range becomes the largest, and stays finite."""
    return np.clip(values, -LARGEST_SINGLE, LARGEST_SINGLE).astype(np.float32)


def offset_for(values: Floats, column: Column, for_thresholds: bool) -> float:
    """A round number to subtract where float32 would blur these values, or else 0.

    It is needed where their range holds fewer than about 2,000 floats. Thresholds must also keep
    neighbouring time stamps apart, so for them it is needed sooner.
    """
    known = values[np.isfinite(values)]
    if not len(known):
        return 0.0
    low, middle, high = np.quantile(known, [0.05, 0.5, 0.95], method="nearest").tolist()
    if column.summary and column.summary.quantiles:  # A few thresholds do not show the range.
        _, _, first, *_, last, _, _ = column.summary.quantiles
        low, high = min(low, first), max(high, last)
    span, is_large = high - low, abs(middle) >= 2**24
    if for_thresholds and (is_large or column.is_date):
        is_narrow = abs(middle) > 8 * span
    else:
        is_narrow = abs(middle) > 4096 * span > 0
    if not is_narrow or abs(middle) > LARGEST_SINGLE:
        return 0.0
    some = known[:: 1 + len(known) // 50].tolist()
    if not is_large and all(float(f"{x:.7g}") == float(f"{x:.13g}") for x in some):
        return 0.0  # Seven digits hold them.
    digits = -math.floor(math.log10(span)) if span else 0
    return round(middle, min(digits, 0) if digits < 4 else digits)  # Whole, if that is near enough.


def single_thresholds(thresholds: Floats, offset: float = 0.0) -> Singles:
    """Convert thresholds to float32, keeping typical values on the same side of them.

    A threshold between 0.1 and 0.7 may fall a rounding error short of 0.4, so a new row's 0.4 is
    above it. As float32 the two would be equal, so such a threshold becomes the float32 before.
    Any `offset` has been subtracted from the thresholds, and will be from the values.
    """
    nearest = as_singles(thresholds)
    with np.errstate(all="ignore"):
        power = 10.0 ** (6 - np.floor(np.log10(np.abs(thresholds))))
        decimal = np.rint(thresholds * power) / power
        likely = np.array([decimal + offset - offset] if offset else [nearest, decimal])
        is_near = likely - thresholds <= 1e-12 * np.abs(thresholds) + 1e-15 * abs(offset) + 1e-300
        is_short = (is_near & (likely > thresholds) & (as_singles(likely) == nearest)).any(axis=0)
        before = np.nextafter(nearest, -np.float32(LARGEST_SINGLE))
    # Some processors read the float32 just before 0 as 0.
    before = np.where(nearest == 0, -np.finfo(np.float32).smallest_normal, before)
    return np.where(is_short, before, nearest)


def last_double(thresholds: Singles) -> Floats:
    """For each threshold, the largest float64 that rounds to a float32 at or below it."""
    above = np.nextafter(thresholds, np.float32(LARGEST_SINGLE))
    middle = thresholds.astype(np.float64) / 2 + above.astype(np.float64) / 2
    last = np.where(middle.astype(np.float32) > thresholds, np.nextafter(middle, -np.inf), middle)
    return np.where(thresholds < LARGEST_SINGLE, last, np.finfo(np.float64).max)


def roundest(low: Floats, high: Floats) -> Singles:
    """A float32 with few significant bits in each range. Avoids 0, whose exponent costs bits."""
    near, far = np.sort(np.abs([low, high]), axis=0)
    near = np.where((low <= 0) & (high >= 0), far / 2, near)
    first, last = (as_singles(each).view(np.int32) for each in (near, far))
    spare = np.maximum(np.frexp(np.maximum(first - 1, 0) ^ last)[1] - 1, 0)
    return (last >> spare << spare).view(np.float32) * np.where(low + high < 0, -1, 1).astype(
        np.int8
    )
