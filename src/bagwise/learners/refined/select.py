"""Choosing trees from the pool, one at a time, by the fall in log loss for their bits.

Each candidate is first pruned to the subtree that is worth most at the current *price* of a bit,
which follows the gain that recent trees gave for theirs. So the members' size needs no setting.

A threshold that is already stored costs less. Every pool tree therefore has a copy whose thresholds
move to the nearest stored ones.
"""

from collections.abc import Sequence

import numpy as np

from bagwise.arrays import Array, Bools, Singles
from bagwise.learners.refined.conditions import TrainingRows
from bagwise.learners.refined.layout import leaf_bits, refined_flash
from bagwise.learners.refined.pool import MOST_NODES, Trees
from bagwise.learners.refined.rate import (
    RIDGE,
    Prices,
    Pruned,
    differentiate,
    multiply,
    rate,
    renumber,
)
from bagwise.learners.refined.refit import AdditiveForest, Ridge, softmax
from bagwise.table.schema import Schema
from bagwise.tasks import stop_if_abandoned

FAST = 0.6  # The shrinkage for tight budgets. With it, the leaves are refitted as the forest grows.
_CANDIDATES = 24  # rated for each choice: half by their last rating, half at random
_PRICE_SHARE = 0.7
_CONDITION_BITS = 14.0
# A tree is charged extra bits as the forest grows, so that a large one takes few choices.
_TREE_BITS, _TREE_SHARE = 2.0, 0.004
_TRIES_TO_FILL = 6
_ROUNDS_TO_PRICE = 8  # before the first choice
_SWEEPS = 4


class TreeSelector:
    """A forest that grows on some rows. A new leaf takes the share `shrinkage` of a Newton step."""

    def __init__(
        self,
        pool: Trees,
        rows: TrainingRows,
        schema: Schema,
        shrinkage: float,
        rng: np.random.Generator,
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
        self.forest = AdditiveForest(empty, none, np.empty(0), np.log(totals + 0.1))
        self.leaves = empty.leaves(rows.features)
        self.flash = self._flash(self._is_stored, self._sizes)

    def grow_to(self, flash: float, limit: float) -> None:
        """Add trees until the model takes `flash` bytes, and never more than `limit`."""
        rows, n_classes = self.rows, self.schema.n_classes
        pool, pool_leaves = self._with_moved_copies()
        proba = softmax(self.forest.scores(self.leaves))
        derivatives = np.empty((len(proba), 2 * (n_classes if n_classes > 2 else 1)), np.float32)
        pruned = Pruned(
            np.zeros(MOST_NODES, bool), np.zeros(MOST_NODES, np.intp), np.zeros(MOST_NODES)
        )
        added, too_large = [], 0
        while self.flash < flash and too_large < _TRIES_TO_FILL:
            stop_if_abandoned()
            differentiate(proba, rows.y, rows.weights, derivatives)
            for _ in range(0 if self._price else _ROUNDS_TO_PRICE):
                self._choose(pool, pool_leaves, derivatives, too_large, pruned)
            chosen = self._choose(pool, pool_leaves, derivatives, too_large, pruned)
            if chosen < 0:
                break
            own = slice(pool.starts[chosen], pool.starts[chosen + 1])
            nodes, links, new_number = renumber(pool.links[own], pruned.is_test)
            conditions, is_stored = pool.conditions[own][nodes], self._is_stored.copy()
            is_stored[conditions[links > 0]] = True
            sizes = [*self._sizes, len(nodes) // 2]
            if (new_size := self._flash(is_stored, sizes)) > limit:
                too_large += 1
                continue
            self.flash, self._is_stored, self._sizes = new_size, is_stored, sizes
            values = np.where(links > 0, 0, self.shrinkage * pruned.values[nodes])
            classes, leaves = pruned.classes[nodes], new_number.take(pool_leaves[chosen])
            multiply(proba, leaves, classes, np.exp(values))
            added.append((conditions, links, classes, values, leaves[None]))
        self._append(added)
        if self.shrinkage == FAST:
            self.forest = self.forest.refitted(self.leaves, rows, Ridge(RIDGE), _SWEEPS)

    def _choose(
        self, pool: Trees, leaves: Array, derivatives: Singles, too_large: int, pruned: Pruned
    ) -> int:
        """The best candidate, or −1 if none lowers the loss. Bits cost more near `limit`."""
        half, dearer = _CANDIDATES // 2, 2.0**too_large
        best_before = np.argsort(-self._ratings, kind="stable")[:half]
        candidates = np.append(best_before, self.rng.integers(len(leaves), size=half))
        prices = Prices(
            _PRICE_SHARE * self._price * dearer,
            (_TREE_BITS + _TREE_SHARE * self.flash) / dearer**2,
            _CONDITION_BITS * self.shrinkage / FAST * dearer,
            float(leaf_bits(self.schema.n_classes)),
        )
        ratings = rate(candidates, pool, leaves, self._is_stored, derivatives, prices, pruned)
        best, rating = candidates[ratings.argmax()], ratings.max()
        if not rating > 0:
            return -1
        self._price += (rating - self._price) * (0.3 if self._price else 1)
        self._ratings[candidates] = ratings / self._price
        self._ratings[best] *= 0.3  # Adding it again would gain less.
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
        self.forest = AdditiveForest(Trees(conditions, links, starts), classes, values, old.bias)
