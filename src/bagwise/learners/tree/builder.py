"""A tree while it grows, and the depth-first traversal that carries the rows through it.

All nodes share one array of rows, in which each owns a slice. The rows whose value is missing at a
split move from one branch to the next, so memory does not grow with depth or width:

    in branch a   [ ?  ?  a  a ] b  b        their weights multiplied by a's share
    in branch b     a  a [ ?  ?  b  b ]      restored, moved behind a, and multiplied by b's
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.jit import inlined, inner
from bagwise.jit.casts import intp, record
from bagwise.learners.tree.fractions import UNBOUNDED, apportion_pieces
from bagwise.learners.tree.histogram import Node, Workspace, load_node
from bagwise.learners.tree.nodes import ANY
from bagwise.learners.tree.partition import (
    group_categories,
    group_rows,
    make_branches,
    move_to_front,
    set_shares,
)
from bagwise.learners.tree.predict import JOINED
from bagwise.learners.tree.ranks import Ranked, rank_up_to

SEARCH, STAY_LEAF = -1, -2  # The templates of nodes that have no earlier node to copy.
_NEGLIGIBLE = 1e-12
_SMALLEST_SHARE = 1e-30  # A share of 0 could not be divided out again.

_NODE = record(
    **dict.fromkeys(["width", "column", "link", "parent", "depth", "start", "stop"], int),
    **dict.fromkeys(["key", "weight", "share"], float),  # Most of these are as in nodes.py.
    n_joined=int,  # JOINED branches, which stand before `link` and which no traversal visits
    n_missing=int,  # rows that go down all its branches
    n_constant=int,  # columns that need no search
    template=int,  # the node whose test it repeats, in a raised subtree
    first_leaf=int,  # the first row of `leaves` that was written under it
    majority=int,
    tests_missing=bool,  # whether its subtree tests a column that has missing values
    mistakes=float,  # on its own rows, as a leaf
    grown_mistakes=float,  # on its own rows, before any pruning
    leaf_error=float,  # as the pruning method estimates it
    error=float,  # of its subtree, likewise
)
_STATE = record(
    **dict.fromkeys(["member", "n_nodes", "n_leaves", "at"], int),
    is_entering=bool,
    is_grown=bool,  # It waits only to be flattened.
    pieces=int,  # of a row, as in fractions.py
    divisor_step=int,  # for apportioning them
    n_read=int,  # values, since the last return to Python
)


class TreeBuilder(NamedTuple):
    state: Array  # one record
    nodes: Array
    leaves: Floats
    rows: Array
    weights: Floats
    branches: Array


def make_builder(ranked: Ranked, n_rows: int, n_classes: int, pieces: int = 1) -> TreeBuilder:
    return TreeBuilder(
        np.zeros(1, dtype=_STATE),
        np.empty(4 * n_rows + 8, dtype=_NODE),
        np.empty((256, n_classes)),
        np.empty(n_rows * pieces, dtype=np.uint32),
        np.empty(n_rows * pieces),
        make_branches(ranked),
    )


@inlined
def add_node(tree: TreeBuilder, parent: int, start: int, stop: int, template: int) -> int:
    at = tree.state[0].n_nodes
    tree.state[0].n_nodes += 1
    node = tree.nodes[at]
    node.parent, node.start, node.stop, node.template = parent, start, stop, template
    node.width = node.depth = node.n_constant = node.majority = 0
    node.key = node.weight = node.error = node.grown_mistakes = 0.0
    return at


@inlined
def load_rows(ranked: Ranked, work: Workspace, tree: TreeBuilder, at: int) -> Node:
    own = slice(tree.nodes[at].start, tree.nodes[at].stop)
    return load_node(ranked, work, tree.rows[own], tree.weights[own])


@inner
def split_node(
    ranked: Ranked, work: Workspace, tree: TreeBuilder, at: int, column: int, key: float, cut: int
) -> None:
    """Give a node its split and its children."""
    nodes, node, state = tree.nodes, tree.nodes[at], tree.state[0]
    rows, weights = tree.rows[node.start : node.stop], tree.weights[node.start : node.stop]
    node.width = group_rows(ranked, work, rows, weights, column, key, cut, tree.branches)
    info, branches, node.n_joined = ranked.columns[column], tree.branches[: node.width], 0
    if info.by_subset:  # Its last category leads to the subtree, and the others are joined to that.
        first, categories = tree.branches[0], tree.branches[2:]
        own = slice(first.start, first.stop)
        size = group_categories(ranked, work, rows[own], weights[own], column, categories)
        first.key, node.n_joined = categories[size - 1].key, size - 1
        for category in categories[: node.n_joined]:
            joined = nodes[add_node(tree, at, node.stop, node.stop, node.template)]
            joined.key, joined.link = category.key, JOINED
    node.column, node.link = column, state.n_nodes
    if tree.branches[0].start > 0:
        set_shares(weights, branches)
        if state.pieces != UNBOUNDED:
            apportion_pieces(work, rows, weights, branches, state.pieces, state.divisor_step)
    node.n_missing = tree.branches[0].start
    template = SEARCH if node.template == SEARCH else STAY_LEAF
    for branch in branches:
        start = node.start + branch.start - node.n_missing
        child = nodes[add_node(tree, at, start, node.start + branch.stop, template)]
        child.key, child.share = branch.key, max(branch.share, _SMALLEST_SHARE)
        child.depth, child.n_constant = node.depth + 1, node.n_constant
    if info.is_nominal and not info.by_subset and node.width < info.n_values:
        nodes[add_node(tree, at, node.stop, node.stop, template)].key = ANY
        node.width += 1


@inner
def copy_split(ranked: Ranked, work: Workspace, tree: TreeBuilder, at: int) -> None:
    """Split a node as its template is split. The template's children become its children's."""
    nodes, node = tree.nodes, tree.nodes[at]
    node.width = 0
    if node.template == STAY_LEAF or nodes[node.template].width == 0 or node.start == node.stop:
        return
    template = nodes[node.template]
    column, key = template.column, nodes[template.link].key
    split_node(ranked, work, tree, at, column, key, rank_up_to(ranked, column, key))
    match, last = template.link, template.link + template.width - 1
    for child in nodes[node.link : node.link + node.width]:
        while match < last and nodes[match].key < child.key:
            match += 1
        if nodes[match].key == child.key:
            child.template = match


@inner
def step(
    ranked: Ranked, work: Workspace, tree: TreeBuilder, at: int, is_entering: bool
) -> tuple[int, bool]:
    """The next step of the traversal, which visits a node on entering and again on leaving."""
    nodes, node = tree.nodes, tree.nodes[at]
    if is_entering and node.width == 0:
        return at, False
    if is_entering:
        parent, following = node, node.link
    else:
        parent, following = nodes[node.parent], at + 1
        if parent.n_missing > 0:
            _restore_missing(ranked, work, tree, at)
        # Only the last branch can be without rows.
        if following == parent.link + parent.width or nodes[following].start == parent.stop:
            return node.parent, False
    child = nodes[following]
    for index in range(child.start, child.start + parent.n_missing):
        tree.weights[index] *= child.share
    return following, True


@inner
def _restore_missing(ranked: Ranked, work: Workspace, tree: TreeBuilder, at: int) -> None:
    node = tree.nodes[at]
    rows, weights = tree.rows[node.start : node.stop], tree.weights[node.start : node.stop]
    column = tree.nodes[node.parent].column
    highest = ranked.columns[column].n_values - 1
    n_known = move_to_front(ranked, work, rows, weights, column, intp(0), highest)
    for index in range(n_known, len(rows)):
        weight = weights[index] / node.share
        whole = np.rint(weight)  # Counts must come back exact, or rounding would settle ties.
        weights[index] = whole if abs(weight - whole) < _NEGLIGIBLE * abs(whole) else weight


@inner
def add_leaf(work: Workspace, tree: TreeBuilder, loaded: Node) -> int:
    """Store the loaded rows' class shares, held-out ones too, or their mean. Return the link."""
    classes = work.classes[: loaded.n_classes]
    total, largest, majority = 0.0, 0.0, 0
    for each in classes:
        weight = each.total + each.held_out
        total += weight
        if weight > largest:
            largest, majority = weight, each.code
    if total > 0 and total - largest <= _NEGLIGIBLE * total and not loaded.is_numeric:
        return majority
    index, n_classes = tree.state[0].n_leaves, tree.leaves.shape[1]
    tree.state[0].n_leaves += 1
    for code in range(n_classes):
        tree.leaves[index, code] = 0.0 if total > 0 else 1 / n_classes
    for each in classes:
        tree.leaves[index, each.code] = (each.total + each.held_out) / total
    if loaded.is_numeric:
        tree.leaves[index, 0] = loaded.mean
    return n_classes + index
