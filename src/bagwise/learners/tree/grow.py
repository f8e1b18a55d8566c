"""The tree grower: one depth-first walk that splits on the way down and prunes on the way up.

Its parts, from a table to a split and from a root to a member:

    ranks           the table, sorted once           plant       a member's root
    tally, flags    a node's rows in column order    draft       the nodes so far, and the walk
    scan            the gain of every cut            partition   a node's rows by branch
    criteria        a column's rated splits          prune       what to undo
    offers, search  a node's chosen split            harvest     the finished arrays
"""

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.jit import inlined, kernel
from bagwise.jit.vectors import keep_loops_rolled
from bagwise.learners.members import Ragged
from bagwise.learners.protocol import Draws
from bagwise.learners.tree.builder import (
    SEARCH,
    Draft,
    add_leaf,
    divide,
    follow_guide,
    load_rows,
    make_draft,
    step,
)
from bagwise.learners.tree.criteria import RATIO, SLACK, Rules
from bagwise.learners.tree.flatten import harvest
from bagwise.learners.tree.histogram import Node, Workspace, make_workspace
from bagwise.learners.tree.nodes import TreeMembers
from bagwise.learners.tree.prune import (
    CUT_BACK,
    HOLD_OUT,
    RAISE,
    UNPRUNED,
    Pruning,
    judge,
    rate_as_leaf,
)
from bagwise.learners.tree.ranks import Ranked
from bagwise.learners.tree.root import plant
from bagwise.learners.tree.search import (
    NO_SPLIT,
    Search,
    find_split,
    make_search,
)
from bagwise.tasks import stop_if_abandoned

_FINISHED, _PAUSED, _OUT_OF_NODES, _OUT_OF_LEAVES = range(4)
_CELLS_BETWEEN_PAUSES = 50_000_000  # A fraction of a second, so that Ctrl-C is heard.


def grow_trees(
    ranked: Ranked, rules: Rules, pruning: Pruning, draws: Draws, weights: Floats
) -> TreeMembers:
    """Grow one tree for each draw, on the (members, rows) `weights`."""
    # A row that was drawn twice can be both grown on and held out.
    n_rows = np.count_nonzero(draws.counts, axis=1).max() * (1 + (pruning.method == HOLD_OUT))
    work = make_workspace(n_rows, rules.n_classes)
    search = make_search(rules, draws.columns.shape[1])
    draft = make_draft(ranked, n_rows, rules.n_classes)
    trees = []
    for member in zip(draws.counts, weights, draws.columns, draws.seeds, strict=True):
        plant(ranked, search, draft, pruning, *member)
        while (outcome := _grow(ranked, work, search, draft, pruning)) != _FINISHED:
            stop_if_abandoned()
            if outcome == _OUT_OF_NODES:
                draft = draft._replace(nodes=_doubled(draft.nodes))
            elif outcome == _OUT_OF_LEAVES:
                draft = draft._replace(leaves=_doubled(draft.leaves))
        trees.append(harvest(ranked, draft, rules.criterion == RATIO))
    return TreeMembers(*map(Ragged.of, zip(*trees, strict=True)))


def _doubled(array: Array) -> Array:
    larger = np.empty((2 * len(array), *array.shape[1:]), dtype=array.dtype)
    larger[: len(array)] = array
    return larger


@kernel(borrow=True)
def _grow(ranked: Ranked, work: Workspace, search: Search, draft: Draft, pruning: Pruning) -> int:
    """Carry on with a tree until it is finished, needs more room or has run for a while."""
    keep_loops_rolled()
    progress, n_cells = draft.progress[0], 0
    while n_cells < _CELLS_BETWEEN_PAUSES:
        at, node = progress.at, draft.nodes[progress.at]
        # A trial of raising holds one path's branches: at most a row and two nodes for each row.
        if progress.n_nodes + 3 * (node.stop - node.start) + 4 > len(draft.nodes):
            return _OUT_OF_NODES
        if progress.n_leaves == len(draft.leaves):
            return _OUT_OF_LEAVES
        n_cells += (node.stop - node.start) * search.rules.n_searched
        if progress.is_arriving:
            loaded = load_rows(ranked, work, draft, at)
            is_open = _open(work, draft, pruning, at, loaded)
            if node.guide != SEARCH:
                follow_guide(ranked, work, draft, at)
            elif is_open:
                column, key, n_constant = find_split(ranked, work, search, loaded, node.n_constant)
                if column != NO_SPLIT:
                    node.n_constant = n_constant
                    divide(ranked, work, draft, at, column, key)
            # A node's distribution is kept if it is a leaf, or for its branch without rows.
            holder = draft.nodes[node.link + node.width - 1] if node.width > 0 else node
            if node.width == 0 or holder.start == holder.stop:
                holder.link = add_leaf(work, draft, loaded)
        elif node.width > 0 and pruning.method != UNPRUNED:
            verdict = judge(ranked, work, draft, pruning, at)
            if verdict == RAISE:  # The walk starts again from here, along the guide.
                progress.is_arriving = True
                continue
            if verdict == CUT_BACK:
                _cut_back(ranked, work, draft, at)
        if at == 0 and not progress.is_arriving:
            return _FINISHED
        progress.at, progress.is_arriving = step(ranked, work, draft, at, progress.is_arriving)
    return _PAUSED


@inlined
def _open(work: Workspace, draft: Draft, pruning: Pruning, at: int, loaded: Node) -> bool:
    """Take note of a node that was just reached, and say whether a split is worth looking for."""
    node = draft.nodes[at]
    node.weight, node.first_leaf = loaded.weight, draft.progress[0].n_leaves
    if pruning.method != UNPRUNED:
        rate_as_leaf(work, draft, pruning, at, loaded)
    if node.depth == pruning.max_depth or node.weight < pruning.min_split_weight - SLACK:
        return False
    return (node.leaf_error if pruning.method == HOLD_OUT else loaded.mistakes) > 0


@inlined
def _cut_back(ranked: Ranked, work: Workspace, draft: Draft, at: int) -> None:
    """Replace a subtree by a leaf. Its nodes were the last to be added, so their room is freed."""
    node, progress = draft.nodes[at], draft.progress[0]
    progress.n_nodes, progress.n_leaves = node.link, node.first_leaf
    loaded = load_rows(ranked, work, draft, at)
    node.width, node.link, node.error = 0, add_leaf(work, draft, loaded), node.leaf_error
