"""Putting a node's rows in the order of one column, which is where a tree's time goes.

`load_node` takes the node's rows once. `fill_bins` then turns each column into *bins*: weights with
a rank and a class, in ascending rank. Where a column has few values for the node's size, the bins
come from a histogram, and otherwise each row is a bin and they are sorted.

A node's rows are two arrays, `rows` (uint32) and `weights`. A negative weight marks a row that is
held out for pruning: it travels with the others, and no search sees it.
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Bools, Floats, Indices
from bagwise.jit import inlined, kernel
from bagwise.jit.casts import intp, record, uint32
from bagwise.learners.tree.ranks import Ranked, rank_of
from bagwise.learners.tree.sparse import note_places, sparse_bins
from bagwise.learners.tree.squared_error import label_targets

ROUNDING = 1e-11  # Gains that are closer than this differ only by the order of their sums.
# Of a node's variance. A large offset rounds the targets, and that must not settle ties.
_TARGET_ROUNDING = 1e-4
_BIN = record(rank=np.uint32, label=np.uint32, weight=float)
_ROW = record(row=np.uint32, label=np.uint32, weight=float)
_CUT = record(gain=float, left=float, last=int)
_CLASS = record(
    code=int,
    total=float,
    held_out=float,
    known=float,  # the part of the total that has a value in the binned column
    left=float,
    terms=float,  # x log x of its weights on both sides of a cut
    score=float,  # by which categories are ordered
)
_MOST_BINS = 1 << 16
_BINS_PER_ROW = 3  # With more, walking the empty bins costs more than sorting.
_COPIES = 4
_FEW = 16
_WIDEST_DIGIT = 11


class Workspace(NamedTuple):
    """One thread's scratch arrays. A `label` is an index into `classes`, the node's own classes."""

    loaded: Array
    classes: Array
    label_of_class: Indices  # -1 between uses
    ranks: Array
    bins: Array
    spare: Array
    buckets: Array
    histogram: Floats  # zero between uses
    rare_weights: Floats
    cuts: Array
    in_subset: Bools  # parallel to `ranked.values`: each nominal column's best subset in the node


class Node(NamedTuple):
    """The rows that were loaded last."""

    n_rows: int
    n_classes: int  # present in it
    weight: float
    mistakes: float  # the weight outside its largest class
    information: float  # its weight times its class entropy, in bits
    tie: float  # Gains for each unit of weight that are closer than this count as equal.
    is_numeric: bool  # The rest is for a numeric target (see squared_error.py).
    mean: float
    mean_label: float
    variance: float


def make_workspace(n_rows: int, n_classes: int, n_values: int = 0) -> Workspace:
    """Scratch arrays for nodes of up to `n_rows` rows."""
    capacity = n_rows + max(_FEW, n_classes)
    return Workspace(
        np.empty(capacity, dtype=_ROW),
        np.empty(n_classes, dtype=_CLASS),
        np.full(n_classes, -1, dtype=np.intp),
        np.empty(capacity, dtype=np.uint32),
        np.empty(capacity, dtype=_BIN),
        np.empty(capacity, dtype=_BIN),
        np.empty(1 << _WIDEST_DIGIT, dtype=np.uint32),
        np.zeros(min(_MOST_BINS, _BINS_PER_ROW * capacity)),
        np.empty(_MOST_BINS),
        np.empty(capacity, dtype=_CUT),
        np.empty(n_values, dtype=np.bool_),
    )


@inlined
def x_log_x(table: Floats, x: float) -> float:
    whole = intp(x)
    if np.uintp(whole) < np.uintp(len(table)) and whole == x:
        return table[np.uintp(whole)]
    return x * np.log2(x) if x > 0 else 0.0


@kernel(borrow=True, unroll=False)
def load_node(ranked: Ranked, work: Workspace, rows: Array, weights: Floats) -> Node:
    """Make these rows the ones that `fill_bins` and the searches work on."""
    classes, n_rows, n_classes, previous = work.classes, 0, 0, -1
    for index in range(len(rows)):
        row, weight = rows[index], weights[index]
        code = np.uintp(ranked.y[row])
        if work.label_of_class[code] < 0:
            work.label_of_class[code], new = n_classes, classes[n_classes]
            new.code, new.total, new.held_out = code, 0.0, 0.0
            n_classes += 1
        label = np.uintp(work.label_of_class[code])
        if weight > 0:
            classes[label].total += weight
            if row == previous:  # Another piece of it (see fractions.py).
                work.loaded[np.uintp(n_rows - 1)].weight += weight
                continue
            loaded = work.loaded[np.uintp(n_rows)]
            loaded.row, loaded.label, loaded.weight = row, label, weight
            n_rows, previous = n_rows + 1, intp(row)
        else:
            classes[label].held_out -= weight
    note_places(ranked.sparse, work.loaded, intp(n_rows))
    total = largest = terms = 0.0
    for each in classes[:n_classes]:
        work.label_of_class[each.code] = -1
        total, largest = total + each.total, max(largest, each.total)
        terms += x_log_x(ranked.x_log_x, each.total)
    mistakes, information, tie = total - largest, x_log_x(ranked.x_log_x, total) - terms, ROUNDING
    mean, centre, variance = label_targets(ranked.targets, work.loaded, intp(n_rows), total)
    if variance > 0:
        mistakes, information, tie = total, total, tie + _TARGET_ROUNDING / total
    is_numeric = ranked.targets is not None
    return Node(
        n_rows, n_classes, total, mistakes, information, tie, is_numeric, mean, centre, variance
    )


@inlined
def fill_bins(ranked: Ranked, work: Workspace, node: Node, column: int) -> int:
    """Fill `work.bins` and return their number, or 0 if the column is constant in the node."""
    n_bins = sparse_bins(ranked.sparse, work, node, column)
    if n_bins >= 0:
        return n_bins
    info, ranks = ranked.columns[column], work.ranks
    is_narrow, slot, span = info.is_narrow, info.slot, info.n_values + info.has_missing
    width = node.n_classes if ranked.targets is None else 2
    if is_narrow and _COPIES * span * width <= min(node.n_rows, _MOST_BINS):
        # The whole range makes a short histogram, so the rows are read only once.
        n_bins = _from_histogram(ranked.narrow[slot], ranked.targets, work, node, intp(0), span)
        return n_bins if work.bins[0].rank < work.bins[n_bins - 1].rank else 0
    lowest, highest = span, 0
    for index in range(node.n_rows):
        ranks[index] = rank = rank_of(ranked, is_narrow, slot, work.loaded[index].row)
        lowest, highest = min(lowest, rank), max(highest, rank)
    if lowest >= highest:
        return 0
    span = highest - lowest + 1
    if span * width <= min(_BINS_PER_ROW * node.n_rows, _MOST_BINS):
        return _from_histogram(None, ranked.targets, work, node, lowest, span)
    sort_rows(work, node.n_rows, lowest, span)
    return node.n_rows


@inlined
def _from_histogram(
    by_row: Array | None,
    targets: Floats | None,
    work: Workspace,
    node: Node,
    lowest: int,
    span: int,
) -> int:
    """The ranks are a column's, `by_row`, or else those in `work.ranks`.

    A rank has a cell for each class, or one for its weight and one for its sum of labels.
    """
    width = node.n_classes if targets is None else 2
    histogram, size = work.histogram, span * width
    # Successive rows add to different copies of a crowded histogram, to avoid store-to-load stalls.
    stride = size if 2 * _COPIES * size <= min(node.n_rows, _MOST_BINS) else 0
    for index in range(node.n_rows):
        loaded = work.loaded[index]
        rank = work.ranks[index] if by_row is None else by_row[loaded.row]
        at = (intp(rank) - lowest) * width + (index & (_COPIES - 1)) * stride
        if targets is None:
            histogram[np.uintp(at + loaded.label)] += loaded.weight
        else:
            histogram[np.uintp(at)] += loaded.weight
            histogram[np.uintp(at + 1)] += loaded.weight * loaded.label
    for copy in range(1, _COPIES if stride else 0):
        for at in range(size):
            histogram[at] += histogram[np.uintp(copy * stride + at)]
            histogram[np.uintp(copy * stride + at)] = 0.0
    n_bins, rank, label = 0, lowest, 0
    if targets is not None:
        for at in range(span):
            entry, weight = work.bins[np.uintp(n_bins)], histogram[2 * at]
            mean = histogram[2 * at + 1] / weight if weight > 0 else 0.0
            entry.rank, entry.label, entry.weight = lowest + at, uint32(mean + 0.5), weight
            histogram[2 * at] = histogram[2 * at + 1] = 0.0
            n_bins += weight > 0
        return n_bins
    for at in range(size):
        entry, weight = work.bins[np.uintp(n_bins)], histogram[at]
        entry.rank, entry.label, entry.weight, histogram[at] = rank, label, weight, 0.0
        n_bins += weight > 0
        is_last = label + 1 == node.n_classes
        rank, label = rank + is_last, 0 if is_last else label + 1
    return n_bins


@inlined
def sort_rows(work: Workspace, size: int, lowest: int, span: int) -> None:
    """Fill `work.bins` with `work.loaded` in the order of `work.ranks`, keeping that of equals."""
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
    source, target = (work.spare, work.bins) if n_passes & 1 else (work.bins, work.spare)
    for index in range(size):
        entry, loaded = source[index], work.loaded[index]
        entry.rank, entry.label, entry.weight = work.ranks[index], loaded.label, loaded.weight
    buckets, mask = work.buckets, (1 << digit_bits) - 1
    for done in range(n_passes):
        shift, filled = done * digit_bits, 0
        n_buckets = min(mask, (span - 1) >> shift) + 1
        for digit in range(n_buckets):
            buckets[digit] = 0
        for index in range(size):
            buckets[np.uintp((source[index].rank - lowest) >> shift & mask)] += 1
        for digit in range(n_buckets):
            buckets[digit], filled = filled, filled + buckets[digit]
        for index in range(size):
            bucket = np.uintp((source[index].rank - lowest) >> shift & mask)
            to = buckets[bucket]
            target[to], buckets[bucket] = source[index], to + 1
        source, target = target, source


@inlined
def _sort_few(work: Workspace, size: int, lowest: int) -> None:
    """Rank each row by counting the smaller ones: one vector comparison, and no branch."""
    keys = work.buckets
    for index in range(_FEW):
        keys[index] = (work.ranks[index] - lowest) * _FEW + index if index < size else 1 << 31
    for index in range(size):
        key, n_smaller = keys[index], 0
        for other in range(_FEW):
            n_smaller += keys[other] < key
        entry, loaded = work.bins[np.uintp(n_smaller)], work.loaded[index]
        entry.rank, entry.label, entry.weight = work.ranks[index], loaded.label, loaded.weight
