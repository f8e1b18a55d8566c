"""Telling numbers on another scale, such as cents for dollars, from numbers that have drifted.

The limits come from a column's quantiles in training. They are wide, and wider for a long tail,
since refusing honest rows stops a service. A factor below five, as from kg to lb, passes for drift.
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Bools, Floats

LEVELS = np.array([0, 1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99, 100]) / 100
MEDIAN = 7
_SMALLEST_BATCH = 20
_ROUNDING = 1e-7  # A value that went through float32 or a spreadsheet has not left the range.
_LARGEST = np.finfo(np.float64).max


class ScaleLimits(NamedTuple):
    """For each column. `low` and `high` are its range, and the rest are limits on magnitudes.

    One value below `floor` or above `ceiling` is on another scale. So is a batch that lies mostly
    below `batch_floor` or above `batch_ceiling`. NaN is no limit.
    """

    low: Floats
    high: Floats
    floor: Floats
    ceiling: Floats
    batch_floor: Floats
    batch_ceiling: Floats

    @classmethod
    def of(cls, quantiles: Floats, is_percentage: Bools, is_date: Bools) -> "ScaleLimits":
        """`quantiles` is (columns, LEVELS), and NaN for a column that has none."""
        low, p1, p5, median, high = quantiles.T[[0, 1, 2, MEDIAN, -1]]
        sizes = np.abs(quantiles)
        largest, typical = sizes.max(axis=1), np.median(sizes, axis=1)
        with np.errstate(all="ignore"):
            ceiling = largest * np.where(is_percentage, 2, np.maximum(20, largest / typical))
            floor = np.where((low > 0) & (low > median / 20), low / 50, np.nan)
            batch_floor = np.where(p5 > 0, np.maximum(p1 / 5, np.minimum(p5, median / 30)), np.nan)
            batch_ceiling = np.where(typical > 0, 5 * sizes[:, 1:-1].max(axis=1), np.nan)
        limits = np.where(is_date, np.nan, [floor, ceiling, batch_floor, batch_ceiling])
        with np.errstate(over="ignore"):
            low, high = low - _ROUNDING * abs(low), high + _ROUNDING * abs(high)
        return cls(np.nan_to_num(low, nan=-_LARGEST), np.nan_to_num(high, nan=_LARGEST), *limits)

    def suspects(self, low: Floats, high: Floats, n_rows: int) -> Bools:
        """From the range of new rows alone, the columns in which `off_scale` may find anything."""
        largest = np.maximum(high, -low)
        found = (largest > self.ceiling) | (low < self.floor)
        if n_rows >= _SMALLEST_BATCH:
            found |= (largest > self.batch_ceiling) | (low < self.batch_floor)
        return found

    def off_scale(self, at: int, values: Floats) -> Bools:
        """Mark the values of column `at` that are on another scale. Zero fits every scale."""
        sizes = np.where(values == 0, np.nan, np.abs(values))
        n_values = np.count_nonzero(sizes == sizes)
        small, large = sizes < self.batch_floor[at], sizes > self.batch_ceiling[at]
        for marked, share in ((small, 0.9), (large, 0.5)):
            if n_values >= _SMALLEST_BATCH and marked.sum() > share * n_values:
                return marked
        return (sizes < self.floor[at]) | (sizes > self.ceiling[at])
