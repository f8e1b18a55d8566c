"""Nearest neighbours, as in WEKA's IBk (Aha et al. 1991).

The distance is Euclidean, over numeric columns scaled to [0, 1] and nominal ones that differ by 0
or 1. A blank is as far from a value as it could be. Every row that ties with the k-th also votes,
or for a numeric target enters the mean. A bag stores the rows once; a member is its counts and its
ranges.
"""

import sys
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bagwise.arrays import Array, Floats, Indices, Ints
from bagwise.errors import check_whole, counted
from bagwise.learners.common.cost import CalibratedLearner, TableSize, Terms
from bagwise.learners.members import Members, require, require_array, require_below
from bagwise.learners.protocol import BOTH_TASKS, Draws, Fit
from bagwise.learners.solvers.neighbours import (
    MemberGroup,
    Stored,
    add_votes,
    find_ranges,
    store_rows,
)
from bagwise.table.limits import MAX_TARGET
from bagwise.table.schema import Schema
from bagwise.table.table import Table
from bagwise.tasks import stop_if_abandoned

# Released pickles name Stored by this path.
sys.modules["bagwise.learners.neighbours"] = sys.modules[Stored.__module__]

_VALUES_PER_CALL = 200_000_000
_COUNTS_PER_BATCH = 10_000_000
_MOST_PER_ROW = 100  # Neighbours per stored row. Bounds memory, even for a crafted file.


@dataclass(frozen=True, eq=False)
class KnnMembers(Members):
    shared = ("values", "y", "weights")

    columns: Ints
    counts: Ints  # (members, rows)
    ranges: Floats  # (members, drawn columns, 2)
    n_neighbors: Ints  # (members,)
    totals: Floats  # (members,): the weight of the sample, whose inverse every class starts with
    values: Floats  # (rows, columns)
    y: Array
    weights: Floats

    def proba(self, table: Table) -> Floats:
        stored, queries = self._stored(table.schema), table.values.T.copy()
        proba = np.empty((len(self.columns), table.n_rows, table.schema.n_classes or 2))
        changes = np.flatnonzero((self.columns[1:] != self.columns[:-1]).any(axis=1)) + 1
        for first, last in pairwise([0, *changes, len(proba)]):
            alike = slice(first, last)
            group = MemberGroup(
                self.columns[first], self.counts[alike], self.ranges[alike], self.n_neighbors[alike]
            )
            # Rows that repeat have many tied neighbours, so each is searched for once.
            distinct, copy_of = _distinct_rows(queries, group.columns)
            votes = np.zeros((len(distinct), last - first, proba.shape[2]))
            step = max(1, _VALUES_PER_CALL // (self.values.size + group.counts.size))
            for start in range(0, len(distinct), step):
                stop_if_abandoned()
                block = slice(start, start + step)
                add_votes(stored, group, distinct[block], votes[block])
            proba[alike] = votes[copy_of].swapaxes(0, 1)
        if table.schema.is_regression:
            return proba[:, :, 1:] / proba[:, :, :1]
        proba += 1 / self.totals[:, None, None]
        return proba / proba.sum(axis=2, keepdims=True)

    def check(self, schema: Schema) -> None:
        require_array("values", self.values, np.float64, (None, schema.n_columns))
        require(not np.isinf(self.values).any(), "'values' holds an infinite value")
        n_rows, nominal = len(self.values), schema.arities > 0
        require_below("values", np.nan_to_num(self.values[:, nominal]), schema.arities[nominal])
        require_array("y", self.y, np.float64 if schema.is_regression else np.int32, (n_rows,))
        if schema.is_regression:
            require((np.abs(self.y) <= MAX_TARGET).all(), "'y' holds an impossible number")
        else:
            require_below("y", self.y, schema.n_classes)
        require_array("weights", self.weights, np.float64, (n_rows,))
        require((self.weights >= 0).all(), "'weights' holds a negative number")
        require_array("columns", self.columns, np.int32, (None, None))
        require_below("columns", self.columns, schema.n_columns)
        require_array("counts", self.counts, np.int32, (None, n_rows))
        require((self.counts >= 0).all(), "'counts' holds a negative number")
        require_array("ranges", self.ranges, np.float64, (*self.columns.shape, 2))
        low, high = self.ranges.T
        is_range = np.isfinite(low) & np.isfinite(high) & (low <= high)
        require((is_range | ((low == np.inf) & (high == -np.inf))).all(), "a range is invalid")
        require_array("n_neighbors", self.n_neighbors, np.int32, (None,))
        require_array("totals", self.totals, np.float64, (None,))
        with np.errstate(all="ignore"):
            is_sum = np.isclose(self.counts @ self.weights, self.totals, atol=0)
            is_usable = np.isfinite(2 * self.totals + 2 * schema.n_classes / self.totals)
        require((is_sum & is_usable).all(), "'totals' does not fit the weights")
        most = np.minimum(self.counts.sum(axis=1), _MOST_PER_ROW * n_rows)
        require_below("n_neighbors", self.n_neighbors - np.int64(1), most)

    def describe(self, member: int, schema: Schema) -> str:
        neighbours = counted(int(self.n_neighbors[member]), "nearest neighbour")
        text = [f"{neighbours} among {counted(int(self.counts[member].sum()), 'row')}, by:"]
        for index, (low, high) in zip(self.columns[member], self.ranges[member], strict=True):
            scale = f", scaled from {low:.6g} to {high:.6g}" if low <= high else ""
            text.append(f"  {schema.names[index]}{scale}")
        return "\n".join(text)

    def _stored(self, schema: Schema) -> Stored:
        """The search structure, cached on the object because building it costs many queries."""
        if "stored" not in vars(self):
            vars(self)["stored"] = store_rows(self.values, self.y, self.weights, schema.arities)
        return vars(self)["stored"]


def _distinct_rows(rows: Floats, columns: Ints) -> tuple[Floats, Indices]:
    """Deduplicate rows by these columns. Return the distinct rows, and each row's index in them."""
    drawn = rows.take(columns, axis=1)
    as_bytes = drawn.view(f"V{drawn.itemsize * len(columns)}").ravel()  # Blanks compare equal.
    _, firsts, copy_of = np.unique(as_bytes, return_index=True, return_inverse=True)
    return rows[firsts], copy_of


@dataclass(frozen=True, kw_only=True)
class KnnLearner(CalibratedLearner):
    members_type = KnnMembers
    tasks = BOTH_TASKS

    n_neighbors: int = 1

    def __post_init__(self) -> None:
        check_whole("n_neighbors", self.n_neighbors)

    def prepare(self, table: Table) -> Fit:
        weights = np.ones(table.n_rows) if table.weights is None else table.weights.copy()
        shared = table.values.T.copy(), table.y.copy(), weights
        wanted = min(int(self.n_neighbors), _MOST_PER_ROW * table.n_rows)

        def fit(draws: Draws) -> KnnMembers:
            ranges = find_ranges(
                table.values, draws.counts, draws.columns, table.schema.arities > 0
            )
            n_neighbors = np.minimum(draws.counts.sum(axis=1), wanted).astype(np.int32)
            totals = draws.weights(table).sum(axis=1)
            return KnnMembers(draws.columns, draws.counts, ranges, n_neighbors, totals, *shared)

        return fit

    def cost_terms(self, size: TableSize, schema: Schema) -> tuple[Terms, Terms]:
        """A batch of members shares one search, so each member is charged a tenth of it."""
        n, m, k = size.rows, size.columns, self.n_neighbors
        predict = [(2, m * (k + 2)), (0.31, n), (0.0081, n * m), (7.5, size.classes)]
        return [(22e3, 1), (12, n), (0.13, n * size.numeric)], predict

    def batch_size(self, table: Table) -> int:
        """As many members as memory allows, because each scored batch repeats the search."""
        return max(1, min(64, _COUNTS_PER_BATCH // table.n_rows))
