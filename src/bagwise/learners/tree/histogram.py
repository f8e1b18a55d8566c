"""Putting a node's rows in the order of one column, which is where a tree's time goes.

`load_node` takes the node's rows once. `tally` then turns each column into *cells*: weights with a
rank and a class, in ascending rank. Where a column has few values for the node's size, the cells
come from a histogram, and otherwise each row is a cell and they are sorted.

A node's rows are two arrays, `rows` (uint32) and `weights`. A negative weight marks a row that is
held out for pruning: it travels with the others, and no search sees it.
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats, Indices
from bagwise.jit import inlined, kernel
from bagwise.jit.casts import intp
from bagwise.jit.vectors import keep_loops_rolled
from bagwise.learners.tree.ranks import Ranked, rank_of

_CELL = np.dtype([("rank", np.uint32), ("label", np.uint32), ("weight", np.float64)], align=True)
_ROW = np.dtype([("row", np.uint32), ("label", np.uint32), ("weight", np.float64)], align=True)
_CUT = np.dtype([("gain", np.float64), ("left", np.float64), ("place", np.intp)], align=True)
_CLASS = np.dtype(
    [
        ("code", np.intp),
        ("total", np.float64),
        ("held_out", np.float64),
        ("known", np.float64),  # the part of the total that has a value in the tallied column
        ("left", np.float64),
        ("terms", np.float64),  # x log x of its weights on both sides of a cut
    ],
    align=True,
)
_MOST_BINS = 1 << 16
_BINS_PER_ROW = 3  # With more, walking the empty bins costs more than sorting.
_COPIES = 4
_FEW = 16
_WIDEST_DIGIT = 11


class Workspace(NamedTuple):
    """One thread's scratch arrays. A `label` is a place in `classes`, the node's own classes."""

    loaded: Array
    classes: Array
    label_of_class: Indices  # -1 between uses
    ranks: Array
    cells: Array
    spare: Array
    buckets: Array
    histogram: Floats  # zero between uses
    flag_weights: Floats
    cuts: Array


class Node(NamedTuple):
    """The rows that were loaded last."""

    n_rows: int
    n_classes: int  # present in it
    weight: float
    mistakes: float  # the weight outside its largest class
    information: float  # its weight times its class entropy, in bits


def make_workspace(n_rows: int, n_classes: int) -> Workspace:
    """Room for nodes of up to `n_rows` rows."""
    room = n_rows + max(_FEW, n_classes)
    return Workspace(
        np.empty(room, dtype=_ROW),
        np.empty(n_classes, dtype=_CLASS),
        np.full(n_classes, -1, dtype=np.intp),
        np.empty(room, dtype=np.uint32),
        np.empty(room, dtype=_CELL),
        np.empty(room, dtype=_CELL),
        np.empty(1 << _WIDEST_DIGIT, dtype=np.uint32),
        np.zeros(min(_MOST_BINS, _BINS_PER_ROW * room)),
        np.empty(_MOST_BINS),
        np.empty(room, dtype=_CUT),
    )


@inlined
def x_log_x(table: Floats, x: float) -> float:
    whole = intp(x)
    if np.uintp(whole) < np.uintp(len(table)) and whole == x:
        return table[np.uintp(whole)]
    return x * np.log2(x) if x > 0 else 0.0


@kernel(borrow=True)
def load_node(ranked: Ranked, work: Workspace, rows: Array, weights: Floats) -> Node:
    """Make these rows the ones that `tally` and the searches work on."""
    keep_loops_rolled()
    classes, n_rows, n_classes = work.classes, 0, 0
    for place in range(len(rows)):
        row, weight = rows[place], weights[place]
        code = np.uintp(ranked.y[row])
        if work.label_of_class[code] < 0:
            work.label_of_class[code], new = n_classes, classes[n_classes]
            new.code, new.total, new.held_out = code, 0.0, 0.0
            n_classes += 1
        label = np.uintp(work.label_of_class[code])
        if weight > 0:
            classes[label].total += weight
            loaded = work.loaded[np.uintp(n_rows)]
            loaded.row, loaded.label, loaded.weight = row, label, weight
            n_rows += 1
        else:
            classes[label].held_out -= weight
    total = largest = terms = 0.0
    for each in classes[:n_classes]:
        work.label_of_class[each.code] = -1
        total, largest = total + each.total, max(largest, each.total)
        terms += x_log_x(ranked.x_log_x, each.total)
    return Node(n_rows, n_classes, total, total - largest, x_log_x(ranked.x_log_x, total) - terms)


@inlined
def tally(ranked: Ranked, work: Workspace, node: Node, column: int) -> int:
    """Fill `work.cells` and return their number, or 0 if the column is constant in the node."""
    keep_loops_rolled()
    about, ranks = ranked.columns[column], work.ranks
    is_narrow, where = about.is_narrow, about.place
    lowest, highest = about.n_values, 0
    for place in range(node.n_rows):
        ranks[place] = rank = rank_of(ranked, is_narrow, where, work.loaded[place].row)
        lowest, highest = min(lowest, rank), max(highest, rank)
    if lowest >= highest:
        return 0
    span = highest - lowest + 1
    if span * node.n_classes <= min(_BINS_PER_ROW * node.n_rows, _MOST_BINS):
        return _cells_from_histogram(work, node, lowest, span)
    sort_cells(work, node.n_rows, lowest, span)
    return node.n_rows


@inlined
def _cells_from_histogram(work: Workspace, node: Node, lowest: int, span: int) -> int:
    keep_loops_rolled()
    histogram, n_bins = work.histogram, span * node.n_classes
    # Successive rows add to different copies of a crowded histogram, so as not to wait in line.
    stride = n_bins if 2 * _COPIES * n_bins <= min(node.n_rows, _MOST_BINS) else 0
    for place in range(node.n_rows):
        loaded = work.loaded[place]
        slot = (work.ranks[place] - lowest) * node.n_classes + loaded.label
        histogram[np.uintp(slot + (place & (_COPIES - 1)) * stride)] += loaded.weight
    for copy in range(1, _COPIES if stride else 0):
        for slot in range(n_bins):
            histogram[slot] += histogram[np.uintp(copy * stride + slot)]
            histogram[np.uintp(copy * stride + slot)] = 0.0
    n_cells, rank, label = 0, lowest, 0
    for slot in range(n_bins):
        cell, weight = work.cells[np.uintp(n_cells)], histogram[slot]
        cell.rank, cell.label, cell.weight, histogram[slot] = rank, label, weight, 0.0
        n_cells += weight > 0
        is_last = label + 1 == node.n_classes
        rank, label = rank + is_last, 0 if is_last else label + 1
    return n_cells


@inlined
def sort_cells(work: Workspace, size: int, lowest: int, span: int) -> None:
    """Fill `work.cells` with `work.loaded` in the order of `work.ranks`, keeping that of equals."""
    keep_loops_rolled()
    if size <= _FEW and span < 1 << 27:
        _sort_few(work, size, lowest)
        return
    # A radix sort, with about as many buckets as there are rows.
    n_bits, digit_bits = 1, 5
    while 1 << n_bits < span:
        n_bits += 1
    while 1 << digit_bits < 4 * size and digit_bits < _WIDEST_DIGIT:
        digit_bits += 1
    n_passes = (n_bits + digit_bits - 1) // digit_bits
    digit_bits = (n_bits + n_passes - 1) // n_passes
    source, target = (work.spare, work.cells) if n_passes & 1 else (work.cells, work.spare)
    for place in range(size):
        cell, loaded = source[place], work.loaded[place]
        cell.rank, cell.label, cell.weight = work.ranks[place], loaded.label, loaded.weight
    buckets, mask = work.buckets, (1 << digit_bits) - 1
    for done in range(n_passes):
        shift, filled = done * digit_bits, 0
        n_buckets = min(mask, (span - 1) >> shift) + 1
        for digit in range(n_buckets):
            buckets[digit] = 0
        for place in range(size):
            buckets[np.uintp((source[place].rank - lowest) >> shift & mask)] += 1
        for digit in range(n_buckets):
            buckets[digit], filled = filled, filled + buckets[digit]
        for place in range(size):
            bucket = np.uintp((source[place].rank - lowest) >> shift & mask)
            to = buckets[bucket]
            target[to], buckets[bucket] = source[place], to + 1
        source, target = target, source


@inlined
def _sort_few(work: Workspace, size: int, lowest: int) -> None:
    """Place each row by counting the smaller ones: one vector comparison, and nothing to guess."""
    keys = work.buckets
    for place in range(_FEW):
        keys[place] = (work.ranks[place] - lowest) * _FEW + place if place < size else 1 << 31
    for place in range(size):
        key, n_smaller = keys[place], 0
        for other in range(_FEW):
            n_smaller += keys[other] < key
        cell, loaded = work.cells[np.uintp(n_smaller)], work.loaded[place]
        cell.rank, cell.label, cell.weight = work.ranks[place], loaded.label, loaded.weight
