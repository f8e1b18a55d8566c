"""Sending rows down trees. The format and the order of the arithmetic are set out in nodes.py."""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats, Indices, Ints, Singles
from bagwise.jit import inlined, inner, kernel
from bagwise.jit.casts import uint32

JOINED = 2**32 - 1  # The link of a branch that shares the subtree of the last branch but one.
_VALUES_PER_BLOCK = 32_768  # A block of rows stays in the cache while all members visit it.
_MIN_BLOCK = 256


class Forest(NamedTuple):
    """The arrays of TreeMembers, in the form that a kernel takes. Released pickles name it."""

    widths: Array
    columns: Array
    links: Array
    keys: Floats
    weights: Singles
    leaves: Floats
    node_starts: Indices
    leaf_starts: Indices


@kernel(unroll=False)
def add_trees(
    forest: Forest, values: Floats, arities: Ints, factors: Floats, vote: bool, out: Floats
) -> None:
    """Add each member's probabilities or votes, times its factor, to `out`.

    `out` is (members, rows, classes), or (1, rows, classes) to sum over the members.
    """
    n_rows, n_classes = out.shape[1:]
    proba = np.empty(n_classes)
    waiting, masses = np.empty(0, dtype=np.intp), np.empty(0)
    block_size = max(_MIN_BLOCK, _VALUES_PER_BLOCK // len(values))
    reached = np.empty(min(block_size, n_rows), dtype=np.uint32)
    moving = np.empty(len(reached), dtype=np.uint32)
    for start in range(0, n_rows, block_size):
        size = min(block_size, n_rows - start)
        for member in range(len(factors)):
            root, first_leaf = forest.node_starts[member], forest.leaf_starts[member]
            target, factor = min(member, len(out) - 1), factors[member]
            _descend(forest, root, values, arities, start, size, reached, moving)
            for row in range(start, start + size):
                node = root + reached[row - start]
                if forest.widths[node] == 0 and forest.links[node] < n_classes:
                    out[target, row, forest.links[node]] += factor
                    continue
                n_nodes = forest.node_starts[member + 1] - root
                if forest.widths[node] > 0 and len(waiting) < n_nodes:
                    waiting, masses = np.empty(n_nodes, dtype=np.intp), np.empty(n_nodes)
                _mix(forest, root, first_leaf, node, values, arities, row, waiting, masses, proba)
                _add(proba, factor, vote, out, target, row)


@inner
def _descend(
    forest: Forest,
    root: int,
    values: Floats,
    arities: Ints,
    start: int,
    size: int,
    reached: Array,
    moving: Array,
) -> None:
    """Move a block of rows down to their leaves, or to the first test of a missing value.

    All rows take one step before any takes the next, so their waits for memory overlap.
    """
    widths, columns = forest.widths[root:], forest.columns[root:]
    links, keys = forest.links[root:], forest.keys[root:]
    for lane in range(size):
        reached[lane], moving[lane] = 0, lane
    n_moving = size if widths[0] > 0 else 0
    while n_moving > 0:
        kept = 0
        for index in range(n_moving):
            row = moving[index]
            node = reached[row]
            value = values[columns[node], np.uint64(start + row)]
            if np.isnan(value):
                continue
            child = _branch(keys, links, node, widths[node], value, arities[columns[node]] > 0)
            reached[row], moving[np.uint64(kept)] = child, row
            kept += widths[np.uint64(child)] > 0
        n_moving = kept


@inlined
def _branch(keys: Floats, links: Array, node: int, width: int, value: float, nominal: bool) -> int:
    """The child that takes a known value."""
    first = links[node]
    if not nominal:
        return first + (value > keys[first])
    last = first + width - 1
    last -= np.isnan(keys[np.uint64(last)])
    child, span = first + 0, last - first
    while span > 1:
        half = span >> 1
        child += half * (keys[np.uint64(child + half)] <= value)
        span -= half
    own = last - 1 if links[np.uint64(child)] == JOINED else child
    return own if keys[np.uint64(child)] == value else last


@inlined
def _mix(
    forest: Forest,
    root: int,
    first_leaf: int,
    node: int,
    values: Floats,
    arities: Ints,
    row: int,
    waiting: Indices,
    masses: Floats,
    proba: Floats,
) -> None:
    """Fill `proba` with one row's distribution under a node, depth first."""
    n_classes, n_waiting, mass = len(proba), 0, 1.0
    keys, links = forest.keys[root:], forest.links[root:]
    for k in range(n_classes):
        proba[k] = 0.0
    while True:
        width, link = forest.widths[node], forest.links[node]
        if width > 0:
            first, column = root + link, forest.columns[node]
            value, last = values[column, row], first + width - 1
            if not np.isnan(value):
                node = root + _branch(
                    keys, links, uint32(node - root), width, value, arities[column] > 0
                )
                continue
            if np.isnan(forest.keys[last]):
                node = last
                continue
            total = 0.0
            for child in range(first, last + 1):
                total += forest.weights[child]
            for child in range(last, first - 1, -1):
                waiting[n_waiting] = child
                masses[n_waiting] = mass * (forest.weights[child] / total)
                n_waiting += forest.weights[child] > 0
        elif link < n_classes:
            proba[link] += mass
        else:
            for k in range(n_classes):
                proba[k] += mass * forest.leaves[first_leaf + link - n_classes, k]
        if n_waiting == 0:
            return
        n_waiting -= 1
        node, mass = waiting[n_waiting], masses[n_waiting]


@inlined
def _add(proba: Floats, factor: float, vote: bool, out: Floats, target: int, row: int) -> None:
    if vote:
        largest = 0
        for k in range(1, len(proba)):
            if proba[k] > proba[largest]:
                largest = k
        out[target, row, largest] += factor
    else:
        for k in range(len(proba)):
            out[target, row, k] += factor * proba[k]
