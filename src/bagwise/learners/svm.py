"""A linear support vector machine for each pair of classes, as in WEKA's SMO.

Blanks become the member's mean or mode. The probabilities are the shares of the pairs' votes, so
with two classes they are 0 or 1. A class that the member never saw loses to every one that it did.
"""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from bagwise.arrays import Bools, Floats, Indices, Ints
from bagwise.errors import check_positive
from bagwise.jit import kernel
from bagwise.learners.common.cost import CalibratedLearner, TableSize, Terms
from bagwise.learners.common.inputs import (
    Coding,
    LinearMembers,
    check_size,
    code_row,
    code_rows,
    fit_fills,
    fit_scaling,
    input_widths,
    weighted_sums,
)
from bagwise.learners.protocol import Fit
from bagwise.learners.solvers.smo import fit_plane
from bagwise.table.schema import Label, Schema
from bagwise.table.table import Table

_WIDEST_DENSE = 64  # Above this many categories, the solver gets an index, not indicators.


@dataclass(frozen=True, eq=False)
class SvmMembers(LinearMembers):
    """`planes` holds the input weights and the intercept for each pair of `seen` classes.

    The pairs run (0, 1), (0, 2), ..., (1, 2), ..., and a positive sum votes for the second class.
    """

    legend = "Each pair of classes votes by a weighted sum. Inputs are scaled to [-1, 1]."

    def proba(self, table: Table) -> Floats:
        proba = np.zeros((len(self.columns), table.n_rows, table.schema.n_classes))
        model = (self.columns, self.fills, *self.scaling, self.seen, *self.planes)
        _predict(table.values, input_widths(table.schema), *model, proba)
        return proba

    def n_planes(self, n_seen: Indices) -> Indices:
        return n_seen * (n_seen - 1) // 2

    def plane_titles(self, labels: list[Label]) -> list[str]:
        return [f"{second} if positive, else {first}" for first, second in combinations(labels, 2)]


@dataclass(frozen=True, kw_only=True)
class SvmLearner(CalibratedLearner):
    """`C` is the cost of a row inside the margin, with the inputs scaled to [0, 1]."""

    members_type = SvmMembers

    C: float = 1.0

    def __post_init__(self) -> None:
        check_positive("C", self.C)

    def prepare(self, table: Table) -> Fit:
        by_class = table.y.argsort(kind="stable")
        return lambda draws: SvmMembers.stacked(
            (columns, *self._fit_member(table, by_class[weights[by_class] > 0], weights, columns))
            for weights, columns in zip(draws.weights(table), draws.columns, strict=True)
        )

    def cost_terms(self, size: TableSize, schema: Schema) -> tuple[Terms, Terms]:
        n, c, inputs = size.rows, size.classes, int(input_widths(schema).sum())
        # Passes grow in number with the cost, and with the rows once those crowd the margin.
        pairs, work = math.comb(c, 2), n * max(1.0, self.C) ** 0.7
        crowded = work * inputs * math.sqrt(n / c) * math.log2(max(c, 2))
        fit = [(2e4, pairs), (33, work * inputs), (430, work * c)]
        fit += [(0.46, crowded), (0.038, crowded * size.columns)]
        return fit, [(25, 1), (1.3, inputs), (3.8, pairs), (0.15, pairs * inputs)]

    def member_bytes(self, schema: Schema, n_rows: int) -> float:
        return 8 * math.comb(schema.n_classes, 2) * int(input_widths(schema).sum())

    def _fit_member(
        self, table: Table, rows: Indices, weights: Floats, columns: Ints
    ) -> tuple[Floats, Floats, Bools, Floats]:
        """`rows` are the member's distinct rows, class by class."""
        schema, widths = table.schema, input_widths(table.schema)
        y = table.y[rows]
        n_pairs = math.comb(int(np.count_nonzero(np.diff(y))) + 1, 2)
        check_size("svm", schema, (len(rows) + n_pairs) * int(widths[columns].sum()))
        fills = fit_fills(table.values, rows, weights, columns, schema.arities)
        scaling = fit_scaling(table.values, rows, columns, widths)
        inputs, indicators, places = _solver_rows(
            table.values, rows, Coding(columns, widths, fills, scaling)
        )
        # A repeated row is one row with a larger bound. The optimum is the same either way, but
        # not where the search stops.
        is_new = np.ones(len(rows), dtype=np.bool_)
        is_new[1:] = (inputs[1:] != inputs[:-1]).any(axis=1) | (y[1:] != y[:-1])
        is_new[1:] |= (indicators[1:] != indicators[:-1]).any(axis=1)
        bounds = float(self.C) * np.add.reduceat(weights[rows], np.flatnonzero(is_new))
        # Halved, the inputs span 1, as WEKA's do. Where they start does not matter to the plane.
        inputs, indicators = inputs[is_new] / 2, indicators[is_new]
        sizes = np.bincount(y[is_new], minlength=schema.n_classes)
        ends = sizes.cumsum()
        classes = [slice(end - size, end) for size, end in zip(sizes, ends, strict=True) if size]
        planes = np.empty((n_pairs, len(scaling) + 1))
        for plane, (a, b) in zip(planes, combinations(classes, 2), strict=True):
            limits = np.concatenate((-bounds[a], bounds[b]))
            dense = np.concatenate((inputs[a], inputs[b]))
            sparse = np.concatenate((indicators[a], indicators[b]))
            plane[places] = fit_plane(dense, sparse, limits, len(scaling))
        planes[:, :-1] /= 2
        return fills, scaling, sizes > 0, planes.ravel()


def _solver_rows(values: Floats, rows: Indices, coding: Coding) -> tuple[Floats, Indices, Indices]:
    """The solver's inputs and indicators, and the place in a member's plane of each of its weights.

    An indicator's weight suits the scaled input too: a column's weights add up to 0, so the
    intercept does not depend on where they start.
    """
    columns, widths, fills, scaling = coding
    is_wide = widths[columns] > _WIDEST_DENSE
    if not is_wide.any():  # Fast path: the general case is a fifth slower on small tables.
        none = np.empty((len(rows), 0), dtype=np.intp)
        return code_rows(values, rows, coding), none, np.arange(len(scaling) + 1)
    is_indicator, wide = is_wide.repeat(widths[columns]), columns[is_wide]
    dense = Coding(columns[~is_wide], widths, fills[~is_wide], scaling[~is_indicator])
    codes = values[wide, rows[:, None]]
    firsts = len(dense.scaling) + widths[wide].cumsum() - widths[wide]
    indicators = firsts + np.where(np.isnan(codes), fills[is_wide], codes).astype(np.intp)
    places = np.append(is_indicator.argsort(kind="stable"), len(scaling))
    return code_rows(values, rows, dense), np.ascontiguousarray(indicators), places


@kernel
def _predict(
    values: Floats,
    widths: Ints,
    columns: Ints,
    fills: Floats,
    scalings: Floats,
    scaling_starts: Indices,
    seen: Bools,
    planes: Floats,
    plane_starts: Indices,
    proba: Floats,
) -> None:
    n_members, n_rows, n_classes = proba.shape
    classes = np.empty(n_classes, dtype=np.intp)
    for member in range(n_members):
        scaling = scalings[scaling_starts[member] : scaling_starts[member + 1]]
        coding = Coding(columns[member], widths, fills[member], scaling)
        n_seen = 0
        for k in range(n_classes):
            classes[n_seen] = k
            n_seen += seen[member, k]
        inputs, sums = np.empty(len(scaling)), np.empty(n_seen * (n_seen - 1) // 2)
        own_planes, n_absent = planes[plane_starts[member] :], n_classes - n_seen
        n_votes = len(sums) + n_seen * n_absent
        for row in range(n_rows):
            code_row(values, row, coding, inputs)
            weighted_sums(own_planes, inputs, sums)
            votes, pair = proba[member, row], 0
            for a in range(n_seen):
                for b in range(a + 1, n_seen):
                    votes[classes[b if sums[pair] > 0 else a]] += 1
                    pair += 1
                votes[classes[a]] = (votes[classes[a]] + n_absent) / n_votes if n_votes else 1.0
