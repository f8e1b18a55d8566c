"""NBTree: a tree that splits while naive Bayes does better in the parts (Kohavi 1996).

Its parts are in `bayes_tree`:

    node     a node's rows                folds     one cross-validation
    split    the error of each split      model     a leaf's model
    child    the bins of one child        members   the fitted trees

Folds are random, so the trees agree with WEKA's statistically.
"""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from bagwise.arrays import Array, Floats, Indices, Ints
from bagwise.jit import kernel
from bagwise.jit.casts import intp
from bagwise.learners.bayes_tree.folds import FOLDS
from bagwise.learners.bayes_tree.members import LEAF, NBTreeMembers
from bagwise.learners.bayes_tree.model import fit_model
from bagwise.learners.bayes_tree.node import MISSING, Context, NodeRows, branches, child_node
from bagwise.learners.bayes_tree.split import best_split
from bagwise.learners.common.cost import CalibratedLearner, TableSize, Terms
from bagwise.learners.common.discretize import bits_table
from bagwise.learners.common.inputs import check_size
from bagwise.learners.common.value_order import value_order
from bagwise.learners.members import Ragged
from bagwise.learners.protocol import Draws, Fit
from bagwise.learners.tree.criteria import RATIO, SLACK, Rules
from bagwise.learners.tree.histogram import Workspace, load_node, make_workspace
from bagwise.learners.tree.ranks import Ranked, rank_table
from bagwise.learners.tree.search import Search, begin_member, column_split, make_search
from bagwise.table.schema import Schema
from bagwise.table.table import Table
from bagwise.tasks import stop_if_abandoned

_MIN_SPLIT_WEIGHT = 30.0
_MIN_BRANCH_WEIGHT = 2.0
_VALUES_PER_CALL = 30_000_000


@dataclass(frozen=True, kw_only=True)
class NBTreeLearner(CalibratedLearner):
    members_type = NBTreeMembers

    def prepare(self, table: Table) -> Fit:
        ranked, order = rank_table(table), value_order(table)

        def fit(draws: Draws) -> NBTreeMembers:
            grower, trees = _TreeGrower(table, ranked, draws), []
            for member, weight in enumerate(draws.weights(table)):
                root, as_drawn = _root(table, order, draws, member, weight)
                trees.append(grower.grow(root, as_drawn, draws.columns[member]))
            return NBTreeMembers(draws.columns, *map(Ragged.of, zip(*trees, strict=True)))

        return fit

    def cost_terms(self, size: TableSize, schema: Schema) -> tuple[Terms, Terms]:
        n, m, c = size.rows, size.columns, size.classes
        # On each level, each column's split is tried, with a model of all columns for each child.
        tried = n * m * math.log2(2 + n / _MIN_SPLIT_WEIGHT)
        fit = [(26e5, 1), (3.2, tried * c), (0.27, tried * m * c)]
        fit += [(1.8, tried * size.numeric * size.bits), (8.3, n * size.categories)]
        fit += [(3.8, _numbers_in_leaves(size))]
        return fit, [(110, 1), (4.7, m), (7.3, c), (0.32, m * c)]

    def member_bytes(self, schema: Schema, n_rows: int) -> float:
        return 8 * _numbers_in_leaves(TableSize.of(schema, n_rows))

    def batch_size(self, table: Table) -> int:
        return max(1, min(16, int(0.2 / self.cost(table.schema, table.n_rows).fit)))


def _numbers_in_leaves(size: TableSize) -> float:
    """Estimate the leaves' size: a split has a leaf per category, each with a line per category."""
    return min(size.rows / 3, size.widest) * size.categories * size.classes


def _root(
    table: Table, order: Ints, draws: Draws, member: int, weight: Floats
) -> tuple[NodeRows, Ints]:
    """A member's rows, and the order of their copies in the root's own folds."""
    columns, drawn = draws.columns[member], draws.counts[member] > 0
    rows, number = np.flatnonzero(drawn), drawn.cumsum(dtype=np.int32) - 1
    values, y = table.values[columns].take(rows, axis=1), table.y[rows]
    numeric = table.schema.arities[columns] == 0
    ascending = order[columns[numeric]]
    ascending = number[ascending[drawn[ascending]]].reshape(-1, len(rows))
    blocked = as_drawn = number[draws.training_order(member)]
    shuffled = np.random.default_rng([draws.seeds[member], 1]).permutation(blocked)
    if numeric.any():  # WEKA's search leaves the rows sorted by the last numeric column.
        blocked = shuffled[values[np.flatnonzero(numeric)[-1], shuffled].argsort(kind="stable")]
    stratified = shuffled[y[shuffled].argsort(kind="stable")]
    counts = draws.counts[member, rows]
    return NodeRows(
        rows.astype(np.uint32), values, ascending, y, counts, weight[rows], blocked, stratified
    ), as_drawn


class _TreeGrower:
    """One thread's state while it grows a batch of members."""

    def __init__(self, table: Table, ranked: Ranked, draws: Draws) -> None:
        self.schema, n_columns = table.schema, draws.columns.shape[1]
        rules = Rules(RATIO, _MIN_BRANCH_WEIGHT, self.schema.n_classes, n_columns)
        work = make_workspace(table.n_rows, self.schema.n_classes)
        self.c45 = ranked, work, make_search(ranked, rules, n_columns)
        self.xlogx = bits_table(table, draws)
        most_values = max(len(self.xlogx), self.schema.arities.max())
        self.logs = np.log(np.arange(1.0, len(self.xlogx) + most_values + 1))

    def grow(self, root: NodeRows, as_drawn: Ints, columns: Ints) -> tuple[Array, ...]:
        """One member's arrays, in the order of the fields of NBTreeMembers."""
        context = Context(
            self.schema.arities[columns], self.schema.n_classes, self.xlogx, self.logs
        )
        begin_member(self.c45[0], self.c45[2], columns, root.rows, 0.0, np.uint64(0))
        nodes, n_numbers = [], 0
        models: list[tuple[Ints, Floats, Floats]] = []
        # A node, its share, and the parent's model, which a branch without rows uses.
        waiting: deque[tuple[NodeRows | None, float, int]] = deque([(root, 1.0, 0)])
        while waiting:
            node, share, inherited = waiting.popleft()
            if node is None:
                nodes.append((LEAF, 0.0, share, inherited))
                continue
            model = len(models)
            validated = node._replace(blocked=as_drawn) if node is root else node
            index, threshold = self._choose(validated, context, columns)
            nodes.append((LEAF if index == LEAF else columns[index], threshold, share, model))
            children = (
                [] if index == LEAF else _divide(node, index, context.arities[index], threshold)
            )
            waiting += [(child, part, model) for child, part in children]
            if index == LEAF or any(child is None for child, _ in children):
                models.append(fit_model(node, context))
                n_numbers += models[-1][2].size  # Each leaf has a line for every category.
                check_size("nbtree", self.schema, n_numbers)
        tests, thresholds, shares, used = zip(*nodes, strict=True)
        n_cuts, cuts, lines = zip(*models, strict=True)
        return (
            *(np.array(tests, np.int32), np.array(thresholds), np.array(shares)),
            *(np.array(used, np.int32), np.array(n_cuts), np.concatenate(cuts), np.vstack(lines)),
        )

    def _choose(self, node: NodeRows, context: Context, columns: Ints) -> tuple[int, float]:
        """The index among the drawn columns of the node's test, or LEAF; and its threshold."""
        if len(node.blocked) < FOLDS or node.weight.sum() < _MIN_SPLIT_WEIGHT:
            return LEAF, 0.0
        candidates, thresholds = np.empty(len(columns), dtype=np.intp), np.empty(len(columns))
        n_candidates = _splittable(
            *self.c45, node.rows, node.weight, columns, candidates, thresholds
        )
        best, limit = LEAF, math.inf
        step = max(1, _VALUES_PER_CALL // node.values.size)
        for start in range(0, n_candidates, step):
            stop_if_abandoned()
            some = candidates[start : min(start + step, n_candidates)]
            found, limit = best_split(node, context, some, thresholds, limit)
            best = max(best, found)
        return best, 0.0 if best == LEAF else thresholds[best]


def _divide(
    node: NodeRows, index: int, arity: int, threshold: float
) -> list[tuple[NodeRows | None, float]]:
    """Each branch's rows, if it has any, and its share."""
    branch = branches(node.values[index], arity, threshold)
    weights = np.bincount(branch - MISSING, node.weight, (arity or 2) + 1)[1:]
    return [
        (child_node(node, branch, child, share) if share > 0 else None, share)
        for child, share in enumerate((weights / weights.sum()).tolist())
    ]


@kernel(borrow=True)
def _splittable(
    ranked: Ranked,
    work: Workspace,
    search: Search,
    rows: Array,
    weight: Floats,
    columns: Ints,
    candidates: Indices,
    thresholds: Floats,
) -> int:
    """List and count the drawn columns on which C4.5 could split a node, if it is impure."""
    loaded, n_candidates = load_node(ranked, work, rows, weight), 0
    for index in range(len(columns) if loaded.mistakes > SLACK else 0):
        is_valid, key = column_split(ranked, work, search, loaded, intp(columns[index]))
        candidates[n_candidates], thresholds[index] = index, key
        n_candidates += is_valid
    return n_candidates
