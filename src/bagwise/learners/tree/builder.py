"""A tree while it grows, and the depth-first walk that carries the rows through it.

All nodes share one array of rows, in which each owns a stretch. The rows whose value is missing at
a split are lent to one branch after another, so memory does not grow with depth or width:

    in branch a   [ ?  ?  a  a ] b  b        their weights multiplied by a's share
    in branch b     a  a [ ?  ?  b  b ]      restored, moved behind a, and multiplied by b's
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.jit import inlined, inner
from bagwise.jit.casts import intp
from bagwise.jit.vectors import keep_loops_rolled
from bagwise.learners.tree.histogram import Node, Workspace, load_node
from bagwise.learners.tree.nodes import ANY
from bagwise.learners.tree.partition import group_rows, make_branches, move_to_front, share_out
from bagwise.learners.tree.ranks import Ranked

SEARCH, STAY_LEAF = -1, -2  # The guides of nodes that have no earlier node to copy.
_NEGLIGIBLE = 1e-12
_SMALLEST_SHARE = 1e-30  # A share of 0 could not be divided out again.

_NODE = np.dtype(
    [
        *((name, np.intp) for name in ("width", "column", "link")),  # as in nodes.py
        *((name, np.float64) for name in ("key", "weight")),
        *((name, np.intp) for name in ("parent", "depth", "start", "stop")),
        ("share", np.float64),
        ("n_missing", np.intp),  # rows that its branches borrow
        ("n_constant", np.intp),  # columns that need no search
        ("guide", np.intp),  # the node whose test it repeats, in a raised subtree
        ("first_leaf", np.intp),  # the first row of `leaves` that was written under it
        ("majority", np.intp),
        ("mistakes", np.float64),  # on its own rows, as a leaf
        ("grown_mistakes", np.float64),  # on its own rows, before any pruning
        ("leaf_error", np.float64),  # as the pruning method estimates it
        ("error", np.float64),  # of its subtree, likewise
    ],
    align=True,
)
_PROGRESS = np.dtype(
    [*((name, np.intp) for name in ("n_nodes", "n_leaves", "at")), ("is_arriving", np.bool_)],
    align=True,
)


class Draft(NamedTuple):
    progress: Array  # one record
    nodes: Array
    leaves: Floats
    rows: Array
    weights: Floats
    branches: Array


def make_draft(ranked: Ranked, n_rows: int, n_classes: int) -> Draft:
    return Draft(
        np.empty(1, dtype=_PROGRESS),
        np.empty(4 * n_rows + 8, dtype=_NODE),
        np.empty((256, n_classes)),
        np.empty(n_rows, dtype=np.uint32),
        np.empty(n_rows),
        make_branches(ranked),
    )


@inlined
def add_node(draft: Draft, parent: int, start: int, stop: int, guide: int) -> int:
    at = draft.progress[0].n_nodes
    draft.progress[0].n_nodes += 1
    node = draft.nodes[at]
    node.parent, node.start, node.stop, node.guide = parent, start, stop, guide
    node.width = node.depth = node.n_constant = node.majority = 0
    node.key = node.weight = node.error = node.grown_mistakes = 0.0
    return at


@inlined
def load_rows(ranked: Ranked, work: Workspace, draft: Draft, at: int) -> Node:
    own = slice(draft.nodes[at].start, draft.nodes[at].stop)
    return load_node(ranked, work, draft.rows[own], draft.weights[own])


@inner
def divide(ranked: Ranked, work: Workspace, draft: Draft, at: int, column: int, key: float) -> None:
    """Give a node its test and its children."""
    keep_loops_rolled()
    nodes, node = draft.nodes, draft.nodes[at]
    rows, weights = draft.rows[node.start : node.stop], draft.weights[node.start : node.stop]
    node.width = group_rows(ranked, work, rows, weights, column, key, draft.branches)
    node.column, node.link = column, draft.progress[0].n_nodes
    node.n_missing = draft.branches[0].start
    if node.n_missing > 0:
        share_out(weights, draft.branches[: node.width])
    guide = SEARCH if node.guide == SEARCH else STAY_LEAF
    for branch in draft.branches[: node.width]:
        start = node.start + branch.start - node.n_missing
        child = nodes[add_node(draft, at, start, node.start + branch.stop, guide)]
        child.key, child.share = branch.key, max(branch.share, _SMALLEST_SHARE)
        child.depth, child.n_constant = node.depth + 1, node.n_constant
    about = ranked.columns[column]
    if about.is_nominal and node.width < about.n_values:
        nodes[add_node(draft, at, node.stop, node.stop, guide)].key = ANY
        node.width += 1


@inner
def follow_guide(ranked: Ranked, work: Workspace, draft: Draft, at: int) -> None:
    """Divide a node as its guide is divided, and let the guide's children guide its own."""
    keep_loops_rolled()
    nodes, node = draft.nodes, draft.nodes[at]
    node.width = 0
    if node.guide == STAY_LEAF or nodes[node.guide].width == 0:
        return
    guide = nodes[node.guide]
    divide(ranked, work, draft, at, guide.column, nodes[guide.link].key)
    match, last = guide.link, guide.link + guide.width - 1
    for child in nodes[node.link : node.link + node.width]:
        while match < last and nodes[match].key < child.key:
            match += 1
        if nodes[match].key == child.key:
            child.guide = match


@inner
def step(
    ranked: Ranked, work: Workspace, draft: Draft, at: int, is_arriving: bool
) -> tuple[int, bool]:
    """The next stop of the walk, which visits a node on arriving and again on leaving."""
    keep_loops_rolled()
    nodes, node = draft.nodes, draft.nodes[at]
    if is_arriving and node.width == 0:
        return at, False
    if is_arriving:
        parent, following = node, node.link
    else:
        parent, following = nodes[node.parent], at + 1
        if parent.n_missing > 0:
            _take_back(ranked, work, draft, at)
        # Only the last branch can be without rows.
        if following == parent.link + parent.width or nodes[following].start == parent.stop:
            return node.parent, False
    child = nodes[following]
    for place in range(child.start, child.start + parent.n_missing):
        draft.weights[place] *= child.share
    return following, True


@inner
def _take_back(ranked: Ranked, work: Workspace, draft: Draft, at: int) -> None:
    keep_loops_rolled()
    node = draft.nodes[at]
    rows, weights = draft.rows[node.start : node.stop], draft.weights[node.start : node.stop]
    column = draft.nodes[node.parent].column
    highest = ranked.columns[column].n_values - 1
    n_known = move_to_front(ranked, work, rows, weights, column, intp(0), highest)
    for place in range(n_known, len(rows)):
        weight = weights[place] / node.share
        whole = np.rint(weight)  # Counts must come back exact, or rounding would settle ties.
        weights[place] = whole if abs(weight - whole) < _NEGLIGIBLE * abs(whole) else weight


@inner
def add_leaf(work: Workspace, draft: Draft, loaded: Node) -> int:
    """Store the class shares of the loaded rows, held-out ones too, and return the leaf's link."""
    keep_loops_rolled()
    classes = work.classes[: loaded.n_classes]
    total, largest, majority = 0.0, 0.0, 0
    for each in classes:
        weight = each.total + each.held_out
        total += weight
        if weight > largest:
            largest, majority = weight, each.code
    if total > 0 and total - largest <= _NEGLIGIBLE * total:
        return majority
    place, n_classes = draft.progress[0].n_leaves, draft.leaves.shape[1]
    draft.progress[0].n_leaves += 1
    for code in range(n_classes):
        draft.leaves[place, code] = 0.0 if total > 0 else 1 / n_classes
    for each in classes:
        draft.leaves[place, each.code] = (each.total + each.held_out) / total
    return n_classes + place
