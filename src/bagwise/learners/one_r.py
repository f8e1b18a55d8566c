"""OneR: the one column whose values best predict the class by themselves (Holte 1993).

A rule gives a class for each category, or for each interval of a numeric column, and a last one
for a missing value. A value equal to a cut belongs to the interval above it.
"""

from dataclasses import dataclass

import numpy as np

from bagwise.arrays import Floats, Indices, Ints
from bagwise.errors import check_whole
from bagwise.jit import kernel
from bagwise.jit.casts import intp, uint32
from bagwise.learners.common.conditions import bin_conditions
from bagwise.learners.common.cost import CalibratedLearner, TableSize, Terms
from bagwise.learners.common.value_order import cuts_below, known_rows, midpoint, value_order
from bagwise.learners.members import Members, Ragged, require, require_array, require_below
from bagwise.learners.protocol import Draws, Fit
from bagwise.table.schema import Schema
from bagwise.table.table import Table


@dataclass(frozen=True, eq=False)
class OneRMembers(Members):
    columns: Ints  # one a member
    cuts: Ragged
    classes: Ragged

    def proba(self, table: Table) -> Floats:
        proba = np.zeros((len(self.columns), table.n_rows, table.schema.n_classes))
        _predict(table.values, table.schema.arities, self.columns, *self.cuts, *self.classes, proba)
        return proba

    def check(self, schema: Schema) -> None:
        require_array("columns", self.columns, np.int32, (None,))
        require_below("columns", self.columns, schema.n_columns)
        require_array("cuts", self.cuts.values, np.float64, (None,))
        require(np.isfinite(self.cuts.values).all(), "a cut is not finite")
        require_array("classes", self.classes.values, np.int32, (None,))
        require_below("classes", self.classes.values, schema.n_classes)
        arities = schema.arities[self.columns]
        n_bins = np.where(arities, arities, np.diff(self.cuts.starts) + 1)
        require((np.diff(self.classes.starts) == n_bins + 1).all(), "a rule lacks some classes")

    def describe(self, member: int, schema: Schema) -> str:
        column = schema.columns[self.columns[member]]
        conditions = bin_conditions(column, self.cuts.part(member).tolist(), ties_up=True)
        rule = zip(conditions, self.classes.part(member), strict=True)
        return "\n".join(f"{condition}: {schema.classes[k]}" for condition, k in rule)


@dataclass(frozen=True, kw_only=True)
class OneRLearner(CalibratedLearner):
    """An interval grows until its majority class has `min_bucket_size` rows."""

    members_type = OneRMembers
    min_bucket_size: int = 6

    def __post_init__(self) -> None:
        check_whole("min_bucket_size", self.min_bucket_size)

    def prepare(self, table: Table) -> Fit:
        schema, order = table.schema, value_order(table)
        data = table.values, order, table.y, schema.arities, schema.n_classes

        def fit(draws: Draws) -> OneRMembers:
            columns, cuts, cut_starts, classes, class_starts = _fit(
                *data, draws.weights(table), draws.columns, float(self.min_bucket_size)
            )
            return OneRMembers(columns, Ragged(cuts, cut_starts), Ragged(classes, class_starts))

        return fit

    def cost_terms(self, size: TableSize, schema: Schema) -> tuple[Terms, Terms]:
        n, c = size.rows, size.classes
        fit = [
            (25e3, 1),
            (1.5, n * size.columns),
            (6.4, n * size.numeric),
            (0.76, size.categories * c),
        ]
        return fit, [(10, 1), (0.11, c)]


@kernel
def _fit(
    values: Floats,
    order: Ints,
    y: Ints,
    arities: Ints,
    n_classes: int,
    weights: Floats,
    columns: Ints,
    min_bucket_size: float,
) -> tuple[Ints, Floats, Indices, Ints, Indices]:
    n_members, most_bins = len(weights), 1
    for arity in arities:
        most_bins = max(most_bins, arity)
    capacity = max(most_bins, len(y)) + 1
    cuts, classes = np.empty(n_members * capacity), np.empty(n_members * capacity, dtype=np.int32)
    cut_starts, class_starts = np.zeros(n_members + 1, np.intp), np.zeros(n_members + 1, np.intp)
    chosen = np.empty(n_members, dtype=np.int32)
    new_cuts, new_classes = np.empty(capacity), np.empty(capacity, dtype=np.int32)
    present, known = np.empty(len(y), dtype=np.int32), np.empty(len(y), dtype=np.int32)
    totals = np.zeros((most_bins + 1, n_classes))
    for member in range(n_members):
        weight, n_present, best = weights[member], 0, -1.0
        for row in range(len(y)):
            present[n_present] = row
            n_present += weight[row] > 0
        for column in columns[member]:
            x, n_bins, n_cuts = values[column], intp(arities[column]), 0
            if n_bins:
                correct = _majorities(
                    x, y, weight, present[:n_present], totals, n_bins, new_classes
                )
            else:
                n_known = known_rows(x, order[column], weight, known)
                correct, n_cuts = _buckets(
                    x, y, weight, known[:n_known], min_bucket_size, totals, new_cuts, new_classes
                )
                n_bins = n_cuts + 1
                missing = present[: n_present if n_known < n_present else 0]
                correct += _majorities(x, y, weight, missing, totals, intp(0), new_classes[n_bins:])
                if n_known == 0:  # WEKA skips a blank column, and fails if there is no other.
                    correct, new_classes[0] = 0.0, new_classes[1]
            if correct > best:
                best, chosen[member] = correct, column
                cut_starts[member + 1] = cut_starts[member] + n_cuts
                class_starts[member + 1] = class_starts[member] + n_bins + 1
                for index in range(n_cuts):
                    cuts[cut_starts[member] + index] = new_cuts[index]
                for index in range(n_bins + 1):
                    classes[class_starts[member] + index] = new_classes[index]
    cuts, classes = cuts[: cut_starts[-1]].copy(), classes[: class_starts[-1]].copy()
    return chosen, cuts, cut_starts, classes, class_starts


@kernel(borrow=True)
def _majorities(
    x: Floats, y: Ints, weight: Floats, rows: Ints, totals: Floats, arity: int, classes: Ints
) -> float:
    """Find the class of each category and of missing values, and return the weight they get right.

    As in WEKA, a value that no row has gets the first class, not the commonest.
    """
    for row in rows:
        value = x[uint32(row)]
        if arity or np.isnan(value):
            code = arity if np.isnan(value) else int(value)
            totals[uint32(code), uint32(y[uint32(row)])] += weight[uint32(row)]
    correct = 0.0
    for code in range(arity + 1):
        most, classes[code] = 0.0, 0
        for k in range(totals.shape[1]):
            if totals[code, k] > most:
                most, classes[code] = totals[code, k], k
            totals[code, k] = 0.0
        correct += most
    return correct


@kernel(borrow=True)
def _buckets(
    x: Floats,
    y: Ints,
    weight: Floats,
    rows: Ints,
    min_bucket_size: float,
    totals: Floats,
    cuts: Floats,
    classes: Ints,
) -> tuple[float, int]:
    """Cut sorted rows into intervals. Return the weight predicted correctly and the cuts made."""
    bucket, group = totals[0], totals[1]
    correct, n_cuts, majority, start = 0.0, intp(0), intp(0), 0
    while start < len(rows):
        stop = start + 1
        while stop < len(rows) and x[rows[stop]] == x[rows[start]]:
            stop += 1
        if bucket[majority] >= min_bucket_size:
            leader = _add_rows(group, intp(0), y, weight, rows[start:stop])
            for row in rows[start:stop]:
                group[y[row]] = 0.0
            if leader != majority:
                correct += bucket[majority]
                n_cuts = _close_interval(classes, n_cuts, majority) + 1
                cuts[n_cuts - 1] = -midpoint(-x[rows[start]], -x[rows[start - 1]])
                for k in range(len(bucket)):
                    bucket[k] = 0.0
        majority = _add_rows(bucket, majority, y, weight, rows[start:stop])
        start = stop
    correct += bucket[majority]
    for k in range(len(bucket)):
        bucket[k] = 0.0
    return correct, _close_interval(classes, n_cuts, majority)


@kernel(inline=True, borrow=True)
def _add_rows(totals: Floats, majority: int, y: Ints, weight: Floats, rows: Ints) -> int:
    """Add rows to the class totals and return the new majority; a tie goes to the first class."""
    most = totals[uint32(majority)]
    for row in rows:
        k = y[uint32(row)]
        total = totals[uint32(k)] + weight[uint32(row)]
        totals[uint32(k)] = total
        majority = k if (total > most) | ((total == most) & (k < majority)) else majority
        most = max(most, total)
    return majority


@kernel(inline=True, borrow=True)
def _close_interval(classes: Ints, interval: int, majority: int) -> int:
    """Give an interval its class, or join it to the last if they agree. Return its number."""
    if interval > 0 and classes[interval - 1] == majority:
        return interval - 1
    classes[interval] = majority
    return interval


@kernel
def _predict(
    values: Floats,
    arities: Ints,
    columns: Ints,
    cuts: Floats,
    cut_starts: Indices,
    classes: Ints,
    class_starts: Indices,
    proba: Floats,
) -> None:
    for member, column in enumerate(columns):
        own_cuts = cuts[cut_starts[member] : cut_starts[member + 1]]
        rule = classes[class_starts[member] : class_starts[member + 1]]
        for row, value in enumerate(values[column]):
            if np.isnan(value):
                index = len(rule) - 1
            elif arities[column]:
                index = int(value)
            else:
                index = cuts_below(own_cuts, np.nextafter(value, np.inf))
            proba[member, row, rule[index]] = 1.0
