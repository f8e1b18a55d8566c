"""A tree of one split, with a branch for missing values, as WEKA's DecisionStump behaves."""

from dataclasses import dataclass

import numpy as np

from bagwise.arrays import Floats, Indices
from bagwise.jit import kernel
from bagwise.jit.casts import intp
from bagwise.learners.members import Ragged
from bagwise.learners.protocol import Cost, Draws, Fit
from bagwise.learners.tree.criteria import STUMP
from bagwise.learners.tree.histogram import Workspace, load_node, make_workspace
from bagwise.learners.tree.nodes import ANY, MAX_WEIGHT, NODE_TYPES, TreeMembers
from bagwise.learners.tree.ranks import Ranked, rank_of, rank_table
from bagwise.learners.tree.search import NO_SPLIT, Search, begin_member, find_split, make_search
from bagwise.learners.tree.settings import TreeLearner
from bagwise.table.schema import Schema
from bagwise.table.table import Table

_ROOT, _LEFT, _RIGHT, _MISSING = range(4)


@dataclass(frozen=True, kw_only=True)
class StumpLearner(TreeLearner):
    """Picks the threshold, or the category against all others, that leaves the least entropy."""

    def prepare(self, table: Table) -> Fit:
        ranked, schema = rank_table(table), table.schema

        def fit(draws: Draws) -> TreeMembers:
            n_members, n_columns = draws.columns.shape
            work = make_workspace(table.n_rows, schema.n_classes)
            search = make_search(self._rules(STUMP, schema, n_columns), n_columns)
            columns, keys = np.empty(n_members, dtype=np.intp), np.empty(n_members)
            totals = np.zeros((n_members, 4, schema.n_classes))
            weights = draws.weights(table)
            _fit_stumps(
                ranked.for_one_thread(), work, search, draws, weights, columns, keys, totals
            )
            return _as_trees(columns, keys, totals)

        return fit

    def cost(self, schema: Schema, n_rows: int) -> Cost:
        return self._cost(schema, n_rows, 1)


@kernel
def _fit_stumps(
    ranked: Ranked,
    work: Workspace,
    search: Search,
    draws: Draws,
    weights: Floats,
    columns: Indices,
    keys: Floats,
    totals: Floats,
) -> None:
    """Fill in each member's column and key, and the class weights of its four nodes."""
    rows, kept = np.empty(weights.shape[1], dtype=np.uint32), np.empty(weights.shape[1])
    for member in range(len(weights)):
        n_rows = 0
        for row in range(len(rows)):
            rows[n_rows], kept[n_rows] = row, weights[member, row]
            n_rows += weights[member, row] > 0
        node = load_node(ranked, work, rows[:n_rows], kept[:n_rows])
        begin_member(ranked, search, draws.columns[member], node.weight, draws.seeds[member])
        column, key, _ = find_split(ranked, work, search, node, intp(0))
        columns[member], keys[member] = column, key
        for each in work.classes[: node.n_classes]:
            totals[member, _ROOT, each.code] = each.total
        if column == NO_SPLIT:
            continue
        info = ranked.columns[column]
        for index in range(n_rows):
            rank = rank_of(ranked, info.is_narrow, info.slot, rows[index])
            value = ranked.values[info.first + rank] if rank < info.n_values else np.nan
            goes_left = value == key if info.is_nominal else value <= key
            branch = _MISSING if np.isnan(value) else _RIGHT - goes_left
            totals[member, branch, ranked.y[rows[index]]] += kept[index]


def _as_trees(columns: Indices, keys: Floats, totals: Floats) -> TreeMembers:
    """Lay out a root and three leaves for each member, or one leaf where it found no split."""
    weights, is_split = totals.sum(axis=2), columns != NO_SPLIT
    totals[weights[:, _ROOT] == 0, _ROOT] = 1
    for empty, fallback in ((_MISSING, _ROOT), (_RIGHT, _MISSING)):
        np.copyto(totals[:, empty], totals[:, fallback], where=weights[:, empty, None] == 0)
    nodes = {name: np.zeros(weights.shape, dtype=dtype) for name, dtype in NODE_TYPES.items()}
    nodes["widths"][is_split, _ROOT] = 3
    nodes["columns"][is_split, _ROOT] = columns[is_split]
    nodes["links"][:] = totals.shape[2] + np.array([0, 0, 1, 2])
    nodes["links"][is_split, _ROOT] = _LEFT
    nodes["keys"][:, _LEFT], nodes["keys"][:, _RIGHT:] = keys, (ANY, np.nan)
    nodes["weights"][:] = np.minimum(weights, MAX_WEIGHT)
    is_node = is_split[:, None] | (np.arange(4) == _ROOT)
    is_leaf = is_node & (nodes["widths"] == 0)
    starts, leaf_starts = (np.append(0, each.sum(axis=1).cumsum()) for each in (is_node, is_leaf))
    leaves = totals[is_leaf]
    return TreeMembers(
        **{name: Ragged(array[is_node], starts) for name, array in nodes.items()},
        leaves=Ragged(leaves / leaves.sum(axis=1, keepdims=True), leaf_starts),
    )
