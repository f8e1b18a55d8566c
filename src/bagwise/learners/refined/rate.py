"""Kernels that rate a candidate tree by the loss reduction per bit of its best subtree."""

import math
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Bools, Floats, Indices, Ints, Singles
from bagwise.jit import inner, kernel
from bagwise.learners.refined.pool import MOST_NODES, Trees
from bagwise.learners.refined.refit import SMALLEST_PROBA

RIDGE = 1.0
_TEST_BITS = 11.0
_LARGEST_VALUE = 3.0


class Prices(NamedTuple):
    bit: float
    tree: float
    condition: float
    leaf: float


class Pruned(NamedTuple):
    """Scratch: a candidate's best subtree, in the pool's numbering."""

    is_test: Bools
    classes: Indices
    values: Floats


@kernel(borrow=True, reorder=True)
def differentiate(odds: Floats, y: Ints, weights: Floats, derivatives: Singles) -> None:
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
def multiply(odds: Floats, leaves: Array, classes: Indices, factors: Floats) -> None:
    for row in range(len(odds)):
        odds[row, classes[leaves[row]]] *= factors[leaves[row]]


@kernel(reorder=True)
def rate(
    candidates: Indices,
    pool: Trees,
    leaves: Array,
    is_stored: Bools,
    derivatives: Singles,
    prices: Prices,
    pruned: Pruned,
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
    prices: Prices,
    worth: Floats,
    pruned: Pruned,
) -> None:
    """From the leaves up, find each node's best subtree, with its gain and bits in `worth`."""
    n_fitted = sums.shape[1] // 2
    for node in range(len(links) - 1, -1, -1):
        left, gain, bits = links[node], -math.inf, prices.leaf
        if left > 0:
            for k in range(2 * n_fitted):
                sums[node, k] = sums[left, k] + sums[left + 1, k]
        for k in range(n_fitted):
            slope, curvature = sums[node, k], sums[node, n_fitted + k] + RIDGE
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
def renumber(links: Array, is_test: Bools) -> tuple[Indices, Array, Array]:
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
