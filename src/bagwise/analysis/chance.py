"""The chance that bagging gains more than a tolerance on new rows.

Both papers explain the gain by the learner's instability. A small table measures that far more
precisely than the gain, so a logistic model joins the two. Its constants were fitted on
other sets than those on which `python -m benchmarks.chance` checks them.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from bagwise.arrays import Array, Floats, Singles

DECIDED = 0.88  # A chance past this, or short of its complement, counts as an answer.
COEFFICIENTS = (3.2, 0.37, 0.34, 0.71, 0.19)
_FITTED_WITHIN = 0.005
_LOG_ODDS_PER_T, _FARTHEST = 1.6, 4.0
_LIKELY_TO_SETTLE = 2 / 3


class Instability(NamedTuple):
    contested: float  # The share of rows that some members get right and others wrong.
    expected_gain: float  # The fall in error from bagging, if the bag's probabilities were true.


def instability(single: Singles, pool: Singles, y: Array, shares: Floats) -> Instability:
    """`single` and `pool` are (rows, members, classes). `shares` weigh rows as the metric does."""
    right, rows = pool.argmax(axis=2) == y[:, None], np.arange(len(y))
    total = np.einsum("rmk->rk", pool, dtype=np.float64)
    lead = (total.max(axis=1) - total[rows, single[:, 0].argmax(axis=1)]) / total.sum(axis=1)
    contested = right.any(axis=1) & ~right.all(axis=1)
    return Instability(float((shares * contested).sum()), float((shares * lead).sum()))


def chance_inputs(
    gain: float, within: float, error: float, resolution: float, n_rows: int, found: Instability
) -> Floats:
    """`error` is the gain's standard error. Each quantity is counted in units of the tolerance.

    One row's worth is added to each, since a table cannot show less.
    """
    t, scale = (gain - within) / np.hypot(error, resolution), _FITTED_WITHIN / within
    logs = np.log(
        scale * np.array([found.expected_gain + 0.1 / n_rows, found.contested + 1 / n_rows])
    )
    return np.array([1, t, np.arcsinh(gain / (2 * within)), *logs])


def chance_of(inputs: Floats) -> float:
    """The model was fitted on small tables, so it may stray only so far from the t-test."""
    by_t_test = _LOG_ODDS_PER_T * inputs[1]
    lead = np.clip((inputs * COEFFICIENTS).sum() - by_t_test, -_FARTHEST, _FARTHEST)
    return float(special.expit(by_t_test + lead))


def t_test_chance(excess: float, width: float, n_folds: int) -> float:
    """The t-test read as a posterior, from the `width` of its 95% interval."""
    error = max(1e-9, width / 2 / special.stdtrit(n_folds - 1, 0.975))
    return float(special.stdtr(n_folds - 1, excess / error))


def is_decided(chance: float) -> bool:
    return bool(abs(chance - 0.5) > DECIDED - 0.5)


def rows_to_settle(chance: float, n_rows: int) -> int | None:
    """About how many rows would decide an open chance, two times in three.

    Take the gain to be normal, and its variance to fall in proportion to the rows. With k times as
    many, the estimate moves with variance 1 − 1/k and has 1/k left, in units of today's.
    """
    if is_decided(chance) or np.isnan(chance):
        return None
    factors, now = np.geomspace(1.2, 20, 100), abs(special.ndtri(chance))
    needed, moves = special.ndtri(DECIDED) / np.sqrt(factors), np.sqrt(1 - 1 / factors)
    settled = special.ndtr((now - needed) / moves) + special.ndtr((-now - needed) / moves)
    return int(float(f"{n_rows * factors[np.argmax(settled >= _LIKELY_TO_SETTLE)]:.2g}"))
