"""The pool of small bagged trees. Each is grown on the class labels, independently of the rest."""

from itertools import product
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats, Indices, Ints
from bagwise.jit import kernel
from bagwise.learners.protocol import Draws
from bagwise.learners.random_tree import RandomTreeLearner
from bagwise.learners.refined.conditions import Features, TrainingRows
from bagwise.learners.tree.grow import grow_trees
from bagwise.learners.tree.ranks import rank_table
from bagwise.table.schema import Column, Schema
from bagwise.table.table import Table

MOST_NODES = 256  # A node's number fits in a byte.
_DEPTHS = (3, 5, 7)
_SAMPLE_SIZES = (50, 200, 1500)
_MOST_SEARCHED = 32
_MOST_CELLS = 10_000_000  # The grower takes the ranks as doubles.


class Trees(NamedTuple):
    """Tree i has the nodes from `starts[i]`. A link is the tree's own number of the left child.

    The right child follows the left. A leaf has link 0.
    """

    conditions: Indices
    links: Array  # uint8
    starts: Indices

    def leaves(self, features: Features) -> Array:
        """The leaf that each row reaches in each tree, shaped (trees, rows)."""
        leaves = np.zeros((len(self.starts) - 1, features.ranks.shape[1]), dtype=np.uint8)
        tested = features.feature_of[self.conditions]
        cuts = (self.conditions - features.starts[tested]).astype(np.uint8)
        _route(features.ranks, tested, cuts, self.links, self.starts, leaves)
        return leaves


def grow_pool(rows: TrainingRows, n_trees: int, rng: np.random.Generator) -> Trees:
    """Trees of several depths and degrees of randomness, each on a small bootstrap sample."""
    if (most := _MOST_CELLS // len(rows.features.ranks)) < len(rows.y):
        rows = rows.take(rng.choice(len(rows.y), most, replace=False))
    features, y, weights = rows
    n_features, n_classes = len(features.ranks), int(y.max()) + 1
    schema = Schema((Column(""),) * n_features, tuple(range(n_classes)))
    ranked = rank_table(Table(schema, features.ranks.astype(np.float64), y))
    searched = np.clip([2, np.sqrt(n_features), n_features / 2], 1, _MOST_SEARCHED).astype(int)
    kinds = list(product(_DEPTHS, searched.tolist()))
    size = n_trees // len(kinds)
    columns = np.tile(np.arange(n_features, dtype=np.int32), (size, 1))
    parts = []
    for depth, n_searched in kinds:
        learner = RandomTreeLearner(max_depth=depth, max_features=n_searched, random_ties=True)
        counts = _draw_counts(y, weights, size, rng)
        draws = Draws(counts, columns, rng.integers(2**63, size=size, dtype=np.uint64), True)
        plan = learner.plan(schema, n_features)
        parts.append(grow_trees(ranked, *plan, draws, counts.astype(np.float64)))
    grown = type(parts[0]).concat(parts)
    starts, is_test = grown.links.starts, grown.widths.values > 0
    links = np.where(is_test, grown.links.values, 0).astype(np.uint8)
    left = np.repeat(starts[:-1], np.diff(starts)) + links
    cuts = np.where(is_test, grown.keys.values[left], 0).astype(np.intp)
    return Trees(features.starts[grown.columns.values] + cuts, links, starts)


def _draw_counts(y: Ints, weights: Floats, n_trees: int, rng: np.random.Generator) -> Ints:
    """Each tree draws the classes in random proportions, so that some attend to the rare ones."""
    order, totals = y.argsort(kind="stable"), np.bincount(y, weights)
    ends, firsts = weights[order].cumsum(), totals.cumsum() - totals
    counts = np.empty((n_trees, len(y)), dtype=np.int32)
    for own in counts:
        shares = np.sqrt(totals) * rng.exponential(size=len(totals))
        size = min(len(y), rng.choice(_SAMPLE_SIZES))
        classes = np.repeat(np.arange(len(totals)), rng.multinomial(size, shares / shares.sum()))
        drawn = ends[:-1].searchsorted(firsts[classes] + totals[classes] * rng.random(size))
        own[:] = np.bincount(order[drawn], minlength=len(y))
    return counts


@kernel(borrow=True)
def _route(
    ranks: Array, tested: Indices, cuts: Array, links: Array, starts: Indices, leaves: Array
) -> None:
    """One test at a time moves its rows down, which the compiler does many bytes at once."""
    for tree in range(len(leaves)):
        at = leaves[tree]
        for node in range(starts[tree], starts[tree + 1]):
            if links[node] > 0:
                own, cut, left = ranks[tested[node]], cuts[node], links[node]
                number = np.uint8(node - starts[tree])
                for row in range(len(at)):
                    child = np.uint8(left + np.uint8(own[row] > cut))
                    at[row] = child if at[row] == number else at[row]
