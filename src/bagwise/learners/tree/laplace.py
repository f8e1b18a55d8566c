"""Laplace's correction of fitted trees' leaves (Provost and Domingos 2003)."""

from dataclasses import replace

import numpy as np

from bagwise.learners.members import Ragged
from bagwise.learners.tree.nodes import TreeMembers


def with_laplace(trees: TreeMembers) -> TreeMembers:
    """Give each leaf (n_k + 1) / (n + K), for its n rows, n_k of them in class k of K."""
    (widths, starts), n_classes = trees.widths, trees.leaves.values.shape[1]
    weights, links = trees.weights.values.astype(np.float64), trees.links.values.copy()
    # A branch without rows predicts as its parent. The grower writes nodes level by level.
    of_parent = np.insert(np.repeat(weights, widths), starts[:-1] - np.arange(len(trees)), 0)
    leaves = np.flatnonzero(widths == 0)
    sizes = np.where(weights > 0, weights, of_parent)[leaves, None]
    member, leaf_starts = starts.searchsorted(leaves, "right") - 1, leaves.searchsorted(starts)
    rows = links[leaves] + (links[leaves] >= n_classes) * trees.leaves.starts[member]
    shares = np.vstack([np.eye(n_classes), trees.leaves.values])[rows]
    links[leaves] = n_classes + np.arange(len(leaves)) - leaf_starts[member]
    corrected = Ragged((sizes * shares + 1) / (sizes + n_classes), leaf_starts)
    return replace(trees, links=Ragged(links, starts), leaves=corrected)
