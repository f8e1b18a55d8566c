"""Thresholds for values that are rounded to float32 before they are compared."""

import numpy as np

from bagwise.arrays import Array, Floats, Singles

LARGEST_SINGLE = float(np.finfo(np.float32).max)


def as_singles(values: Array) -> Singles:
    """Round to float32. A value beyond its range becomes the largest, and stays finite."""
    return np.clip(values, -LARGEST_SINGLE, LARGEST_SINGLE).astype(np.float32)


def single_thresholds(thresholds: Floats) -> Singles:
    """Convert thresholds to float32, keeping typical values on the same side of them.

    A threshold between 0.1 and 0.7 may fall a rounding error short of 0.4, so a new row's 0.4 is
    above it. As float32 the two would be equal, so such a threshold becomes the float32 before.
    """
    nearest = as_singles(thresholds)
    with np.errstate(all="ignore"):
        power = 10.0 ** (6 - np.floor(np.log10(np.abs(thresholds))))
        likely = np.array([nearest, np.rint(thresholds * power) / power])
        is_near = likely - thresholds <= 1e-12 * np.abs(thresholds) + 1e-300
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
