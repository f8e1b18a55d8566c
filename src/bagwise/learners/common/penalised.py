"""Fitting a linear model with a ridge penalty, for classes or for a number.

The penalty applies to the weights of standardised numbers and of 0/1 indicators. Blanks become the
member's mean or mode.
"""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from bagwise.arrays import Bools, Floats, Indices, Ints
from bagwise.learners.common.inputs import (
    check_size,
    fit_fills,
    fit_scaling,
    input_widths,
    standard_scores,
)
from bagwise.learners.protocol import Cost, Fit, Learner
from bagwise.learners.solvers.softmax import SparseRows, fit_softmax
from bagwise.table.schema import Schema
from bagwise.table.table import Table

_COPIES_IN_THE_SOLVER = 32


@dataclass(frozen=True, kw_only=True)
class PenalisedLearner(Learner):
    @property
    @abstractmethod
    def penalty(self) -> float: ...

    def prepare(self, table: Table) -> Fit:
        return lambda draws: self.members_type.stacked(
            (columns, *self._fit_member(table, weights, columns))
            for weights, columns in zip(draws.weights(table), draws.columns, strict=True)
        )

    def cost(self, schema: Schema, n_rows: int) -> Cost:
        n_inputs = int(input_widths(schema).sum())
        planes = 1 if schema.n_classes <= 2 else schema.n_classes
        a_row = 3e-8 + 1e-8 * planes + schema.n_columns * (2e-9 + 5e-10 * planes)
        a_step = 3e-5 + n_rows * a_row + 1e-7 * n_inputs * planes
        return Cost(
            fit=3e-4 + (40 if planes == 1 else 100) * a_step,
            predict=5e-8 + 4e-9 * n_inputs + planes * (1e-8 + 1.5e-10 * n_inputs),
        )

    def _fit_member(
        self, table: Table, weights: Floats, columns: Ints
    ) -> tuple[Floats, Floats, Bools, Floats]:
        schema, rows = table.schema, weights.nonzero()[0]
        widths, numeric = input_widths(schema)[columns], schema.arities[columns] == 0
        firsts, n_inputs = widths.cumsum() - widths, int(widths.sum())
        seen = np.bincount(table.strata[rows], minlength=schema.n_classes) > 0
        check_size(
            "logistic" if schema.classes else "linear",
            schema,
            _COPIES_IN_THE_SOLVER * n_inputs * int(seen.sum()),
        )
        fills = fit_fills(table.values, rows, weights, columns, schema.arities)
        values = table.values[columns[:, None], rows]
        values = np.where(np.isnan(values), fills[:, None], values)
        # A repeated row is one row of more weight, so that the search takes the same steps.
        y, is_new = table.y[rows], np.ones(len(rows), dtype=np.bool_)
        is_new[1:] = (values[:, 1:] != values[:, :-1]).any(axis=0) | (y[1:] != y[:-1])
        counts, values = np.add.reduceat(weights[rows], is_new.nonzero()[0]), values[:, is_new]

        scaling = np.tile([0.0, 1.0], (n_inputs, 1))
        ranges = fit_scaling(table.values, rows, columns[numeric], input_widths(schema))
        is_zero = values == 0
        scaling[firsts[numeric]], values[numeric] = _standardise(values[numeric], counts, ranges)
        if seen.sum() == 1 and schema.classes:
            return fills, scaling, seen, np.empty(0)
        # Columns that are mostly 0 stay sparse for the solver, and the intercepts make up for it.
        is_sparse = numeric & (np.average(is_zero, axis=1, weights=counts) > 0.5)
        shifts = is_sparse * values[np.arange(len(values)), is_zero.argmax(axis=1)]
        classes = (seen.cumsum() - 1).astype(np.int32)[table.strata[rows[is_new]]]
        sparse = SparseRows(*_non_zeros(values - shifts[:, None], firsts, widths), classes, counts)
        if schema.is_regression:
            mean, deviation, scores = standard_scores(y[is_new], counts)
            sparse = sparse._replace(targets=scores)
        planes = fit_softmax(sparse, n_inputs, self.penalty).T
        planes[:, -1] -= (planes[:, firsts] * shifts).sum(axis=1)
        if schema.is_regression:
            planes *= deviation
            planes[:, -1] += mean
        return fills, scaling, seen, (planes[1:] - planes[0] if len(planes) > 1 else planes).ravel()


def _standardise(values: Floats, weights: Floats, ranges: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and deviation, and its standard scores. `ranges` keep squares finite."""
    centre, radius = ranges[:, :1], ranges[:, 1:]
    scaled, shares = (values - centre) / radius, weights / weights.sum()
    mean = (scaled * shares).sum(axis=1, keepdims=True)
    deviation = np.sqrt(((scaled - mean) ** 2 * shares).sum(axis=1, keepdims=True))
    deviation[deviation * radius == 0] = 1
    return np.hstack([centre + radius * mean, radius * deviation]), (scaled - mean) / deviation


def _non_zeros(values: Floats, firsts: Indices, widths: Ints) -> tuple[Indices, Ints, Floats]:
    """The starts, inputs and values of `SparseRows`. A column of several inputs is nominal."""
    is_indicator = widths > 1
    inputs = (firsts + is_indicator * values.T).astype(np.int32)
    values = np.where(is_indicator, 1.0, values.T)
    kept = values != 0
    return np.append(0, kept.sum(axis=1).cumsum()), inputs[kept], values[kept]
