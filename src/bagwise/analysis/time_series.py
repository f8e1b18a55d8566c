"""Intervals from the scores of consecutive periods, which need not be independent."""

import numpy as np
from scipy import special

from bagwise.arrays import Floats

_LARGEST_CORRELATION = 0.7


def mean_margin(series: Floats, *, in_order: bool = True, confidence: float = 0.95) -> float:
    """Half the width of the mean's t interval, widened for correlation between neighbours."""
    n, centred = len(series), series - series.mean()
    if n < 2:
        return np.inf
    if not (squares := (centred**2).sum()):
        return 0.0
    lag_one = (centred[1:] * centred[:-1]).sum() / squares + 1 / n  # Its bias is about −1/n.
    correlation = np.clip(lag_one, 0, _LARGEST_CORRELATION * in_order)
    variance = squares / (n - 1) / n * (1 + correlation) / (1 - correlation)
    return float(special.stdtrit(n - 1, (1 + confidence) / 2) * np.sqrt(variance))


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
