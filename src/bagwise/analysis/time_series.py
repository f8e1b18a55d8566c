"""Intervals from the scores of consecutive periods, which need not be independent."""

import numpy as np
from scipy import special

from bagwise.analysis.paired_tests import MeanTest, corrected_t_test
from bagwise.arrays import Floats

_LARGEST_CORRELATION = 0.7


def mean_in_order(series: Floats) -> MeanTest:
    """The t-test of the mean, with its variance raised for correlation between neighbours."""
    n, mean = len(series), float(series.mean())
    centred = series - mean
    if n < 2 or not (squares := (centred**2).sum()):
        return corrected_t_test(series, 0.0)
    lag_one = (centred[1:] * centred[:-1]).sum() / squares + 1 / n  # Its bias is about −1/n.
    correlation = float(np.clip(lag_one, 0, _LARGEST_CORRELATION))
    return corrected_t_test(series, 2 * correlation / (1 - correlation) / n)


def next_value_interval(series: Floats) -> tuple[float, float]:
    """A 95% interval of the next value, whether the series varies about a level or drifts."""
    n = len(series)
    t = special.stdtrit(n - 1, 0.975)
    about_level = t * series.std(ddof=1) * np.sqrt(1 + 1 / n)
    from_last = t * np.sqrt(np.mean(np.diff(series) ** 2))
    return (
        min(series.mean() - about_level, series[-1] - from_last),
        max(series.mean() + about_level, series[-1] + from_last),
    )
