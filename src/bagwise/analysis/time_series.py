"""Intervals from the scores of consecutive periods, which need not be independent."""

import numpy as np
from scipy import special

from bagwise.analysis.paired_tests import MeanTest, corrected_t_test
from bagwise.arrays import Floats

_LARGEST_CORRELATION = 0.7
_RECENT = 3


def mean_in_order(series: Floats) -> MeanTest:
    """The t-test of the mean, with its variance raised for correlation between neighbours."""
    n, mean = len(series), float(series.mean())
    centred = series - mean
    if n < 2 or not (squares := (centred**2).sum()):
        return corrected_t_test(series, 0.0)
    lag_one = (centred[1:] * centred[:-1]).sum() / squares + 1 / n  # Its bias is about −1/n.
    correlation = float(np.clip(lag_one, 0, _LARGEST_CORRELATION))
    return corrected_t_test(series, 2 * correlation / (1 - correlation) / n)


def next_value_top(series: Floats, in_order: bool = True) -> float:
    """The upper end of the next value's 95% interval. A recent rise is taken to last."""
    n = len(series)
    level = max(series.mean(), series[-_RECENT:].mean()) if in_order else series.mean()
    return float(level + special.stdtrit(n - 1, 0.975) * series.std(ddof=1) * np.sqrt(1 + 1 / n))
