"""Tests on the paired differences between two methods. All are two-sided.

Subtraction leaves round-off, so that 0.75 − 0.70 and 0.85 − 0.80 differ. Ties and zeros are
therefore found with a tolerance, relative to `scale`, the size of the scores that were subtracted.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bagwise.arrays import Floats

ROUND_OFF = 1e-10
# The sizes up to which SciPy's signed-ranks test is exact, kept so that the two agree.
_EXACT_WITH_TIES, _EXACT_WITHOUT_TIES = 13, 50


class MeanTest(NamedTuple):
    """A mean difference, its confidence interval, and the p-value of its being zero."""

    mean: float
    low: float
    high: float
    p: float

    @property
    def interval(self) -> tuple[float, float]:
        """Equal differences say nothing about their spread, so their interval is infinite."""
        return (self.low, self.high) if self.low < self.high else (-np.inf, np.inf)


class SignedRanks(NamedTuple):
    """The rank sums of the positive and the negative differences; `t` is the smaller."""

    r_plus: float
    r_minus: float
    t: float
    p: float
    wins: int
    ties: int
    losses: int


def corrected_t_test(
    differences: ArrayLike, test_to_train: float, *, confidence: float = 0.95, scale: float = 1.0
) -> MeanTest:
    """The resampled t-test of Nadeau and Bengio (2003), on one difference a fold.

    Folds share training rows, so the variance of the mean of n of them is s²(1/n + test_to_train)
    and not s²/n. In k-fold cross-validation, repeated or not, `test_to_train` is 1/(k − 1).
    """
    values = _without_round_off(differences, scale)
    n, mean = len(values), float(values.mean())
    if n < 2:
        return MeanTest(mean, -np.inf, np.inf, 1.0)
    if np.ptp(values) <= ROUND_OFF * scale:
        # Error rates are discrete, so a few agree by chance. With no spread, use the sign test.
        p = 2.0 ** (1 - n) if mean else 1.0
        margin = np.inf if mean and p >= 1 - confidence else 0.0
        return MeanTest(mean, mean - margin, mean + margin, p)
    error = float(np.sqrt(values.var(ddof=1) * (1 / n + test_to_train)))
    margin = error * float(special.stdtrit(n - 1, (1 + confidence) / 2))
    p = 2 * float(special.stdtr(n - 1, -abs(mean) / error))
    return MeanTest(mean, mean - margin, mean + margin, p)


def paired_t_test(
    differences: ArrayLike, *, confidence: float = 0.95, scale: float = 1
) -> MeanTest:
    """The plain t-test: right across data sets, and too liberal across overlapping folds."""
    test = corrected_t_test(differences, 0.0, confidence=confidence, scale=scale)
    return MeanTest(test.mean, *test.interval, test.p)


def confirmed_by_rows(test: MeanTest, by_row: Floats, *, confidence: float = 0.95) -> MeanTest:
    """Limit a significant test over folds to what the rows' own differences can support.

    Repeats test the same rows again, and stratifying spreads them evenly, so the folds can agree
    closely on very few rows. With differences of 0 and ±1 this is McNemar's exact test. Others
    count as wins and losses of one size, which keeps their sum and their sum of squares.
    """
    squares = float(by_row @ by_row)
    if test.p >= 1 - confidence or not squares > 0:
        return test
    size = squares / np.abs(by_row).sum()
    fewer, more = sorted(np.abs(by_row[side]).sum() / size for side in (by_row > 0, by_row < 0))
    p = min(1.0, 2 * float(special.betainc(more, fewer + 1, 0.5)))
    if p <= test.p:
        return test
    ratio = special.ndtri((1 - confidence) / 2) / special.ndtri(p / 2) if p < 1 else np.inf
    margin = max(test.high - test.mean, abs(test.mean) * float(ratio))
    return MeanTest(test.mean, test.mean - margin, test.mean + margin, p)


def wilcoxon(differences: ArrayLike, *, scale: ArrayLike = 1.0) -> SignedRanks:
    """The signed-ranks test as Demšar (2006) has it. A positive difference is a win.

    Zeros are ranked, and their ranks split evenly between the sides; of an odd number, one is
    left out.
    """
    values = _without_round_off(differences, scale)
    zeros = np.flatnonzero(values == 0)
    kept = np.delete(np.arange(len(values)), zeros[: len(zeros) % 2])
    signs = np.sign(values[kept])
    ranks = tied_ranks(np.abs(values[kept]), np.broadcast_to(scale, values.shape)[kept])
    r_plus = float(ranks[signs > 0].sum() + ranks[signs == 0].sum() / 2)
    r_minus = float(ranks.sum()) - r_plus
    wins, losses = int((signs > 0).sum()), int((signs < 0).sum())
    p = _signed_ranks_p(ranks, signs)
    return SignedRanks(r_plus, r_minus, min(r_plus, r_minus), p, wins, len(zeros), losses)


def fewest_datasets(n_tests: int, alpha: float) -> int:
    """How many the signed-ranks test needs to pass Holm's correction: N wins give p = 2 / 2^N."""
    return int(np.log2(2 * n_tests / alpha)) + 1


def holm(p_values: ArrayLike) -> Floats:
    """Adjust p-values so that the chance of any false rejection stays at the chosen level."""
    p = np.asarray(p_values, dtype=np.float64)
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)


def tied_ranks(values: Floats, scale: ArrayLike = 1.0) -> Floats:
    """Rank from 1, smallest first. Values equal but for round-off share their mean rank."""
    order = np.argsort(values)
    tolerance = ROUND_OFF * np.broadcast_to(scale, values.shape)[order]
    apart = np.diff(values[order]) > np.maximum(tolerance[1:], tolerance[:-1])
    edges = np.flatnonzero(np.r_[True, apart, True])
    ranks = np.empty(len(values))
    ranks[order] = np.repeat((edges[:-1] + edges[1:] + 1) / 2, np.diff(edges))[: len(values)]
    return ranks


def _without_round_off(differences: ArrayLike, scale: ArrayLike) -> Floats:
    values = np.ravel(np.asarray(differences, dtype=np.float64))
    return np.where(np.abs(values) <= ROUND_OFF * np.asarray(scale), 0.0, values)


def _signed_ranks_p(ranks: Floats, signs: Floats) -> float:
    if not signs.any():
        return 1.0
    untied = signs.all() and len(np.unique(ranks)) == len(ranks)
    if len(ranks) > (_EXACT_WITHOUT_TIES if untied else _EXACT_WITH_TIES):
        return 2 * float(special.ndtr(-abs(ranks @ signs) / np.sqrt(ranks @ ranks)))
    # The chance of each rank sum under random signs. Doubled ranks are whole numbers.
    doubled = np.rint(2 * ranks).astype(np.intp)
    chances = np.zeros(doubled.sum() + 1)
    chances[0] = 1.0
    for rank in doubled[signs != 0]:
        chances = (chances + np.roll(chances, rank)) / 2
    smaller = min(doubled[signs > 0].sum(), doubled[signs < 0].sum())
    return min(1.0, 2 * float(chances[: smaller + 1].sum()))
