"""A batch of equally shaped networks with their training rows, and their activation function."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Singles
from bagwise.jit import kernel
from bagwise.jit.vectors import Vector, clip, fma, low_bits_as_exponent
from bagwise.tasks import stop_if_abandoned

# WEKA saturates at 45. Stopping where single precision does keeps every slope above zero, so no
# momentum decays into the denormal numbers, on which some CPUs are a hundred times slower.
_SATURATION = 16.0
_LOG2_E = math.log2(math.e)
# Adding this rounds to a whole number k, and leaves k + 127 in the lowest bits.
_ROUNDER = 1.5 * 2**23 + 127
# 2 ** f for |f| <= 1/2, to a relative 4e-6, from the highest power down.
_POWER_OF_TWO = (0.00966637, 0.05592198, 0.24022349, 0.69312105, 1.0)
_VECTORS_PER_CALL = 100_000_000


class Networks(NamedTuple):
    """Each member's rows in its own order, and its weights, which training changes in place."""

    inputs: Singles  # (members, rows, inputs + 1); the last is the 1 that feeds the bias
    labels: Array  # (members, rows): class codes, or the numbers for one linear output
    rates: Singles  # (members, rows): the learning rate times the row's weight
    hidden: Singles  # (members, hidden units, inputs + 1)
    output: Singles  # (members, classes, hidden units + 1)

    @property
    def is_linear(self) -> bool:
        return self.labels.dtype.kind == "f"

    def in_groups(self, most: int) -> Iterator["Networks"]:
        """Views of the members, in groups of about equal size."""
        n_groups = -(-len(self.inputs) // most)
        return map(Networks, *(np.array_split(each, n_groups) for each in self))


def step_ranges(n_steps: int, vectors_per_step: int) -> Iterator[tuple[int, int]]:
    """Cut the steps into ranges between which training can be interrupted."""
    length = max(1, _VECTORS_PER_CALL // vectors_per_step)
    for first in range(0, n_steps, length):
        stop_if_abandoned()
        yield first, min(first + length, n_steps)


@kernel(inline=True)
def sigmoid(x: Vector) -> Vector:
    """1 / (1 + exp(-x)) to within 1e-6, with exp(-x) split into 2 ** whole * 2 ** fraction."""
    x = clip(x, -_SATURATION, _SATURATION)
    rounded = fma(x, -_LOG2_E, _ROUNDER)
    fraction = fma(x, -_LOG2_E, _ROUNDER - rounded)
    a, b, c, d, e = _POWER_OF_TWO
    power = fma(fma(fma(fma(a, fraction, b), fraction, c), fraction, d), fraction, e)
    return 1.0 / fma(power, low_bits_as_exponent(rounded), 1.0)


@kernel(inline=True)
def slope(activation: Vector) -> Vector:
    """The derivative of the sigmoid, from its value."""
    return activation * (1.0 - activation)
