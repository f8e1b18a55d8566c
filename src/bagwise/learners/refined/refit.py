"""The leaves' values, fitted together by coordinate descent on the log loss with a ridge penalty.

The idea is that of Ren, Cao, Wei and Sun, "Global refinement of random forest" (2015).
"""

import math
from typing import NamedTuple, Self

import numpy as np

from bagwise.arrays import Array, Floats, Indices, Ints
from bagwise.jit import kernel
from bagwise.jit.casts import uintp
from bagwise.learners.refined.conditions import TrainingRows
from bagwise.learners.refined.layout import VALUE_BITS
from bagwise.learners.refined.pool import MOST_NODES, Trees
from bagwise.tasks import stop_if_abandoned

_LOWEST = -(2 ** (VALUE_BITS - 1))
_UNCLIPPED = 0.99  # The share of the leaves that rounding leaves within its range.
_SMALLEST_STEP = 1e-3
SMALLEST_PROBA = 1e-30


class Ridge(NamedTuple):
    strength: float
    to_zero: bool = True  # or else to the values that the leaves had


class AdditiveForest(NamedTuple):
    """Each leaf adds its value to the score of its class. The softmax gives the probabilities."""

    trees: Trees
    classes: Indices  # (nodes,)
    values: Floats  # (nodes,)
    bias: Floats  # (classes,)

    def scores(self, leaves: Array) -> Floats:
        scores = np.tile(self.bias, (leaves.shape[1], 1))
        _add_leaves(leaves, self.trees.starts, self.classes, self.values, scores)
        return scores

    def refitted(self, leaves: Array, rows: TrainingRows, ridge: Ridge, sweeps: int) -> Self:
        return self._descend(leaves, rows, ridge, sweeps, 0.0)

    def rounded(self, leaves: Array, rows: TrainingRows, ridge: Ridge) -> tuple[Self, float]:
        """Make the values multiples of a step. Later trees make up for the rounding of earlier."""
        sizes = np.abs(self.values[self.trees.links == 0])
        step = max(_SMALLEST_STEP, np.quantile(sizes, _UNCLIPPED) / ~_LOWEST if len(sizes) else 0)
        return self._descend(leaves, rows, ridge, 2, float(step)), step

    def _descend(
        self, leaves: Array, rows: TrainingRows, ridge: Ridge, sweeps: int, step: float
    ) -> Self:
        values, bias = self.values.copy(), self.bias.copy()
        proba, totals = softmax(self.scores(leaves)), np.bincount(rows.y, rows.weights, len(bias))
        model = self.trees.starts, self.classes, values, values * (not ridge.to_zero)
        for _ in range(sweeps):
            stop_if_abandoned()
            factors = (totals + 0.1) / (rows.weights @ proba + 0.1)
            bias += np.log(factors)
            proba *= factors
            _sweep(leaves, *model, rows.y, rows.weights, ridge.strength, step, proba)
        return self._replace(values=values, bias=bias)


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


@kernel(borrow=True)
def _add_leaves(
    leaves: Array, starts: Indices, classes: Indices, values: Floats, scores: Floats
) -> None:
    for tree in range(len(leaves)):
        for row in range(len(scores)):
            node = uintp(starts[tree] + leaves[tree, row])
            scores[row, uintp(classes[node])] += values[node]


@kernel(reorder=True)
def _sweep(
    leaves: Array,
    starts: Indices,
    classes: Indices,
    values: Floats,
    centres: Floats,
    y: Ints,
    weights: Floats,
    ridge: float,
    step: float,
    odds: Floats,
) -> None:
    """Give each tree's leaves one Newton step. `odds` end as the new probabilities.

    A leaf multiplies its rows' odds by one factor, so no row needs an exponential.
    """
    n_rows, n_classes = odds.shape
    totals = np.zeros(n_rows)
    slopes, curvatures = np.empty(MOST_NODES), np.empty(MOST_NODES)
    for row in range(n_rows):
        for k in range(n_classes):
            totals[row] += odds[row, k]
    for tree in range(len(leaves)):
        at, own = leaves[tree], slice(starts[tree], starts[tree + 1])
        class_of, value_of, centre_of = classes[own], values[own], centres[own]
        for node in range(len(value_of)):
            slopes[node], curvatures[node] = ridge * (centre_of[node] - value_of[node]), ridge
        for row in range(n_rows):
            k = class_of[at[row]]
            p = min(odds[row, uintp(k)] / totals[row], 1.0)
            slopes[at[row]] += weights[row] * ((y[row] == k) - p)
            curvatures[at[row]] += weights[row] * p * (1 - p)
        for node in range(len(value_of)):
            value = value_of[node] + max(-1.0, min(slopes[node] / curvatures[node], 1.0))
            if step > 0:
                value = step * max(_LOWEST, min(np.rint(value / step), ~_LOWEST))
            slopes[node], value_of[node] = math.expm1(value - value_of[node]), value
        for row in range(n_rows):
            scored = uintp(class_of[at[row]])
            change = odds[row, scored] * slopes[at[row]]
            odds[row, scored] += change
            totals[row] += change
    for row in range(n_rows):
        for k in range(n_classes):
            odds[row, k] = max(odds[row, k] / totals[row], SMALLEST_PROBA)
