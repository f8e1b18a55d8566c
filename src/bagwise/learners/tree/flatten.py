"""From a finished TreeBuilder to the arrays of one member."""

import numpy as np

from bagwise.arrays import Array
from bagwise.jit import kernel
from bagwise.learners.tree.builder import TreeBuilder
from bagwise.learners.tree.nodes import MAX_WEIGHT
from bagwise.learners.tree.ranks import Ranked, lower_threshold, mark_values


@kernel(unroll=False)
def flatten(ranked: Ranked, tree: TreeBuilder, lowers_thresholds: bool) -> tuple[Array, ...]:
    """The fields of TreeMembers. Nodes are taken level by level, without the pruned ones."""
    nodes, state, n_classes = tree.nodes, tree.state[0], tree.leaves.shape[1]
    present = np.empty(len(ranked.values) if lowers_thresholds else 0, dtype=np.bool_)
    if lowers_thresholds:
        mark_values(ranked, tree.rows[: nodes[0].stop], present)
    queue = np.empty(state.n_nodes, dtype=np.intp)
    widths = np.empty(len(queue), dtype=np.uint16)
    columns = np.empty(len(queue), dtype=np.uint32)
    links = np.empty(len(queue), dtype=np.uint32)
    keys = np.empty(len(queue))
    weights = np.empty(len(queue), dtype=np.float32)
    leaves = np.empty((state.n_leaves, n_classes))
    queue[0], at, size, n_leaves = 0, 0, 1, 0
    while at < size:
        node = nodes[queue[at]]
        widths[at], keys[at], weights[at] = node.width, node.key, min(node.weight, MAX_WEIGHT)
        if node.width > 0:
            columns[at], links[at] = node.column, size
            for child in range(node.link, node.link + node.width):
                queue[size] = child
                size += 1
            if lowers_thresholds and not ranked.columns[node.column].is_nominal:
                first = nodes[node.link]
                first.key = lower_threshold(ranked, present, node.column, first.key)
        elif node.link < n_classes:
            columns[at], links[at] = 0, node.link
        else:
            columns[at], links[at] = 0, n_classes + n_leaves
            for code in range(n_classes):
                leaves[n_leaves, code] = tree.leaves[node.link - n_classes, code]
            n_leaves += 1
        at += 1
    return (
        widths[:size],
        columns[:size],
        links[:size],
        keys[:size],
        weights[:size],
        leaves[:n_leaves],
    )
