"""The power p at which a curve falls as 1/m^p: the direct test of the law, which says p = 1."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special

from bagwise.arrays import Floats

# A straight line has −1, and a single step the largest. Zero, a constant, is left out.
_POWERS = np.setdiff1d(np.arange(-1000, 4001, 2), 0) / 1000


class Exponent(NamedTuple):
    """With its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        if np.isnan(self.value):
            return "none"
        interval = f" ({self.low:z.2f} to {self.high:z.2f})" if np.isfinite(self.low) else ""
        return f"{self.value:z.2f}{interval}"


def exponent_of(curves: Floats, fit: Callable[[Floats], float]) -> Exponent:
    """Fit the mean of (training sets, sizes). The interval is the jackknife's, over the former."""
    n, value = len(curves), fit(curves.mean(axis=0))
    if n < 2:
        return Exponent(value, -np.inf, np.inf)
    others = [fit(each) for each in (curves.sum(axis=0) - curves) / (n - 1)]
    margin = float(special.stdtrit(n - 1, 0.975) * np.sqrt((n - 1) * np.var(others)))
    return Exponent(value, value - margin, value + margin)


def fit_with_limit(errors: Floats, first: int = 1) -> float:
    """The least-squares p of a + b/m^p, to the errors from m = `first` on. Flat ones have none."""
    errors = errors[first - 1 :]
    if np.ptp(errors) < 1e-12:
        return np.nan
    return float(_POWERS[np.abs(_shapes(first, len(errors)) @ errors).argmax()])


@cache
def _shapes(first: int, n_sizes: int) -> Floats:
    """Each 1/m^p, centred and of length 1. The best fit is the one that correlates most."""
    shapes = np.arange(float(first), first + n_sizes) ** -_POWERS[:, None]
    shapes -= shapes.mean(axis=1, keepdims=True)
    return shapes / np.linalg.norm(shapes, axis=1, keepdims=True)
