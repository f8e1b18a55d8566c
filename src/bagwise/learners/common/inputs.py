"""Columns as the numbers that a network or a linear model takes.

A numeric column is one *input*, and so is a nominal one of up to two categories, by its code. A
nominal column with more has an indicator for each. A member's *scaling* is a centre and a radius
per input, which map the range of its own rows to [-1, 1].
"""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import ClassVar, NamedTuple

import numpy as np

from bagwise.arrays import Bools, Floats, Indices, Ints
from bagwise.errors import InputError
from bagwise.jit import kernel
from bagwise.learners.members import Members, Ragged, require, require_array, require_below
from bagwise.table.limits import MAX_VALUES
from bagwise.table.schema import Label, Schema

_FARTHEST = 1e100  # New rows may lie outside the range, but their weighted sums must stay finite.


class Coding(NamedTuple):
    """How one member turns a row into inputs."""

    columns: Ints
    widths: Ints  # The number of inputs of each column of the *table*.
    fills: Floats  # The imputed value of each drawn column. NaN makes its inputs 0.
    scaling: Floats  # (inputs, 2)


@dataclass(frozen=True, eq=False)
class LinearMembers(Members):
    """Each of a member's planes is a weight for every input, and then an intercept."""

    legend: ClassVar[str] = "Numbers are counted in standard deviations from their mean."

    columns: Ints
    fills: Floats  # (members, drawn columns)
    scaling: Ragged
    seen: Bools  # (members, classes)
    planes: Ragged

    @abstractmethod
    def n_planes(self, n_seen: Indices) -> Indices:
        """For each member, from the number of classes that it saw."""

    @abstractmethod
    def plane_titles(self, labels: list[Label]) -> list[str]:
        """From the classes that a member saw, or from the name of a numeric target."""

    def describe(self, member: int, schema: Schema) -> str:
        labels = list(compress(schema.classes, self.seen[member])) or [schema.target]
        if not (titles := self.plane_titles(labels)):
            return f"always {labels[0]}"
        names, text = input_names(schema, self.columns[member]), [self.legend]
        planes = self.planes.part(member).reshape(len(titles), -1)
        for title, plane in zip(titles, planes, strict=True):
            text += [f"{title}:", weighted_sum_text(plane, names)]
        return "\n".join(text)

    def check(self, schema: Schema) -> None:
        n_inputs = checked_input_counts(self.columns, self.scaling, schema)
        require_array("fills", self.fills, np.float64, self.columns.shape)
        require(np.isfinite(self.fills).all(), "'fills' holds a value that is not finite")
        require_array("seen", self.seen, np.bool_, (None, schema.n_outputs))
        n_seen = np.count_nonzero(self.seen, axis=1)
        require(self.seen.view(np.uint8).max() == 1 and n_seen.all(), "'seen' is impossible")
        require_array("planes", self.planes.values, np.float64, (None,))
        expected = self.n_planes(n_seen) * (n_inputs + 1)
        require(np.array_equal(np.diff(self.planes.starts), expected), "'planes' does not fit")
        require((abs(self.planes.values) < _FARTHEST).all(), "'planes' holds an impossible value")

    def codings(self, schema: Schema) -> Iterator[Coding]:
        widths = input_widths(schema)
        for member, columns in enumerate(self.columns):
            yield Coding(columns, widths, self.fills[member], self.scaling.part(member))


def standard_scores(y: Floats, weights: Floats | None) -> tuple[float, float, Floats]:
    """A numeric target's mean, deviation and standard scores, which are 0 if it is constant."""
    offsets = y - y[0]
    mean = float(np.average(offsets, weights=weights))
    deviation = float(np.sqrt(np.average((offsets - mean) ** 2, weights=weights)))
    return y[0] + mean, deviation, (offsets - mean) / (deviation or 1)


def input_widths(schema: Schema) -> Ints:
    return np.where(schema.arities > 2, schema.arities, np.int32(1))


def input_names(schema: Schema, columns: Ints) -> list[str]:
    names = []
    for column in (schema.columns[index] for index in columns):
        categories = column.categories or ()
        shown = categories[1:] if len(categories) == 2 else categories
        names += [f"{column.name} = {category}" for category in shown] or [column.name]
    return names


def weighted_sum_text(weights: np.ndarray, names: list[str]) -> str:
    """One indented line a weight. The last weight is the bias."""
    pairs = zip(weights, [*names, "(bias)"], strict=True)
    style = "+10.4f" if np.abs(weights).max() > 1e-3 or not weights.any() else "+10.3e"
    return "\n".join(f"  {weight:{style}}  {name}" for weight, name in pairs)


def check_size(learner: str, schema: Schema, n_numbers: int) -> None:
    """Refuse a member whose coded rows or weights would not fit in memory."""
    if n_numbers > MAX_VALUES:
        widest = schema.columns[schema.arities.argmax()]
        hint = f", such as {widest.name!r}" if schema.arities.max() > 100 else ""
        raise InputError(
            f"One {learner} would hold {n_numbers:,} numbers, past the limit of {MAX_VALUES:,}. "
            "Use a sample of the rows, fewer classes, or leave out columns of many "
            f"categories{hint}."
        )


def checked_input_counts(columns: Ints, scaling: Ragged, schema: Schema) -> Indices:
    """Check untrusted columns and scalings, and return each member's number of inputs."""
    require_array("columns", columns, np.int32, (None, None))
    require_below("columns", columns, schema.n_columns)
    require_array("scaling", scaling.values, np.float64, (None, 2))
    counts = input_widths(schema)[columns].sum(axis=1, dtype=np.intp)
    require(np.array_equal(np.diff(scaling.starts), counts), "'scaling' does not fit the columns")
    usable = np.isfinite(scaling.values).all() and (scaling.values[:, 1] > 0).all()
    require(usable, "'scaling' holds an impossible range")
    return counts


@kernel
def fit_scaling(values: Floats, rows: Indices, columns: Ints, widths: Ints) -> Floats:
    """An input that is constant on these rows is only centred."""
    n_inputs = 0
    for column in columns:
        n_inputs += widths[column]
    scaling, first = np.zeros((n_inputs, 2)), 0
    for column in columns:
        x, own = values[column], scaling[first : first + widths[column]]
        first += len(own)
        low, high = np.inf, -np.inf
        for row in rows:
            low, high = x[row] if x[row] < low else low, x[row] if x[row] > high else high
            if len(own) > 1 and not np.isnan(x[row]):
                own[int(x[row]), 0] = 1
        if len(own) > 1:
            for j in range(len(own)):
                varies = own[j, 0] == 1 and low < high
                own[j, 0], own[j, 1] = (0.5, 0.5) if varies else (own[j, 0], 1.0)
        else:
            # Halved first, or the widest ranges would overflow.
            own[0, 0] = low / 2 + high / 2 if low <= high else 0.0
            own[0, 1] = high / 2 - low / 2 if high / 2 > low / 2 else 1.0
    return scaling


@kernel(borrow=True)
def code_row(values: Floats, row: int, coding: Coding, inputs: Floats) -> None:
    columns, widths, fills, scaling = coding
    first = 0
    for index in range(len(columns)):
        value, width = values[columns[index], row], widths[columns[index]]
        value = fills[index] if np.isnan(value) else value
        for category in range(width):
            j = first + category
            plain = value if width == 1 else 1.0 * (value == category)
            scaled = max(-_FARTHEST, min((plain - scaling[j, 0]) / scaling[j, 1], _FARTHEST))
            inputs[j] = 0.0 if np.isnan(value) else scaled
        first += width


@kernel
def code_rows(values: Floats, rows: Indices, coding: Coding) -> Floats:
    """The (rows, inputs) matrix."""
    inputs = np.empty((len(rows), len(coding.scaling)))
    for index, row in enumerate(rows):
        code_row(values, row, coding, inputs[index])
    return inputs


@kernel(reorder=True, borrow=True)
def weighted_sums(weights: np.ndarray, inputs: Floats, sums: Floats) -> None:
    """`weights` holds, for each sum in turn, one weight an input and then the bias."""
    for unit in range(len(sums)):
        own, total = weights[unit * (len(inputs) + 1) :], 0.0
        for j in range(len(inputs)):
            total += own[j] * inputs[j]
        sums[unit] = total + own[len(inputs)]


@kernel
def fit_fills(
    values: Floats, rows: Indices, weights: Floats, columns: Ints, arities: Ints
) -> Floats:
    """Each column's weighted mean or first mode over `rows`, or 0 if it is blank in all of them."""
    fills = np.zeros(len(columns))
    for index, column in enumerate(columns):
        x, total = values[column], 0.0
        if arities[column]:
            by_category = np.zeros(arities[column])
            for row in rows:
                if not np.isnan(x[row]):
                    by_category[int(x[row])] += weights[row]
            for category, weight in enumerate(by_category):
                if weight > total:
                    fills[index], total = category, weight
        else:
            # A running mean of the halves cannot overflow, and is exact on a constant column.
            half = 0.0
            for row in rows:
                if not np.isnan(x[row]):
                    total += weights[row]
                    half += (x[row] / 2 - half) * (weights[row] / total)
            fills[index] = 2 * half
    return fills
