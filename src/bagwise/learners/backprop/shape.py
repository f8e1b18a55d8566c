"""Choosing a network's trainer, and estimating its time and memory, from its shape."""

from typing import NamedTuple

from bagwise.jit.vectors import LANES
from bagwise.learners.backprop.narrow import narrow_step_seconds, train_narrow
from bagwise.learners.backprop.networks import Networks
from bagwise.learners.backprop.wide import (
    steps_to_fade,
    train_wide,
    wide_group_size,
    wide_step_seconds,
)


class NetworkShape(NamedTuple):
    n_inputs: int
    n_hidden: int
    n_classes: int
    momentum: float

    @property
    def n_weights(self) -> int:
        return (self.n_inputs + 1) * self.n_hidden + (self.n_hidden + 1) * self.n_classes

    @property
    def step_seconds(self) -> float:
        """The rough time that one member spends on one row in one epoch."""
        return min(narrow_step_seconds(self.n_weights), wide_step_seconds(*self))

    @property
    def is_narrow(self) -> bool:
        """Whether to use the narrow trainer. It affects rounding, so only the shape decides."""
        return self.step_seconds < wide_step_seconds(*self)

    @property
    def group_size(self) -> int:
        """How many members train together. A larger batch would be no faster."""
        return LANES if self.is_narrow else wide_group_size(self.n_hidden)

    def n_numbers(self, n_rows: int) -> int:
        """Roughly how many numbers a member holds while it trains."""
        memory = 0 if self.is_narrow else steps_to_fade(self.momentum)
        return n_rows * (self.n_inputs + self.n_classes + memory) + 4 * self.n_weights

    def train(self, networks: Networks, epochs: int) -> None:
        is_narrow = self.is_narrow and not networks.is_linear
        (train_narrow if is_narrow else train_wide)(networks, epochs, self.momentum)
