"""Impurity-based importances, from a fitted tree's arrays alone."""

import math

import numpy as np

from bagwise.arrays import Floats
from bagwise.jit import inlined, kernel
from bagwise.learners.tree.predict import JOINED, Forest


@kernel(unroll=False)
def add_impurity_decreases(forest: Forest, member: int, out: Floats) -> None:
    """Add to each column's entry the weighted entropy that one member's splits on it remove.

    Where the leaves hold one number, it is the squared error that they remove.
    """
    root, n_classes = forest.node_starts[member], forest.leaves.shape[1]
    n_nodes = forest.node_starts[member + 1] - root
    totals, information = np.zeros((n_nodes, n_classes)), np.empty(n_nodes)
    weights = forest.weights[root : root + n_nodes].copy()
    for node in range(n_nodes):  # A tree from scikit-learn gives 0 to the branch that blanks avoid.
        left = forest.links[root + node]
        if forest.widths[root + node] == 2 and min(weights[left], weights[left + 1]) == 0:
            rest = max(weights[node] - weights[left] - weights[left + 1], 0)
            weights[left + (weights[left] > 0)] = rest
    for node in range(n_nodes - 1, -1, -1):  # Children come after their parents.
        width, link = forest.widths[root + node], forest.links[root + node]
        weight, below = weights[node], 0.0
        if width == 0 and link < n_classes:
            totals[node, link] = weight
        elif width == 0 and link != JOINED:
            leaf = forest.leaf_starts[member] + link - n_classes
            for k in range(n_classes):
                totals[node, k] = weight * forest.leaves[leaf, k]
        for child in range(link, link + width):
            below += information[child]
            for k in range(n_classes):
                totals[node, k] += totals[child, k]
        information[node] = _information(totals[node])
        if n_classes == 1:  # Without the targets' sum of squares, which no split changes.
            information[node] = -totals[node, 0] * totals[node, 0] / weight if weight > 0 else 0.0
        if width > 0:
            out[forest.columns[root + node]] += max(information[node] - below, 0.0)


@inlined
def _information(weights: Floats) -> float:
    total = terms = 0.0
    for weight in weights:
        total, terms = total + weight, terms + (weight * math.log2(weight) if weight > 0 else 0.0)
    return total * math.log2(total) - terms if total > 0 else 0.0
