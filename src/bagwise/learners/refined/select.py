"""Choosing trees from the pool, one at a time, by the fall in log loss for their bits.

Each candidate is first pruned to the subtree that is worth most at the current *price* of a bit,
which follows the gain that recent trees gave for theirs. So the members' size needs no setting.

A threshold that is already stored costs less. Every pool tree therefore has a copy whose thresholds
move to the nearest stored ones.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Bools, Floats, Indices, Ints, Singles
from bagwise.jit import inner, kernel
from bagwise.learners.refined.conditions import Rows
from bagwise.learners.refined.layout import leaf_bits, refined_flash
from bagwise.learners.refined.pool import MOST_NODES, Trees
from bagwise.learners.refined.refit import SMALLEST_PROBA, Forest, Ridge, softmax
from bagwise.table.schema import Schema
from bagwise.tasks import stop_if_abandoned

FAST = 0.6  # The shrinkage where bytes are short. At it, the leaves are refitted along the way.
_RIDGE = 1.0
_CANDIDATES = 24  # rated for each choice: half by their last rating, half at random
_PRICE_SHARE = 0.7
_TEST_BITS, _CONDITION_BITS = 11.0, 14.0
# A tree is charged extra bits as the forest grows, so that a large one takes few choices.
_TREE_BITS, _TREE_SHARE = 2.0, 0.004
_LARGEST_VALUE = 3.0
_TRIES_TO_FILL = 6
_ROUNDS_TO_PRICE = 8  # before the first choice
_SWEEPS = 4


class _Prices(NamedTuple):
    bit: float
    tree: float
    condition: float
    leaf: float


class _Pruned(NamedTuple):
    """Scratch: a candidate's best subtree, in the pool's numbering."""

    is_test: Bools
    classes: Indices
    values: Floats


class Selection:
    """A forest that grows on some rows. A new leaf takes the share `shrinkage` of a Newton step."""

    def __init__(
        self, pool: Trees, rows: Rows, schema: Schema, shrinkage: float, rng: np.random.Generator
    ) -> None:
        self.pool, self.rows, self.schema, self.rng = pool, rows, schema, rng
        self.shrinkage = shrinkage
        self._original_leaves = pool.leaves(rows.features)
        self._is_stored = np.zeros(len(rows.features.feature_of), dtype=np.bool_)
        self._ratings = np.full(2 * len(self._original_leaves), np.inf)
        self._price = 0.0
        self._sizes: list[int] = []
        totals = np.bincount(rows.y, rows.weights, schema.n_classes)
        none = np.empty(0, dtype=np.intp)
        empty = Trees(none, none.astype(np.uint8), np.zeros(1, dtype=np.intp))
        self.forest = Forest(empty, none, np.empty(0), np.log(totals + 0.1))
        self.leaves = empty.leaves(rows.features)
        self.flash = self._flash(self._is_stored, self._sizes)

    def grow_to(self, flash: float, limit: float) -> None:
        """Add trees until the model takes `flash` bytes, and never more than `limit`."""
        rows, n_classes = self.rows, self.schema.n_classes
        pool, pool_leaves = self._with_moved_copies()
        proba = softmax(self.forest.scores(self.leaves))
        derivatives = np.empty((len(proba), 2 * (n_classes if n_classes > 2 else 1)), np.float32)
        pruned = _Pruned(
            np.zeros(MOST_NODES, bool), np.zeros(MOST_NODES, np.intp), np.zeros(MOST_NODES)
        )
        added, too_large = [], 0
        while self.flash < flash and too_large < _TRIES_TO_FILL:
            stop_if_abandoned()
            _differentiate(proba, rows.y, rows.weights, derivatives)
            for _ in range(0 if self._price else _ROUNDS_TO_PRICE):
                self._choose(pool, pool_leaves, derivatives, too_large, pruned)
            chosen = self._choose(pool, pool_leaves, derivatives, too_large, pruned)
            if chosen < 0:
                break
            own = slice(pool.starts[chosen], pool.starts[chosen + 1])
            nodes, links, new_number = _renumber(pool.links[own], pruned.is_test)
            conditions, is_stored = pool.conditions[own][nodes], self._is_stored.copy()
            is_stored[conditions[links > 0]] = True
            sizes = [*self._sizes, len(nodes) // 2]
            if (new_size := self._flash(is_stored, sizes)) > limit:
                too_large += 1
                continue
            self.flash, self._is_stored, self._sizes = new_size, is_stored, sizes
            values = np.where(links > 0, 0, self.shrinkage * pruned.values[nodes])
            classes, leaves = pruned.classes[nodes], new_number.take(pool_leaves[chosen])
            _multiply(proba, leaves, classes, np.exp(values))
            added.append((conditions, links, classes, values, leaves[None]))
        self._append(added)
        if self.shrinkage == FAST:
            self.forest = self.forest.refitted(self.leaves, rows, Ridge(_RIDGE), _SWEEPS)

    def _choose(
        self, pool: Trees, leaves: Array, derivatives: Singles, too_large: int, pruned: _Pruned
    ) -> int:
        """The best candidate, or −1 if none has a gain. Near the limit, bits get dearer."""
        half, dearer = _CANDIDATES // 2, 2.0**too_large
        best_before = np.argsort(-self._ratings, kind="stable")[:half]
        candidates = np.append(best_before, self.rng.integers(len(leaves), size=half))
        prices = _Prices(
            _PRICE_SHARE * self._price * dearer,
            (_TREE_BITS + _TREE_SHARE * self.flash) / dearer**2,
            _CONDITION_BITS * self.shrinkage / FAST * dearer,
            float(leaf_bits(self.schema.n_classes)),
        )
        ratings = _rate(candidates, pool, leaves, self._is_stored, derivatives, prices, pruned)
        best, rating = candidates[ratings.argmax()], ratings.max()
        if not rating > 0:
            return -1
        self._price += (rating - self._price) * (0.3 if self._price else 1)
        self._ratings[candidates] = ratings / self._price
        self._ratings[best] *= 0.3  # Once added, it has less to give.
        return int(best)

    def _with_moved_copies(self) -> tuple[Trees, Array]:
        pool, feature_of = self.pool, self.rows.features.feature_of
        stored, moved = np.flatnonzero(self._is_stored), pool.conditions
        if len(stored):
            after = stored.searchsorted(moved)
            around = stored[np.clip([after - 1, after], 0, len(stored) - 1)]
            distances = np.where(feature_of[around] == feature_of[moved], abs(around - moved), 1e9)
            nearest = np.where(distances[0] <= distances[1], *around)
            moved = np.where(distances.min(axis=0) < 1e9, nearest, moved)
        both = Trees(
            np.append(pool.conditions, moved),
            np.tile(pool.links, 2),
            np.append(pool.starts, pool.starts[-1] + pool.starts[1:]),
        )
        moved_leaves = pool._replace(conditions=moved).leaves(self.rows.features)
        return both, np.vstack([self._original_leaves, moved_leaves])

    def _flash(self, is_stored: Bools, sizes: list[int]) -> int:
        columns, keys, _ = self.rows.features.conditions.take(np.flatnonzero(is_stored))
        n_tests = np.array(sizes, dtype=np.intp)
        return refined_flash(columns, keys, self.schema.arities, n_tests, self.schema.n_classes)

    def _append(self, added: Sequence[tuple[Array, ...]]) -> None:
        old = self.forest
        before = (old.trees.conditions, old.trees.links, old.classes, old.values, self.leaves)
        conditions, links, classes, values, self.leaves = map(
            np.concatenate, zip(before, *added, strict=True)
        )
        starts = np.cumsum([0, *(2 * size + 1 for size in self._sizes)])
        self.forest = Forest(Trees(conditions, links, starts), classes, values, old.bias)


@kernel(borrow=True, reorder=True)
def _differentiate(odds: Floats, y: Ints, weights: Floats, derivatives: Singles) -> None:
    """Normalise the odds, and give each row's slopes and then its curvatures, by class."""
    n_classes, n_fitted = odds.shape[1], derivatives.shape[1] // 2
    for row in range(len(odds)):
        total = 0.0
        for k in range(n_classes):
            total += odds[row, k]
        for k in range(n_classes):
            odds[row, k] = max(odds[row, k] / total, SMALLEST_PROBA)
        for k in range(n_fitted):
            p = odds[row, k]
            derivatives[row, k] = weights[row] * ((y[row] == k) - p)
            derivatives[row, n_fitted + k] = weights[row] * p * (1 - p)


@kernel(borrow=True)
def _multiply(odds: Floats, leaves: Array, classes: Indices, factors: Floats) -> None:
    for row in range(len(odds)):
        odds[row, classes[leaves[row]]] *= factors[leaves[row]]


@kernel(reorder=True)
def _rate(
    candidates: Indices,
    pool: Trees,
    leaves: Array,
    is_stored: Bools,
    derivatives: Singles,
    prices: _Prices,
    pruned: _Pruned,
) -> Floats:
    """Each candidate's gain for a bit. `pruned` ends as the first of the best."""
    width = derivatives.shape[1]
    sums, worth = np.empty((MOST_NODES, width), dtype=np.float32), np.empty((MOST_NODES, 2))
    ratings, best = np.zeros(len(candidates)), 0
    for index in range(len(candidates) + 1):
        tree = candidates[index if index < len(candidates) else best]
        at, own = leaves[tree], slice(pool.starts[tree], pool.starts[tree + 1])
        for node in range(len(pool.links[own])):
            for k in range(width):
                sums[node, k] = 0
        if width == 2:
            for row in range(len(at)):
                sums[at[row], 0] += derivatives[row, 0]
                sums[at[row], 1] += derivatives[row, 1]
        else:
            for row in range(len(at)):
                node = at[row]
                for k in range(width):
                    sums[node, k] += derivatives[row, k]
        _prune(pool.conditions[own], pool.links[own], is_stored, sums, prices, worth, pruned)
        if index < len(candidates) and pruned.is_test[0]:
            ratings[index] = worth[0, 0] / (worth[0, 1] + prices.tree)
            best = index if ratings[index] > ratings[best] else best
    return ratings


@inner
def _prune(
    conditions: Indices,
    links: Array,
    is_stored: Bools,
    sums: Singles,
    prices: _Prices,
    worth: Floats,
    pruned: _Pruned,
) -> None:
    """From the leaves up, find each node's best subtree, with its gain and bits in `worth`."""
    n_fitted = sums.shape[1] // 2
    for node in range(len(links) - 1, -1, -1):
        left, gain, bits = links[node], -math.inf, prices.leaf
        if left > 0:
            for k in range(2 * n_fitted):
                sums[node, k] = sums[left, k] + sums[left + 1, k]
        for k in range(n_fitted):
            slope, curvature = sums[node, k], sums[node, n_fitted + k] + _RIDGE
            value = max(-_LARGEST_VALUE, min(slope / curvature, _LARGEST_VALUE))
            if value * (slope - curvature * value / 2) > gain:
                gain = value * (slope - curvature * value / 2)
                pruned.classes[node], pruned.values[node] = k, value
        pruned.is_test[node] = False
        if left > 0:
            split_gain = worth[left, 0] + worth[left + 1, 0]
            split_bits = worth[left, 1] + worth[left + 1, 1] + _TEST_BITS
            split_bits += 0.0 if is_stored[conditions[node]] else prices.condition
            if node == 0 or split_gain - gain > prices.bit * (split_bits - bits):
                gain, bits, pruned.is_test[node] = split_gain, split_bits, True
        worth[node, 0], worth[node, 1] = gain, bits


@kernel
def _renumber(links: Array, is_test: Bools) -> tuple[Indices, Array, Array]:
    """The pruned tree's nodes, their new links, and the new node for each old one."""
    nodes, new_links = np.zeros(len(links), dtype=np.intp), np.zeros(len(links), dtype=np.uint8)
    new_number, n_nodes = np.zeros(len(links), dtype=np.uint8), 1
    for node in range(len(links)):
        left, number = links[node], new_number[node]
        if left > 0 and nodes[number] == node and is_test[node]:
            new_links[number], nodes[n_nodes], nodes[n_nodes + 1] = n_nodes, left, left + 1
            new_number[left], new_number[left + 1] = n_nodes, n_nodes + 1
            n_nodes += 2
        elif left > 0:
            new_number[left] = new_number[left + 1] = number
    return nodes[:n_nodes], new_links[:n_nodes], new_number
