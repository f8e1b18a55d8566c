"""An interval for each prediction of a number, from the residuals of held-out rows.

This is split conformal prediction with a normalised residual (Papadopoulos et al. 2008). The
half-width is a quantile of the absolute residuals, each divided by its row's

    scale = 1 − a − b + a · spread / mean spread + b · |prediction| / mean |prediction|

where the spread is the standard deviation of the members' predictions. a and b are whichever give
the narrowest intervals on average. If both are 0, all rows get the same width.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from bagwise import defaults
from bagwise.arrays import Floats
from bagwise.errors import InputError, check_fraction, counted

_SHARES = [each for each in product((0.0, 0.3, 0.6, 0.9), repeat=2) if sum(each) < 1]
_LEVELS = 40
_COMPARED = defaults.COVERAGE + np.linspace(-0.05, 0.05, 11)  # One quantile alone is too noisy.


@dataclass(frozen=True, kw_only=True)
class Intervals:
    """`quantiles` are at coverages from 0 to the highest that `rows` residuals can show.

    `shares` are a and b, and `means` those of the spread and of |prediction|. The residuals were
    those of so many `members`, whose variance was `disagreement` times the mean squared error. The
    size law then gives the width for any other number of members.
    """

    rows: int
    quantiles: tuple[float, ...]
    shares: tuple[float, float]
    means: tuple[float, float]
    members: float
    disagreement: float
    never_negative: bool

    def __post_init__(self) -> None:
        numbers = np.array([*self.quantiles, *self.shares, *self.means, self.disagreement])
        is_possible = np.isfinite(numbers).all() and numbers.min() >= 0 and sum(self.shares) < 1
        if not (is_possible and len(self.quantiles) > 1 and min(self.rows, self.members) >= 1):
            raise ValueError("the intervals are impossible")

    def width(self, members: int, coverage: float) -> float:
        """The mean width of the intervals."""
        check_fraction("coverage", coverage, "0.9 for nine rows in ten")
        if coverage > self.rows / (self.rows + 1):
            raise InputError(
                f"The intervals come from {counted(self.rows, 'held-out row')}, which is too few "
                f"for a coverage of {coverage:g}."
            )
        steps = np.linspace(0, np.log(self.rows + 1), len(self.quantiles))
        half = np.interp(-np.log1p(-coverage), steps, self.quantiles)
        change = 1 + self.disagreement * (1 / members - 1 / self.members)
        return float(2 * half * np.sqrt(max(0.5, change)))

    def around(
        self, predicted: Floats, spread: Floats, members: int, coverage: float
    ) -> tuple[Floats, Floats]:
        shares = self.shares[0] * (members > 1), self.shares[1]
        half = self.width(members, coverage) / 2 * _scales(spread, predicted, shares, self.means)
        low = predicted - half
        return np.where(self.never_negative & (predicted >= 0), low.clip(0), low), predicted + half


def fit_intervals(
    y: Floats, predicted: Floats, spread: Floats, weights: Floats | None, members: float
) -> Intervals:
    """From held-out rows, each with the mean and the spread of so many members' predictions."""
    weights, errors = np.ones(len(y)) if weights is None else weights, np.abs(predicted - y)
    signs = [spread, np.abs(predicted), spread**2, errors**2]
    mean_spread, mean_size, variance, squared_error = np.average(signs, 1, weights).tolist()

    def quantiles(shares: tuple[float, ...], coverages: Floats) -> Floats:
        scores = errors / _scales(spread, predicted, shares, (mean_spread, mean_size))
        order = np.argsort(scores)
        # A new row falls below the k-th of n scores with probability k / (n + 1).
        ranks = weights[order].cumsum() / weights.sum() * len(y) / (len(y) + 1)
        return np.interp(coverages, ranks, scores[order])

    a, b = min(_SHARES, key=lambda each: quantiles(each, _COMPARED).mean())
    stored = quantiles((a, b), 1 - np.geomspace(1, 1 / (len(y) + 1), _LEVELS))
    return Intervals(
        rows=len(y),
        quantiles=tuple(float(f"{each:.4g}") for each in stored),
        shares=(a, b),
        means=(mean_spread, mean_size),
        members=float(members),
        disagreement=variance / squared_error if squared_error else 0.0,
        never_negative=bool(y.min() >= 0),
    )


def spread_of(predictions: Floats) -> Floats:
    """Of (members, rows) predictions, with NaN for a member that does not count."""
    counts = np.count_nonzero(~np.isnan(predictions), axis=0)
    return np.sqrt(np.nanvar(predictions, axis=0) * counts / np.maximum(counts - 1, 1))


def _scales(
    spread: Floats, predicted: Floats, shares: tuple[float, ...], means: tuple[float, float]
) -> Floats:
    scales = np.ones(len(spread))
    for values, share, mean in zip((spread, np.abs(predicted)), shares, means, strict=True):
        scales += share * (values / mean - 1) if mean else 0
    return scales
