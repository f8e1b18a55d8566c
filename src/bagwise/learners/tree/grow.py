"""The tree grower: a depth-first traversal that splits on the way down and prunes on the way up.

Its parts, from a table to a split and from a root to a member:

    ranks                the table, sorted once           root        a member's rows
    histogram, binary    a node's rows in column order    builder     the nodes so far
    scan                 the gain of every cut            partition   a node's rows by branch
    criteria             a column's scored splits         prune       what to undo
    candidates, search   a node's chosen split            flatten     the finished arrays
"""

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.jit import inlined, kernel
from bagwise.learners.members import Ragged
from bagwise.learners.protocol import Draws
from bagwise.learners.tree.builder import (
    SEARCH,
    TreeBuilder,
    add_leaf,
    copy_split,
    load_rows,
    make_builder,
    split_node,
    step,
)
from bagwise.learners.tree.criteria import RATIO, SLACK, Rules
from bagwise.learners.tree.flatten import flatten
from bagwise.learners.tree.histogram import Node, Workspace, make_workspace
from bagwise.learners.tree.nodes import TreeMembers
from bagwise.learners.tree.prune import (
    HOLD_OUT,
    PRUNE,
    RAISE,
    UNPRUNED,
    Pruning,
    choose_action,
    score_as_leaf,
)
from bagwise.learners.tree.ranks import Ranked
from bagwise.learners.tree.root import start_tree
from bagwise.learners.tree.search import NO_SPLIT, Search, find_split, make_search
from bagwise.tasks import stop_if_abandoned

_FINISHED, _PAUSED, _OUT_OF_NODES, _OUT_OF_LEAVES = range(4)
_VALUES_PER_CALL = 50_000_000  # A fraction of a second, so that Ctrl-C is heard.


def grow_trees(
    ranked: Ranked, rules: Rules, pruning: Pruning, draws: Draws, weights: Floats
) -> TreeMembers:
    """Grow one tree for each draw, on the (members, rows) `weights`."""
    # A row that was drawn twice can be both grown on and held out.
    n_rows = np.count_nonzero(draws.counts, axis=1).max() * (1 + (pruning.method == HOLD_OUT))
    work = make_workspace(n_rows, rules.n_classes)
    search = make_search(rules, draws.columns.shape[1])
    tree = make_builder(ranked, n_rows, rules.n_classes)
    trees = []
    for member in zip(draws.counts, weights, draws.columns, draws.seeds, strict=True):
        start_tree(ranked, search, tree, pruning, *member)
        while (outcome := _grow(ranked, work, search, tree, pruning)) != _FINISHED:
            stop_if_abandoned()
            if outcome == _OUT_OF_NODES:
                tree = tree._replace(nodes=_doubled(tree.nodes))
            elif outcome == _OUT_OF_LEAVES:
                tree = tree._replace(leaves=_doubled(tree.leaves))
        trees.append(flatten(ranked, tree, rules.criterion == RATIO))
    return TreeMembers(*map(Ragged.of, zip(*trees, strict=True)))


def _doubled(array: Array) -> Array:
    larger = np.empty((2 * len(array), *array.shape[1:]), dtype=array.dtype)
    larger[: len(array)] = array
    return larger


@kernel(borrow=True, unroll=False)
def _grow(
    ranked: Ranked, work: Workspace, search: Search, tree: TreeBuilder, pruning: Pruning
) -> int:
    """Carry on with a tree until it is finished, needs larger arrays or has run for a while."""
    state, n_read = tree.state[0], 0
    while n_read < _VALUES_PER_CALL:
        at, node = state.at, tree.nodes[state.at]
        # A trial of raising holds one path's branches: at most a row and two nodes for each row.
        if state.n_nodes + 3 * (node.stop - node.start) + 4 > len(tree.nodes):
            return _OUT_OF_NODES
        if state.n_leaves == len(tree.leaves):
            return _OUT_OF_LEAVES
        n_read += (node.stop - node.start) * search.rules.n_searched
        if state.is_entering:
            loaded = load_rows(ranked, work, tree, at)
            may_split = _enter(work, tree, pruning, at, loaded)
            if node.template != SEARCH:
                copy_split(ranked, work, tree, at)
            elif may_split:
                column, key, n_constant = find_split(ranked, work, search, loaded, node.n_constant)
                if column != NO_SPLIT:
                    node.n_constant = n_constant
                    split_node(ranked, work, tree, at, column, key)
            # A node's distribution is kept if it is a leaf, or for its branch without rows.
            holder = tree.nodes[node.link + node.width - 1] if node.width > 0 else node
            if node.width == 0 or holder.start == holder.stop:
                holder.link = add_leaf(work, tree, loaded)
        elif node.width > 0 and pruning.method != UNPRUNED:
            action = choose_action(ranked, work, tree, pruning, at)
            if action == RAISE:  # The node is entered again, to copy its template.
                state.is_entering = True
                continue
            if action == PRUNE:
                _make_leaf(ranked, work, tree, at)
        if at == 0 and not state.is_entering:
            return _FINISHED
        state.at, state.is_entering = step(ranked, work, tree, at, state.is_entering)
    return _PAUSED


@inlined
def _enter(work: Workspace, tree: TreeBuilder, pruning: Pruning, at: int, loaded: Node) -> bool:
    """Record a node that was just entered, and say whether a split is worth looking for."""
    node = tree.nodes[at]
    node.weight, node.first_leaf = loaded.weight, tree.state[0].n_leaves
    if pruning.method != UNPRUNED:
        score_as_leaf(work, tree, pruning, at, loaded)
    if node.depth == pruning.max_depth or node.weight < pruning.min_split_weight - SLACK:
        return False
    return (node.leaf_error if pruning.method == HOLD_OUT else loaded.mistakes) > 0


@inlined
def _make_leaf(ranked: Ranked, work: Workspace, tree: TreeBuilder, at: int) -> None:
    """Replace a subtree by a leaf. Its nodes were the last to be added, so they are freed."""
    node, state = tree.nodes[at], tree.state[0]
    state.n_nodes, state.n_leaves = node.link, node.first_leaf
    loaded = load_rows(ranked, work, tree, at)
    node.width, node.link, node.error = 0, add_leaf(work, tree, loaded), node.leaf_error
