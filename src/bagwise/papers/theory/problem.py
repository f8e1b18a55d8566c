"""A problem whose posteriors are known, so that a classifier's added error can be integrated.

Two equally likely classes are normal with means −1 and +1 and unit variance. The upper class's
posterior less the lower's, which this module calls the margin, is then tanh(x). The ideal boundary
is at 0.
"""

import math

import numpy as np

from bagwise.arrays import Floats
from bagwise.table.schema import Column, Schema
from bagwise.table.table import Table

SLOPE = 1.0
DENSITY = math.exp(-0.5) / math.sqrt(2 * math.pi)
BAYES_ERROR = math.erfc(1 / math.sqrt(2)) / 2

_SCHEMA = Schema((Column("x"),), ("lower", "upper"))
_POINTS = np.linspace(-4, 4, 401)  # All but 0.14% of the data lie within.
_STEP = _POINTS[1] - _POINTS[0]
GRID = Table(_SCHEMA, _POINTS[None].copy())


def draw_training_set(n_rows: int, seed: int) -> Table:
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=n_rows, dtype=np.int32)
    return Table(_SCHEMA, rng.normal(2.0 * y - 1)[None], y)


def estimation_error(margins: Floats) -> Floats:
    """ε at the ideal boundary, from estimated margins whose last axis runs along the grid."""
    return -margins[..., len(_POINTS) // 2]


def measured_shift(margins: Floats) -> Floats:
    """The boundary's shift. Of several boundaries it is the net: the length that changes class."""
    return _STEP * _lower_share(margins).sum(axis=-1) + _POINTS[0]


def exact_added_error(margins: Floats) -> Floats:
    """The error beyond Bayes's: the integral of |margin| × density wherever the class is wrong."""
    middles = (_POINTS[1:] + _POINTS[:-1]) / 2
    density = DENSITY * np.exp(-(middles**2) / 2) * np.cosh(middles)
    return (_lower_share(margins) - (middles < 0)) @ (_STEP * np.tanh(middles) * density)


def _lower_share(margins: Floats) -> Floats:
    """How much of each step of the grid goes to the lower class, which also takes the ties."""
    below, size = np.maximum(-margins, 0), np.abs(margins)
    below, size = below[..., 1:] + below[..., :-1], size[..., 1:] + size[..., :-1]
    return np.divide(below, size, out=np.ones_like(size), where=size > 0)
