"""A perceptron with one hidden layer, trained by online back-propagation of the squared error.

Every unit is a sigmoid, and there is an output for each class. A member shuffles its rows once and
keeps that order in every epoch. As in WEKA, a missing value is the middle of its input's range.
Unlike WEKA's, training is in single precision.

A numeric target has one linear output, and does not follow WEKA. The inputs and the target are
standardised, a missing value is the mean, and the learning rate falls in stages.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from numbers import Real
from typing import Self

import numpy as np

from bagwise.arrays import Array, Floats, Indices, Ints, Singles
from bagwise.errors import InputError, check_whole
from bagwise.jit import kernel
from bagwise.learners.backprop.networks import Networks
from bagwise.learners.backprop.shape import NetworkShape
from bagwise.learners.common.cost import CalibratedLearner, TableSize, Terms
from bagwise.learners.common.inputs import (
    Coding,
    check_size,
    checked_input_counts,
    code_row,
    code_rows,
    fit_scaling,
    input_names,
    input_widths,
    standard_scores,
    weighted_sum_text,
    weighted_sums,
)
from bagwise.learners.members import Members, Ragged, require, require_array
from bagwise.learners.protocol import BOTH_TASKS, Draws, Fit
from bagwise.table.schema import Schema
from bagwise.table.table import Table

_INITIAL_WEIGHT = 0.05
_SATURATION = 45.0
_MAX_RATE = 1e3  # Caps rate times row weight, to avoid overflow. WEKA restarts instead.
_NUMBERS_PER_BATCH = 110_000_000
_NUMERIC_UNITS, _NUMERIC_INITIAL_WEIGHT = 16, 0.3
_NUMERIC_RATES = (1.0, 1.0, 0.5, 0.1)  # Factors on the rate, each for a quarter of the epochs.


@dataclass(frozen=True, eq=False)
class MlpMembers(Members):
    """Each layer lists, unit after unit, a weight for every input and then the bias.

    A numeric target's output layer is float64, in the target's units.
    """

    columns: Ints
    scaling: Ragged
    hidden: Ragged
    output: Ragged

    def proba(self, table: Table) -> Floats:
        proba = np.empty((len(self.columns), table.n_rows, table.schema.n_outputs))
        layers = (*self.scaling, *self.hidden, *self.output)
        widths = input_widths(table.schema)
        _predict(table.values, widths, self.columns, *layers, table.schema.is_regression, proba)
        return proba

    def check(self, schema: Schema) -> None:
        n_inputs = checked_input_counts(self.columns, self.scaling, schema)
        last = np.float64 if schema.is_regression else np.float32
        for name, layer, kind in ("hidden", self.hidden, np.float32), ("output", self.output, last):
            require_array(name, layer.values, kind, (None,))
            require(np.isfinite(layer.values).all(), f"{name!r} holds a value that is not finite")
        n_hidden, left_over = np.divmod(np.diff(self.hidden.starts), n_inputs + 1)
        fits = np.array_equal(np.diff(self.output.starts), (n_hidden + 1) * schema.n_outputs)
        require(fits and not left_over.any(), "the layers do not fit the columns and classes")

    def describe(self, member: int, schema: Schema) -> str:
        inputs = input_names(schema, self.columns[member])
        hidden = self.hidden.part(member).reshape(-1, len(inputs) + 1)
        output = self.output.part(member).reshape(schema.n_outputs, -1)
        units = [f"unit {number + 1}" for number in range(len(hidden))]
        scaled = "standardised" if schema.is_regression else "scaled to [-1, 1]"
        text = [f"Each unit is the sigmoid of a weighted sum. Inputs are {scaled}."]
        for unit, weights in zip(units, hidden, strict=True):
            text += [f"{unit}:", weighted_sum_text(weights, inputs)]
        outputs = [f"{schema.target} = {label}" for label in schema.classes] or [schema.target]
        for name, weights in zip(outputs, output, strict=True):
            text += [f"{name}:", weighted_sum_text(weights, units)]
        return "\n".join(text)


@dataclass(frozen=True, kw_only=True)
class MlpLearner(CalibratedLearner):
    """If `hidden_units` is None, it is half the sum of the inputs and classes, or else 16."""

    members_type = MlpMembers
    tasks = BOTH_TASKS

    hidden_units: int | None = None
    epochs: int = 500
    learning_rate: float = 0.3
    momentum: float = 0.2

    def __post_init__(self) -> None:
        if self.hidden_units is not None:
            check_whole("hidden_units", self.hidden_units)
        check_whole("epochs", self.epochs)
        rate, momentum = self.learning_rate, self.momentum
        if not isinstance(rate, Real) or not 0 < float(rate) <= 1:
            raise InputError(f"learning_rate must be above 0 and at most 1, not {rate!r}.")
        if not isinstance(momentum, Real) or not 0 <= float(momentum) < 1:
            raise InputError(f"momentum must be at least 0 and below 1, not {momentum!r}.")

    def prepare(self, table: Table) -> Fit:
        widths = input_widths(table.schema)

        def fit(draws: Draws) -> MlpMembers:
            shapes = zip(draws.counts.sum(axis=1), widths[draws.columns].sum(axis=1), strict=True)
            alike = defaultdict(list)
            for member, (n_rows, n_inputs) in enumerate(shapes):
                alike[int(n_rows), int(n_inputs)].append(member)
            parts = [
                self._fit_alike(table, _some(draws, members), *shape)
                for shape, members in alike.items()
            ]
            return MlpMembers.concat(parts).take(np.concatenate(list(alike.values())).argsort())

        return fit

    def cost_terms(self, size: TableSize, schema: Schema) -> tuple[Terms, Terms]:
        shape = self._shape(schema, int(input_widths(schema).sum()))
        training = 1e9 * self.epochs * size.rows * shape.step_seconds
        fit = [(15e4, 1), (28, size.rows * shape.n_inputs), (0.94, training)]
        units = shape.n_hidden + size.classes
        return fit, [(2.4, shape.n_inputs), (7.9, units), (0.051, shape.n_weights)]

    def scaled_down(self, schema: Schema) -> Self:
        is_narrow = self._shape(schema, int(input_widths(schema).sum())).is_narrow
        return type(self)(hidden_units=1 if is_narrow else 64, epochs=1)

    def batch_size(self, table: Table) -> int:
        shape = self._shape(table.schema, int(input_widths(table.schema).sum()))
        return max(1, min(shape.group_size, _NUMBERS_PER_BATCH // shape.n_numbers(table.n_rows)))

    def _shape(self, schema: Schema, n_inputs: int) -> NetworkShape:
        usual = _NUMERIC_UNITS if schema.is_regression else (n_inputs + schema.n_classes) // 2
        return NetworkShape(
            n_inputs, int(self.hidden_units or usual), schema.n_outputs, float(self.momentum)
        )

    def _fit_alike(self, table: Table, draws: Draws, n_rows: int, n_inputs: int) -> MlpMembers:
        """Fit members that have equal numbers of rows and of inputs."""
        shape = self._shape(table.schema, n_inputs)
        check_size("mlp", table.schema, shape.n_numbers(n_rows))
        n_members, n_hidden, n_classes = len(draws.seeds), shape.n_hidden, shape.n_classes
        networks = Networks(
            inputs=np.ones((n_members, n_rows, n_inputs + 1), dtype=np.float32),
            labels=np.empty((n_members, n_rows), dtype=table.y.dtype),
            rates=np.full((n_members, n_rows), self.learning_rate, dtype=np.float32),
            hidden=np.empty((n_members, n_hidden, n_inputs + 1), dtype=np.float32),
            output=np.empty((n_members, n_classes, n_hidden + 1), dtype=np.float32),
        )
        scalings = [self._set_up(networks, member, table, draws) for member in range(n_members)]
        if networks.is_linear:
            networks = _train_on_numbers(shape, networks, self.epochs)
        else:
            shape.train(networks, self.epochs)
        for member, columns in enumerate(draws.columns):
            # A constant column is unscaled and untrained. Its random weights would sway new rows.
            widths = input_widths(table.schema)[columns]
            is_numeric = np.repeat(table.schema.arities[columns] == 0, widths)
            is_constant = ~networks.inputs[member, :, :-1].any(axis=0)
            networks.hidden[member, :, np.flatnonzero(is_numeric & is_constant)] = 0
        hidden, output = (
            Ragged.of([weights.ravel() for weights in layer])
            for layer in (networks.hidden, networks.output)
        )
        return MlpMembers(draws.columns, Ragged.of(scalings), hidden, output)

    def _set_up(self, networks: Networks, member: int, table: Table, draws: Draws) -> Floats:
        """Fill in one member's shuffled rows and first weights, and return its scaling."""
        rng = np.random.default_rng(draws.seeds[member])
        rows, columns = draws.rows(member), draws.columns[member]
        widths = input_widths(table.schema)
        scaling = fit_scaling(table.values, rows, columns, widths)
        coding = Coding(columns, widths, np.full(len(columns), np.nan), scaling)
        if networks.is_linear:
            _standardise(coding, table.values, rows)
        order = rng.permutation(len(rows))
        networks.inputs[member, order.argsort(), :-1] = code_rows(table.values, rows, coding)
        networks.labels[member] = table.y[rows[order]]
        if table.weights is not None:
            rates = self.learning_rate * table.weights[rows[order]]
            networks.rates[member] = np.minimum(rates, _MAX_RATE)
        largest = _NUMERIC_INITIAL_WEIGHT if networks.is_linear else _INITIAL_WEIGHT
        for layer in (networks.hidden, networks.output):
            layer[member] = rng.uniform(-largest, largest, layer.shape[1:])
        return scaling


def _standardise(coding: Coding, values: Floats, rows: Indices) -> None:
    """Change the scaling to standard scores. An indicator is only centred."""
    columns = np.repeat(coding.columns, coding.widths[coding.columns])
    inputs, known = code_rows(values, rows, coding), ~np.isnan(values[columns[:, None], rows].T)
    counts = np.maximum(known.sum(axis=0), 1)
    means = inputs.sum(axis=0) / counts
    deviations = np.sqrt(((inputs - means) ** 2 * known).sum(axis=0) / counts)
    centres, radii = coding.scaling.T
    centres += radii * means
    radii *= np.where((coding.widths[columns] > 1) | (radii * deviations == 0), 2, deviations)


def _train_on_numbers(shape: NetworkShape, networks: Networks, epochs: int) -> Networks:
    """Train on standard scores, and return the networks with outputs in the target's units."""
    means, deviations, scores = map(
        np.array, zip(*map(standard_scores, networks.labels, networks.rates), strict=True)
    )
    # A linear output diverges once the rate times the squared length of its inputs passes 2.
    squares = np.einsum("mri,mri->m", networks.inputs, networks.inputs) / scores.shape[1]
    rates = np.minimum(networks.rates, 1) / (1 + (shape.n_hidden + squares[:, None]) / 4)
    for factor, stage in zip(_NUMERIC_RATES, np.array_split(range(epochs), 4), strict=True):
        shape.train(networks._replace(labels=scores, rates=factor * rates), len(stage))
    output = networks.output * deviations[:, None, None]
    output[:, 0, -1] += means
    return networks._replace(output=output)


def _some(draws: Draws, members: list[int]) -> Draws:
    return Draws(draws.counts[members], draws.columns[members], draws.seeds[members])


@kernel
def _predict(
    values: Floats,
    widths: Ints,
    columns: Ints,
    scalings: Floats,
    scaling_starts: Indices,
    hidden: Singles,
    hidden_starts: Indices,
    output: Array,
    output_starts: Indices,
    is_linear: bool,
    proba: Floats,
) -> None:
    no_fills = np.full(columns.shape[1], np.nan)
    for member in range(len(proba)):
        scaling = scalings[scaling_starts[member] : scaling_starts[member + 1]]
        coding = Coding(columns[member], widths, no_fills, scaling)
        first_layer = hidden[hidden_starts[member] : hidden_starts[member + 1]]
        second_layer = output[output_starts[member] :]
        inputs, units = np.empty(len(scaling)), np.empty(len(first_layer) // (len(scaling) + 1))
        for row in range(proba.shape[1]):
            code_row(values, row, coding, inputs)
            _activate(first_layer, inputs, units)
            if is_linear:
                weighted_sums(second_layer, units, proba[member, row])
                continue
            total = _activate(second_layer, units, proba[member, row])
            for k in range(proba.shape[2]):
                proba[member, row, k] /= total


@kernel(inline=True)
def _activate(weights: Singles, inputs: Floats, units: Floats) -> float:
    """Return the activations' sum, which stays above 0 because they saturate just short of it."""
    weighted_sums(weights, inputs, units)
    total = 0.0
    for unit in range(len(units)):
        units[unit] = 1 / (1 + math.exp(min(-units[unit], _SATURATION)))
        total += units[unit]
    return total
