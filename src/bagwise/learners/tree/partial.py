"""Growing a partial C4.5 tree and reading one rule from it (Frank and Witten 1998).

A node's children are expanded in order of rising entropy. If they all end as leaves, the node may
be pruned to a leaf itself. The first node that is not pruned ends the growth, so the tree is only
ever one *path* of splits with leaves hanging from it. The heaviest of those becomes the rule.
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats, Ints
from bagwise.jit import kernel
from bagwise.jit.casts import intp, record
from bagwise.learners.tree.criteria import SLACK
from bagwise.learners.tree.histogram import Workspace, load_node
from bagwise.learners.tree.partition import make_branches, partition
from bagwise.learners.tree.pessimistic import PRUNING_MARGIN, Confidence, pessimistic_error
from bagwise.learners.tree.ranks import Ranked
from bagwise.learners.tree.search import NO_SPLIT, Search, find_split
from bagwise.learners.tree.thresholds import lower_threshold

_NONE = -1
_TIE = 1e-12
# A split's children are consecutive. Its rows with a missing value come first.
_NODE = record(
    **dict.fromkeys(["parent", "start", "stop", "n_constant", "column", "link", "width"], int),
    **dict.fromkeys(["key", "share", "weight", "entropy", "mistakes"], float),
    missing_start=int,
    n_missing=int,
    last_child=int,  # that was expanded
    is_expanded=bool,
)


class Rule(NamedTuple):
    columns: Ints  # one a condition
    conditions: Floats  # (conditions, 3): low < value <= high, and the share of a missing value
    distribution: Floats


class Grower(NamedTuple):
    """One thread's state while it grows partial trees."""

    ranked: Ranked
    work: Workspace
    search: Search
    confidence: Confidence
    nodes: Array
    branches: Array
    n_read: Array  # one counter of the work done, which tells when to pause


def make_grower(ranked: Ranked, work: Workspace, search: Search, confidence: Confidence) -> Grower:
    # Every branch that leaves the path takes a row with it, so two nodes a row are enough.
    nodes = np.empty(2 * len(ranked.y) + 1, dtype=_NODE)
    n_read = np.zeros(1, dtype=np.intp)
    return Grower(ranked, work, search, confidence, nodes, make_branches(ranked), n_read)


@kernel
def grow_rule(grower: Grower, rows: Array, weights: Floats, n_rows: int, rule: Rule) -> int:
    """Write the next rule and count its conditions.

    It is for the first `n_rows` rows, which get reordered. The rest of the arrays is scratch space.
    """
    nodes, root = grower.nodes, grower.nodes[0]
    root.parent, root.start, root.stop, root.n_constant, root.width = _NONE, 0, n_rows, 0, 0
    at, n_nodes, free = intp(0), intp(1), n_rows
    while True:
        # A node that shares rows with its siblings works on a copy, stacked behind the others.
        if free + 2 * n_rows > len(rows):
            rows, weights = _enlarged(rows, weights, free, 2 * (free + n_rows))
        start, stop = _gather(nodes, at, rows, weights, free)
        if _split(grower, at, rows, weights, start, stop, n_nodes, max(free, stop)):
            n_nodes, free = n_nodes + nodes[at].width, max(free, stop)
        elif at == 0:
            break
        else:
            at = nodes[at].parent
        child = _next_child(grower, at)
        while child == _NONE and _is_pruned(grower, at):
            n_nodes, nodes[at].width = nodes[at].link, 0
            if at == 0:
                break
            free = nodes[at].missing_start if nodes[nodes[at].parent].n_missing else free
            at = nodes[at].parent
            child = _next_child(grower, at)
        if child == _NONE:
            break
        at = child
    return _read_rule(grower, _heaviest_leaf(nodes, at), rows, weights, free, rule)


@kernel
def _enlarged(rows: Array, weights: Floats, used: int, capacity: int) -> tuple[Array, Floats]:
    more_rows, more_weights = np.empty(capacity, dtype=np.uint32), np.empty(capacity)
    for index in range(used):
        more_rows[index], more_weights[index] = rows[index], weights[index]
    return more_rows, more_weights


@kernel(borrow=True)
def _gather(nodes: Array, at: int, rows: Array, weights: Floats, free: int) -> tuple[int, int]:
    """Where a node's rows are, with its share of those that miss the parent's column."""
    node = nodes[at]
    if at == 0 or nodes[node.parent].n_missing == 0:
        return node.start, node.stop
    parent, stop = nodes[node.parent], free
    for index in range(parent.missing_start, parent.missing_start + parent.n_missing):
        rows[stop], weights[stop] = rows[index], weights[index] * node.share
        stop += 1
    for index in range(node.start, node.stop):
        rows[stop], weights[stop] = rows[index], weights[index]
        stop += 1
    return free, stop


@kernel(borrow=True)
def _split(
    grower: Grower,
    at: int,
    rows: Array,
    weights: Floats,
    start: int,
    stop: int,
    link: int,
    free: int,
) -> bool:
    """Give a node its test and its scored children, unless it is a leaf."""
    ranked, work, nodes, node = grower.ranked, grower.work, grower.nodes, grower.nodes[at]
    own_rows, own_weights = rows[start:stop], weights[start:stop]
    loaded = load_node(ranked, work, own_rows, own_weights)
    node.is_expanded, node.weight, node.mistakes = True, loaded.weight, loaded.mistakes
    grower.n_read[0] += (stop - start) * grower.search.rules.n_searched
    column, key, n_constant = find_split(ranked, work, grower.search, loaded, node.n_constant)
    if column == NO_SPLIT:
        return False
    node.width = partition(ranked, work, own_rows, own_weights, column, key, grower.branches)
    node.column, node.link, node.last_child = column, link, _NONE
    node.missing_start, node.n_missing = start, grower.branches[0].start
    for index, branch in enumerate(grower.branches[: node.width]):
        child = nodes[link + index]
        child.parent, child.start, child.stop = at, start + branch.start, start + branch.stop
        child.key, child.share, child.n_constant = branch.key, branch.share, n_constant
        low, high = _gather(nodes, link + index, rows, weights, free)
        loaded = load_node(ranked, work, rows[low:high], weights[low:high])
        child.weight, child.mistakes = loaded.weight, loaded.mistakes
        child.entropy, child.is_expanded, child.width = loaded.information / loaded.weight, False, 0
    return True


@kernel(borrow=True)
def _next_child(grower: Grower, at: int) -> int:
    """The waiting child of least entropy. Light children are never expanded."""
    nodes, node, chosen, least = grower.nodes, grower.nodes[at], _NONE, np.inf
    stop, lightest = node.link + node.width, grower.search.rules.min_leaf_weight - SLACK
    # Among many categories most children tie, and a whole search for each would be quadratic.
    for index in range(stop if node.last_child == _NONE else node.last_child + 1, stop):
        excess = nodes[index].entropy - nodes[node.last_child].entropy
        if nodes[index].weight > lightest and not nodes[index].is_expanded and excess < 2 * SLACK:
            chosen = index if abs(excess) < _TIE else _NONE
            break
    for index in range(node.link if chosen == _NONE else stop, stop):
        child = nodes[index]
        if child.weight > lightest and not child.is_expanded and child.entropy < least - SLACK:
            chosen, least = index, child.entropy
    node.last_child = chosen
    return chosen


@kernel(borrow=True)
def _is_pruned(grower: Grower, at: int) -> bool:
    node, kept = grower.nodes[at], PRUNING_MARGIN + SLACK
    for child in grower.nodes[node.link : node.link + node.width]:
        kept += pessimistic_error(child.weight, child.mistakes, grower.confidence)
    return pessimistic_error(node.weight, node.mistakes, grower.confidence) < kept


@kernel(borrow=True)
def _heaviest_leaf(nodes: Array, at: int) -> int:
    """Search up from the path's last node. A tie goes to the branch that is declared first."""
    best = below = at
    while at != _NONE:
        through_path, most = best, -np.inf
        for index in range(nodes[at].link, nodes[at].link + nodes[at].width):
            leaf = through_path if index == below else index
            if nodes[index].is_expanded and nodes[leaf].weight > most + SLACK:
                best, most = leaf, nodes[leaf].weight
        below, at = at, nodes[at].parent
    return best


@kernel(borrow=True)
def _read_rule(
    grower: Grower, leaf: int, rows: Array, weights: Floats, free: int, rule: Rule
) -> int:
    ranked, nodes, depth, at = grower.ranked, grower.nodes, intp(0), leaf
    while at != 0:
        depth, at = depth + 1, nodes[at].parent
    for k in range(len(rule.distribution)):
        rule.distribution[k] = 0.0
    start, stop = _gather(nodes, leaf, rows, weights, free)
    loaded = load_node(ranked, grower.work, rows[start:stop], weights[start:stop])
    for each in grower.work.classes[: loaded.n_classes]:
        rule.distribution[each.code] = each.total / loaded.weight
    at, own = leaf, grower.search.values
    for index in range(depth - 1, -1, -1):
        node, parent = nodes[at], nodes[nodes[at].parent]
        low, high = node.key - 1, node.key
        if not ranked.columns[parent.column].is_nominal:
            cut = lower_threshold(ranked, own, parent.column, nodes[parent.link].key)
            low, high = (-np.inf, cut) if at == parent.link else (cut, np.inf)
        rule.columns[index], condition = parent.column, rule.conditions[index]
        condition[0], condition[1], condition[2] = low, high, node.share
        at = node.parent
    return depth
