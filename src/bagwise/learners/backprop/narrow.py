"""Training with one member in each vector lane, which suits networks of few weights.

A row's update is put off until the next row's forward pass, so each weight is visited once a step.
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Singles
from bagwise.jit import inlined, kernel
from bagwise.jit.vectors import LANES, aligned_zeros, fma, load, spread, store
from bagwise.learners.backprop.networks import Networks, sigmoid, slope, step_ranges

# Added to the inputs: on an exact zero, a weight's momentum would decay into the denormal numbers.
_NEARLY_ZERO = 1e-12


class _Layer(NamedTuple):
    weights: Singles  # (units, inputs + 1, 2, lanes): each weight beside its last change
    inputs: Singles  # (2, inputs + 1, lanes): of the even and of the odd steps
    errors: Singles  # (units, lanes): of the last row, and not yet applied


def narrow_step_seconds(n_weights: int) -> float:
    """Estimate one member's time per row, assuming that half the vector lanes are in use."""
    return 1e-9 * (50 + 1.5 * n_weights) / (LANES / 2)


def train_narrow(networks: Networks, epochs: int, momentum: float) -> None:
    for group in networks.in_groups(LANES):
        _train_lanes(group, epochs, np.float32(momentum))


def _train_lanes(networks: Networks, epochs: int, momentum: np.float32) -> None:
    n_members, n_rows, n_inputs = networks.inputs.shape
    n_classes = networks.output.shape[1]
    # Packed by the members, not the lanes: spare lanes read on into the next numbers, and learn
    # nonsense that is thrown away. Empty rows at the end keep those reads in bounds.
    rows = np.zeros((n_rows + LANES, n_inputs + n_classes + 1, n_members), dtype=np.float32)
    rows[:n_rows, :n_inputs] = networks.inputs.transpose(1, 2, 0)
    rows[:n_rows, n_inputs:-1] = networks.labels.T[:, None] == np.arange(n_classes)[:, None]
    rows[:n_rows, -1] = networks.rates.T
    hidden, output = _layer(networks.hidden), _layer(networks.output)
    outputs = aligned_zeros(n_classes, LANES)
    n_weights = networks.hidden[0].size + networks.output[0].size
    # One step more applies the last row's update.
    for first, last in step_ranges(epochs * n_rows + 1, n_weights):
        _learn_rows(rows[:n_rows], hidden, output, outputs, momentum, first, last)
    for trained, layer in ((networks.hidden, hidden), (networks.output, output)):
        trained[:] = layer.weights[:, :, 0, :n_members].transpose(2, 0, 1)


def _layer(weights: Singles) -> _Layer:
    n_members, n_units, n_inputs = weights.shape
    layer = _Layer(
        aligned_zeros(n_units, n_inputs, 2, LANES),
        aligned_zeros(2, n_inputs, LANES),
        aligned_zeros(n_units, LANES),
    )
    layer.weights[:, :, 0, :n_members] = weights.transpose(1, 2, 0)
    layer.inputs[:, -1] = 1
    return layer


@kernel(borrow=True, unroll=False)
def _learn_rows(
    rows: Singles,
    hidden: _Layer,
    output: _Layer,
    outputs: Singles,
    momentum: np.float32,
    first: int,
    last: int,
) -> None:
    """`rows` is (rows, inputs + 1 + classes + 1, members): inputs, targets and the rate."""
    n_hidden, n_inputs, n_classes = len(hidden.weights), hidden.inputs.shape[1], len(outputs)
    row = first % len(rows)
    for step in range(first, last):
        now = step & 1
        for j in range(n_inputs):
            store(hidden.inputs, (now, j), load(rows, (row, j, 0)) + _NEARLY_ZERO)
        _update_and_activate(hidden, now, momentum, output.inputs[now])
        _update_and_activate(output, now, momentum, outputs)
        rate = load(rows, (row, n_inputs + n_classes, 0))
        for k in range(n_classes):
            predicted, target = load(outputs, k), load(rows, (row, n_inputs + k, 0))
            store(output.errors, k, rate * (target - predicted) * slope(predicted))
        for unit in range(n_hidden):
            propagated = spread(0.0)
            for k in range(n_classes):
                weight = load(output.weights, (k, unit, 0))
                propagated = fma(load(output.errors, k), weight, propagated)
            store(hidden.errors, unit, propagated * slope(load(output.inputs, (now, unit))))
        row = row + 1 if row + 1 < len(rows) else 0


@inlined
def _update_and_activate(
    layer: _Layer, now: int, momentum: np.float32, activations: Singles
) -> None:
    weights, inputs, errors = layer
    for unit in range(len(weights)):
        error, total = load(errors, unit), spread(0.0)
        for j in range(inputs.shape[1]):
            gradient = error * load(inputs, (1 - now, j))
            change = fma(momentum, load(weights, (unit, j, 1)), gradient)
            weight = load(weights, (unit, j, 0)) + change
            store(weights, (unit, j, 0), weight)
            store(weights, (unit, j, 1), change)
            total = total + weight * load(inputs, (now, j))  # Faster here than an FMA.
        store(activations, unit, sigmoid(total))
