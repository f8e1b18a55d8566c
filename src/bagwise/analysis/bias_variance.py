"""Kohavi and Wolpert's (1996) decomposition of the error rate.

With P(c) the share of the repeats in which a row is predicted as class c, and y its class,

    bias     = ((1 − P(y))² + Σ over c ≠ y of P(c)²) / 2
    variance = (1 − Σ P(c)²) / 2

which add up to the row's error, 1 − P(y). "Bias" is their squared bias, and includes the noise,
which one label a row cannot set apart.

From r repeats, that variance is on average (r − 1)/r of what endless repeats would give, and the
bias holds the rest. The corrected terms multiply the variance by r/(r − 1), which makes both
unbiased. They add up to the error too.
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats

FEWEST_REPEATS = 2


class Decomposition(NamedTuple):
    error: float
    bias: float
    variance: float
    corrected_bias: float
    corrected_variance: float


def decompose(predicted: Array, y: Array, weights: Floats | None = None) -> Decomposition:
    """Average the terms over the rows. `predicted` holds class codes, shaped (repeats, rows)."""
    wrong = (predicted != y).mean(axis=0)
    # Σ P(c)² is the chance that two repeats agree, which needs no axis of classes.
    agreement = sum((predicted == repeat).mean(axis=0) for repeat in predicted) / len(predicted)
    variance = (1 - agreement) / 2
    corrected = variance * len(predicted) / (len(predicted) - 1)
    by_row = [wrong, wrong - variance, variance, np.maximum(wrong - corrected, 0), corrected]
    return Decomposition(*map(float, np.average(by_row, axis=1, weights=weights)))
