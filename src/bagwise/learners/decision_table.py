"""A decision table: the class counts of the rows that agree on a few columns (Kohavi 1995)."""

from dataclasses import dataclass

import numpy as np

from bagwise.arrays import Floats, Indices, Ints
from bagwise.errors import check_whole
from bagwise.jit import kernel
from bagwise.learners.common.conditions import bin_conditions, prediction_text
from bagwise.learners.common.cost import CalibratedLearner, TableSize, Terms
from bagwise.learners.common.discretize import bits_table, column_cuts
from bagwise.learners.common.value_order import cuts_below, known_rows, value_order
from bagwise.learners.members import Members, Ragged, require, require_array, require_below
from bagwise.learners.protocol import Draws, Fit
from bagwise.learners.solvers.column_search import Sample, best_columns, tabulate
from bagwise.table.schema import Schema
from bagwise.table.table import Table


@dataclass(frozen=True, eq=False)
class DecisionTableMembers(Members):
    """A value's code is its category or its interval, and the next code up means missing."""

    columns: Ragged
    n_cuts: Ragged  # of each column
    cuts: Ragged  # of all columns, end to end
    keys: Ragged  # the codes of all groups, end to end in ascending order
    distributions: Ragged  # (groups + 1, classes); the last is for rows that match no group

    def proba(self, table: Table) -> Floats:
        proba = np.empty((len(self), table.n_rows, table.schema.n_classes))
        for member, out in enumerate(proba):
            _look_up(table.values, table.schema.arities, out, *self._parts(member))
        return proba

    def check(self, schema: Schema) -> None:
        for name in ("columns", "n_cuts", "keys"):
            require_array(name, getattr(self, name).values, np.int32, (None,))
        require_array("cuts", self.cuts.values, np.float64, (None,))
        require(np.isfinite(self.cuts.values).all(), "a cut is not finite")
        require_below("columns", self.columns.values, schema.n_columns)
        shares = self.distributions.values
        require_array("distributions", shares, np.float64, (None, schema.n_classes))
        require(
            (shares >= 0).all() and np.allclose(shares.sum(axis=1), 1), "a distribution is invalid"
        )
        for columns, n_cuts, cuts, keys, distributions in map(self._parts, range(len(self))):
            fitting = len(n_cuts) == len(columns) and n_cuts.sum() == len(cuts)
            require(fitting and (n_cuts >= 0).all(), "the cuts do not fit the columns")
            n_groups = len(distributions) - 1
            require(n_groups > 0 and len(keys) == n_groups * len(columns), "a group lacks its key")
            arities = schema.arities[columns]
            n_bins = np.where(arities, arities, n_cuts + 1)
            require_below("keys", keys.reshape(n_groups, len(columns)), n_bins + 1)

    def describe(self, member: int, schema: Schema) -> str:
        columns, n_cuts, cuts, keys, distributions = self._parts(member)
        texts = [
            bin_conditions(schema.columns[column], cuts[stop - size : stop].tolist())
            for column, size, stop in zip(columns, n_cuts, n_cuts.cumsum(), strict=True)
        ]
        groups = keys.reshape(len(distributions) - 1, len(columns))
        tests = [" and ".join(map(list.__getitem__, texts, key)) or "always" for key in groups]
        lines = zip([*tests, "otherwise"] if texts else tests, distributions, strict=False)
        return "\n".join(f"{test}: {prediction_text(shares, schema)}" for test, shares in lines)


@dataclass(frozen=True, kw_only=True)
class DecisionTableLearner(CalibratedLearner):
    """The search for columns ends after `stale_limit` steps in a row without a better table."""

    members_type = DecisionTableMembers
    stale_limit: int = 5

    def __post_init__(self) -> None:
        check_whole("stale_limit", self.stale_limit)

    def prepare(self, table: Table) -> Fit:
        schema = table.schema
        data = table.values, value_order(table), table.y, schema.arities, schema.n_classes

        def fit(draws: Draws) -> DecisionTableMembers:
            xlogx = bits_table(table, draws)
            tables = []
            for member, weight in enumerate(draws.weights(table)):
                drawn, rows = draws.columns[member], draws.training_order(member)
                sample, cuts, cut_starts = _binned(*data, drawn, rows, weight, xlogx)
                subset = np.array(best_columns(sample, self.stale_limit), dtype=np.intp)
                keys, vectors = tabulate(sample, subset)
                own_cuts = [cuts[cut_starts[each] : cut_starts[each + 1]] for each in subset]
                tables.append(
                    (
                        drawn[subset],
                        cut_starts[subset + 1] - cut_starts[subset],
                        np.concatenate([cuts[:0], *own_cuts]),
                        keys,
                        vectors / vectors.sum(axis=1, keepdims=True),
                    )
                )
            return DecisionTableMembers.stacked(tables)

        return fit

    def cost_terms(self, size: TableSize, schema: Schema) -> tuple[Terms, Terms]:
        values, c = size.rows * size.columns, size.classes
        # More rows support more columns, and so a longer search.
        fit = [(17e4, 1), (37, values), (2, values * c), (0.21, values * size.rows**0.5)]
        return fit, [(100, 1), (0.51, c)]


@kernel
def _binned(
    values: Floats,
    order: Ints,
    y: Ints,
    arities: Ints,
    n_classes: int,
    columns: Ints,
    copies: Indices,
    weight: Floats,
    xlogx: Floats,
) -> tuple[Sample, Floats, Ints]:
    """Discretise a member's rows. Also return the cuts, and where each column's cuts start."""
    rows, is_seen, n_rows = np.empty(len(y), np.uint32), np.zeros(len(y), np.bool_), 0
    own_y, own_weight, prior = np.empty(len(y), np.int32), np.empty(len(y)), np.ones(n_classes)
    for row in copies:
        if not is_seen[row]:
            rows[n_rows], own_y[n_rows], own_weight[n_rows] = row, y[row], weight[row]
            prior[y[row]] += weight[row]
            is_seen[row], n_rows = True, n_rows + 1
    codes, widths = np.empty((len(columns), n_rows), np.int32), np.empty(len(columns), np.int32)
    cuts, starts = np.empty(len(columns) * n_rows), np.zeros(len(columns) + 1, dtype=np.int32)
    known = np.empty(len(y), dtype=np.int32)
    for index, column in enumerate(columns):
        x, own_cuts = values[column], cuts[:0]
        if arities[column] == 0:
            ascending = known[: known_rows(x, order[column], weight, known)]
            own_cuts = column_cuts(x, ascending, y, weight, known[:0], n_classes, xlogx)
        for cut, value in enumerate(own_cuts):
            cuts[starts[index] + cut] = value
        starts[index + 1], highest = starts[index] + len(own_cuts), 0
        for each in range(n_rows):
            codes[index, each] = _code(x[rows[each]], arities[column], own_cuts)
            highest = max(highest, codes[index, each])
        widths[index] = highest + 1
    return Sample(codes, widths, own_y[:n_rows], own_weight[:n_rows], prior), cuts, starts


@kernel(inline=True, borrow=True)
def _code(value: float, arity: int, cuts: Floats) -> int:
    if np.isnan(value):
        return arity or len(cuts) + 1
    return int(value) if arity else cuts_below(cuts, value)


@kernel
def _look_up(
    values: Floats,
    arities: Ints,
    proba: Floats,
    columns: Ints,
    n_cuts: Ints,
    cuts: Floats,
    keys: Ints,
    distributions: Floats,
) -> None:
    n_groups, width = len(distributions) - 1, len(columns)
    key = np.empty(width, dtype=np.int32)
    for row in range(len(proba)):
        start = 0
        for index, column in enumerate(columns):
            own_cuts = cuts[start : start + n_cuts[index]]
            key[index] = _code(values[column, row], arities[column], own_cuts)
            start += n_cuts[index]
        low, high, found = 0, n_groups, n_groups
        while low < high:
            group, index = (low + high) >> 1, 0
            while index < width and keys[group * width + index] == key[index]:
                index += 1
            if index == width:
                found, low = group, high
            elif keys[group * width + index] < key[index]:
                low = group + 1
            else:
                high = group
        for k in range(proba.shape[1]):
            proba[row, k] = distributions[found, k]
