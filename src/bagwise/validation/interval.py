"""The 95% intervals of a loss, and of the difference between two."""

import numpy as np
from scipy import special

from bagwise.analysis.paired_tests import MeanTest, corrected_t_test
from bagwise.arrays import Floats
from bagwise.validation.resampling import Holdout, Resampling

_LARGEST_CORRELATION = 0.7
_RECENT = 3
_UNSEEN_ROWS = 3  # The rule of three: an outcome that no row showed may be this common.


def paired_gain(
    by_fold: Floats, test_to_train: float, in_order: bool = False, scale: float = 1.0
) -> MeanTest:
    """Test one paired difference a fold, of scores whose size is about `scale`.

    The variance is raised for the training rows that folds share or, `in_order`, for the
    correlation between neighbouring periods.
    """
    if in_order:
        n, centred = len(by_fold), by_fold - by_fold.mean()
        lag_one = (centred[1:] * centred[:-1]).sum() / ((centred**2).sum() or 1)
        correlation = float(np.clip(lag_one + 1 / n, 0, _LARGEST_CORRELATION))  # 1/n is its bias.
        test_to_train = 2 * correlation / (1 - correlation) / n
    return corrected_t_test(by_fold, test_to_train, scale=scale)


def margin(cv: Resampling, losses: Floats) -> float:
    """Half the width of the t interval of the mean loss."""
    test = paired_gain(cv.deviations(losses) / cv.unit, cv.test_to_train, cv.in_order)
    return round((test.high - test.low) / 2, 12) * cv.unit


def difference(cv: Resampling, first: Floats, second: Floats) -> tuple[float, float, float]:
    """The loss of `first` less that of `second`, and its interval from their common repeats."""
    mean, common = cv.mean(first) - cv.mean(second), min(len(first), len(second))
    half = margin(cv, first[:common] - second[:common])
    found, low, high = (
        round(each / cv.unit, 12) * cv.unit for each in (mean, mean - half, mean + half)
    )
    return found, low, high


def loss_interval(cv: Resampling, losses: Floats) -> tuple[float, float]:
    """Of a model's loss on new rows.

    It spans several intervals, since each is too narrow at times. Resampled rows miss the variation
    between training sets, stratified folds that in the mix of classes, and both miss rare mistakes.
    After periods, blocks or a few groups, the upper end holds even for a single new one, since
    rows from a new time or place are far more often worse than the mean than better.
    """
    mean = cv.mean(losses)
    within_range, unseen = float(cv.metric.clip_to_range(mean)), _UNSEEN_ROWS * cv.resolution
    ends = [within_range - unseen, within_range + unseen]
    ends += np.quantile(cv.bootstrap.drawn(losses.mean(axis=0)[:, None]), [0.025, 0.975]).tolist()
    if cv.parts[0].any():
        ends += difference(cv, losses, 0 * losses)
    if cv.tests_one_unit_a_fold and not isinstance(cv, Holdout):
        ends.append(next_value_top(within_range + cv.deviations(losses), cv.in_order))
    return min(ends), max(ends)


def next_value_top(series: Floats, in_order: bool = True) -> float:
    """The upper end of the next value's 95% interval. A recent rise is taken to last."""
    n = len(series)
    level = max(series.mean(), series[-_RECENT:].mean()) if in_order else series.mean()
    return float(level + special.stdtrit(n - 1, 0.975) * series.std(ddof=1) * np.sqrt(1 + 1 / n))
