"""The chance that bagging gains more than a tolerance on new rows.

Both papers explain the gain by the learner's instability. A small table measures that far more
precisely than the gain, so a logistic model joins the two. Its constants are those that
`python -m benchmarks.chance` fits.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from bagwise.arrays import Array, Floats, Singles

DECIDED = 0.9  # A chance past this, or short of its complement, counts as an answer.
COEFFICIENTS = (3.19, 0.74, 0.64, 0.26)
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
    excess: float, error: float, resolution: float, n_rows: int, found: Instability
) -> Floats:
    """`excess` is the measured gain less the tolerance, and `error` its standard error.

    One row's worth is added to each quantity, since a table cannot show less.
    """
    t = excess / np.hypot(error, resolution)
    return np.array(
        [1, t, np.log(found.expected_gain + 0.1 / n_rows), np.log(found.contested + 1 / n_rows)]
    )


def chance_of(inputs: Floats) -> float:
    return float(special.expit((inputs * COEFFICIENTS).sum()))


def t_test_chance(excess: float, width: float, n_folds: int) -> float:
    """The t-test read as a posterior, from the `width` of its 95% interval."""
    error = max(1e-9, width / 2 / special.stdtrit(n_folds - 1, 0.975))
    return float(special.stdtr(n_folds - 1, excess / error))


def is_decided(chance: float) -> bool:
    return not 1 - DECIDED <= chance <= DECIDED


def rows_to_settle(chance: float, n_rows: int) -> int | None:
    """About how many rows would decide an open chance, two times in three.

    Take the gain to be normal, and its variance to fall in proportion to the rows. With k times as
    many, the estimate moves with variance 1 − 1/k and has 1/k left, in units of today's.
    """
    if is_decided(chance):
        return None
    factors, now = np.geomspace(1.2, 20, 100), abs(special.ndtri(chance))
    needed, moves = special.ndtri(DECIDED) / np.sqrt(factors), np.sqrt(1 - 1 / factors)
    settled = special.ndtr((now - needed) / moves) + special.ndtr((-now - needed) / moves)
    return int(float(f"{n_rows * factors[np.argmax(settled >= _LIKELY_TO_SETTLE)]:.2g}"))
