"""The tree grower. Its parts, from a table to a split and from a root to a member:

ranks                the table, sorted once           root        a member's rows
histogram, binary    a node's rows in column order    builder     the nodes so far
scan                 the gain of every cut            traversal   splitting, depth first
criteria             a column's scored splits         partition   a node's rows by branch
thresholds           C4.5's limits on them            fractions   rows with missing values
subsets              categories in two groups         prune       what to undo
squared_error        gains for a numeric target       flatten     the finished arrays
candidates, search   a node's chosen split
"""

from itertools import groupby

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.jit import kernel
from bagwise.learners.protocol import Draws
from bagwise.learners.tree.builder import (
    TreeBuilder,
    make_builder,
)
from bagwise.learners.tree.criteria import Rules
from bagwise.learners.tree.flatten import flatten
from bagwise.learners.tree.fractions import count_pieces
from bagwise.learners.tree.histogram import Workspace, make_workspace
from bagwise.learners.tree.nodes import NODE_TYPES, TreeMembers, empty_forest
from bagwise.learners.tree.predict import Forest
from bagwise.learners.tree.prune import (
    HOLD_OUT,
    Pruning,
)
from bagwise.learners.tree.ranks import Ranked
from bagwise.learners.tree.root import start_tree
from bagwise.learners.tree.search import Search, make_search
from bagwise.learners.tree.traversal import (
    FINISHED,
    OUT_OF_FOREST,
    OUT_OF_LEAVES,
    OUT_OF_NODES,
    traverse,
)
from bagwise.tasks import stop_if_abandoned

_FIRST_CAPACITY = 4096


def grow_trees(
    ranked: Ranked, rules: Rules, pruning: Pruning | None, draws: Draws, weights: Floats
) -> TreeMembers:
    """Grow one tree for each draw, on the (members, rows) `weights`."""
    pieces = count_pieces(ranked, rules, draws, weights)
    # A row that was drawn twice can be both grown on and held out.
    n_rows = weights.shape[1] * (1 + (pruning is not None and pruning.method == HOLD_OUT))
    work = make_workspace(n_rows * max(1, *pieces), rules.n_classes, len(ranked.values))
    search = make_search(ranked, rules, draws.columns.shape[1])
    tree = make_builder(ranked, n_rows, rules.n_classes, max(1, *pieces))
    forest, stop = empty_forest(len(pieces), _FIRST_CAPACITY, rules.n_classes), 0
    for n_pieces, members in groupby(pieces):
        stop += len(list(members))
        search = search._replace(rules=_in_pieces(rules, n_pieces))
        settings = search, pruning, n_pieces, draws, weights[:stop]
        while (outcome := _grow(ranked, work, tree, forest, *settings)) != FINISHED:
            stop_if_abandoned()
            if outcome == OUT_OF_NODES:
                tree = tree._replace(nodes=_doubled(tree.nodes))
            elif outcome == OUT_OF_LEAVES:
                tree = tree._replace(leaves=_doubled(tree.leaves))
            elif outcome == OUT_OF_FOREST:
                forest = _enlarged(forest, tree.state[0])
    return TreeMembers.of(forest)


def _in_pieces(rules: Rules, pieces: int) -> Rules:
    """The rules for weights that count pieces of rows."""
    if pieces <= 1:
        return rules
    return rules._replace(
        min_leaf_weight=pieces * rules.min_leaf_weight,
        min_split_weight=pieces * rules.min_split_weight,
        is_coarse=pieces == rules.bag_pieces,
    )


def _doubled(array: Array) -> Array:
    larger = np.empty((2 * len(array), *array.shape[1:]), dtype=array.dtype)
    larger[: len(array)] = array
    return larger


def _enlarged(forest: Forest, state: Array) -> Forest:
    """Double the arrays that cannot take the tree that waits."""
    if forest.leaf_starts[state["member"]] + state["n_leaves"] > len(forest.leaves):
        return forest._replace(leaves=_doubled(forest.leaves))
    return forest._replace(**{name: _doubled(getattr(forest, name)) for name in NODE_TYPES})


@kernel(borrow=True, unroll=False)
def _grow(
    ranked: Ranked,
    work: Workspace,
    tree: TreeBuilder,
    forest: Forest,
    search: Search,
    pruning: Pruning | None,
    pieces: int,
    draws: Draws,
    weights: Floats,
) -> int:
    """Add trees to the forest until all are there, or Python is needed."""
    state = tree.state[0]
    state.pieces, state.divisor_step, state.n_read = pieces, 2 - search.rules.is_coarse, 0
    while state.member < len(weights):
        if state.n_nodes == 0:
            start_tree(ranked, work, search, tree, pruning, draws, weights)
        outcome = FINISHED if state.is_grown else traverse(ranked, work, search, tree, pruning)
        if outcome != FINISHED:
            return outcome
        state.is_grown = True
        if not flatten(ranked, search, tree, forest):
            return OUT_OF_FOREST
        state.member, state.n_nodes, state.is_grown = state.member + 1, 0, False
    return FINISHED
