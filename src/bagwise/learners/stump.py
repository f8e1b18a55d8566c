"""A tree of one split, with a branch for missing values, as WEKA's DecisionStump behaves."""

from dataclasses import dataclass

import numpy as np

from bagwise.arrays import Floats
from bagwise.jit import inner, kernel
from bagwise.jit.casts import intp
from bagwise.learners.common.cost import TableSize, Terms
from bagwise.learners.protocol import Draws, Fit
from bagwise.learners.tree.criteria import STUMP
from bagwise.learners.tree.histogram import Workspace, load_node, make_workspace
from bagwise.learners.tree.nodes import ANY, MAX_WEIGHT, TreeMembers, empty_forest
from bagwise.learners.tree.predict import Forest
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
            search = make_search(ranked, self._rules(STUMP, schema, n_columns), n_columns)
            forest = empty_forest(n_members, 4 * n_members, schema.n_classes)
            _fit_stumps(ranked.for_one_thread(), work, search, draws, draws.weights(table), forest)
            return TreeMembers.of(forest)

        return fit

    def cost_terms(self, size: TableSize, schema: Schema) -> tuple[Terms, Terms]:
        n, searched = size.rows, size.rows * self._n_searched(size.columns) / size.columns
        fit = [(34e3, 1), (9.5, n), (0.85, searched * (size.columns - size.binary))]
        fit += [(0.19, searched * size.binary), (3, searched * size.numeric)]
        present = min(size.categories / max(n, 1), size.columns) * searched
        fit += [(4.5, present * min(n, size.classes))]
        return fit, [(19, 1), (1.4, size.classes)]


@kernel
def _fit_stumps(
    ranked: Ranked,
    work: Workspace,
    search: Search,
    draws: Draws,
    weights: Floats,
    forest: Forest,
) -> None:
    rows, kept = np.empty(weights.shape[1], dtype=np.uint32), np.empty(weights.shape[1])
    for member in range(len(weights)):
        n_rows = 0
        for row in range(len(rows)):
            rows[n_rows], kept[n_rows] = row, weights[member, row]
            n_rows += weights[member, row] > 0
        node = load_node(ranked, work, rows[:n_rows], kept[:n_rows])
        columns_drawn, seed = draws.columns[member], draws.seeds[member]
        begin_member(ranked, search, columns_drawn, rows[:n_rows], node.weight, seed)
        column, key, _ = find_split(ranked, work, search, node, intp(0))
        totals = np.zeros((4, forest.leaves.shape[1]))
        for each in work.classes[: node.n_classes]:
            totals[_ROOT, each.code] = each.total
        for index in range(0 if column == NO_SPLIT else n_rows):
            info = ranked.columns[column]
            rank = rank_of(ranked, info.is_narrow, info.slot, rows[index])
            value = ranked.values[info.first + rank] if rank < info.n_values else np.nan
            goes_left = value == key if info.is_nominal else value <= key
            branch = _MISSING if np.isnan(value) else _RIGHT - goes_left
            totals[branch, ranked.y[rows[index]]] += kept[index]
        _write_stump(forest, member, column, key, totals)


@inner
def _write_stump(forest: Forest, member: int, column: int, key: float, totals: Floats) -> None:
    """Append a root and three leaves with these class weights, or one leaf if there is no split."""
    root, leaf, n_classes = forest.node_starts[member], forest.leaf_starts[member], totals.shape[1]
    is_split = column != NO_SPLIT
    for node in range(4 if is_split else 1):
        at, source = root + node, node
        forest.weights[at] = min(_sum(totals[node]), MAX_WEIGHT)
        forest.keys[at] = (0.0, key, ANY, np.nan)[node]
        if node == _ROOT and is_split:
            forest.widths[at], forest.columns[at], forest.links[at] = 3, column, _LEFT
            continue
        forest.widths[at], forest.columns[at], forest.links[at] = 0, 0, n_classes + max(0, node - 1)
        # As in WEKA, an empty branch predicts as the missing one does, and that as the root.
        while source != _ROOT and _sum(totals[source]) == 0:
            source = _ROOT if source == _MISSING else _MISSING
        total = _sum(totals[source])
        for k in range(n_classes):
            forest.leaves[leaf, k] = totals[source, k] / total if total > 0 else 1 / n_classes
        leaf += 1
    forest.node_starts[member + 1], forest.leaf_starts[member + 1] = root + 1 + 3 * is_split, leaf


@inner
def _sum(weights: Floats) -> float:
    total = 0.0
    for weight in weights:
        total += weight
    return total
