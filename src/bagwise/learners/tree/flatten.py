"""From a finished TreeBuilder to the arrays of one member."""

from bagwise.jit import inner
from bagwise.learners.tree.builder import TreeBuilder
from bagwise.learners.tree.criteria import RATIO
from bagwise.learners.tree.nodes import MAX_WEIGHT
from bagwise.learners.tree.predict import JOINED, Forest
from bagwise.learners.tree.ranks import Ranked
from bagwise.learners.tree.search import Search
from bagwise.learners.tree.thresholds import lower_threshold


@inner
def flatten(ranked: Ranked, search: Search, tree: TreeBuilder, forest: Forest) -> bool:
    """Append the tree to the forest if it fits. Nodes go level by level, without pruned ones."""
    nodes, state, n_classes = tree.nodes, tree.state[0], tree.leaves.shape[1]
    root, first_leaf = forest.node_starts[state.member], forest.leaf_starts[state.member]
    widths, columns, links = forest.widths[root:], forest.columns[root:], forest.links[root:]
    keys, weights, leaves = forest.keys[root:], forest.weights[root:], forest.leaves[first_leaf:]
    if state.n_nodes > len(widths) or state.n_leaves > len(leaves):
        return False
    queue = links  # A node's entry is read before its link is written.
    queue[0], at, size, n_leaves = 0, 0, 1, 0
    while at < size:
        node = nodes[queue[at]]
        weight = node.weight / max(1, state.pieces)
        widths[at], keys[at], weights[at] = 0, node.key, min(weight, MAX_WEIGHT)
        if node.width > 0:
            widths[at], columns[at], links[at] = node.n_joined + node.width, node.column, size
            for child in range(node.link - node.n_joined, node.link + node.width):
                queue[size] = child
                size += 1
            if search.rules.criterion == RATIO and not ranked.columns[node.column].is_nominal:
                first = nodes[node.link]
                first.key = lower_threshold(ranked, search.values, node.column, first.key)
        elif node.link < n_classes or node.link == JOINED:
            columns[at], links[at] = 0, node.link
        else:
            columns[at], links[at] = 0, n_classes + n_leaves
            for code in range(n_classes):
                leaves[n_leaves, code] = tree.leaves[node.link - n_classes, code]
            n_leaves += 1
        at += 1
    forest.node_starts[state.member + 1] = root + size
    forest.leaf_starts[state.member + 1] = first_leaf + n_leaves
    return True
