"""Supervised discretisation by minimum description length (Fayyad and Irani 1993).

The best cut never falls inside a run of values that all have one class, so a sorted column is first
reduced to *blocks*: such a run, or one value that several classes share. An *item* is the rows of
one class in one block.

    value   1  2  2  3  3  4  5
    class   a  a  a  a  b  b  b
    block   0  0  0  1  1  2  2
    item    0  0  0  1  2  3  3

This holds for any subset of the rows too, which is discretised by giving the items its weights.
"""

import math
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats, Ints
from bagwise.jit import kernel
from bagwise.jit.casts import bool_, intp, uint32, uintp
from bagwise.learners.common.value_order import midpoint
from bagwise.learners.protocol import Draws
from bagwise.table.table import Table

_TIE = 1e-11  # Entropies closer than this are equal, and the first cut wins.
_NO_CUT = 1e300  # The score of a cut inside a block.
_LABEL_BITS = np.log2(np.maximum(3.0 ** np.arange(41) - 2, 1))


class Items(NamedTuple):
    classes: Array
    blocks: Array
    bounds: Floats  # (items, 2): the lowest and the highest value
    amounts: Floats  # (items, 2): the weight, and the size, which sets the MDL cost of a cut


class Scratch(NamedTuple):
    sides: Floats  # before and after each cut, in threes: information, weight, number of classes
    totals: Floats  # for each class, in twos: its weight, and x log x of that


class _Interval(NamedTuple):
    """An interval. Its information is its weight times its class entropy, in bits."""

    least: float  # the information in both sides of the best cut
    information: float
    weight: float
    size: float
    n_present: int  # classes


def bits_table(table: Table, draws: Draws) -> Floats:
    """A lookup table of x log2 x for whole weights x. It is empty if the rows are weighted."""
    whole = np.arange(draws.counts.sum(axis=1).max() + 1 if table.weights is None else 0)
    return whole * np.log2(np.maximum(whole, 1))


@kernel
def empty_items(capacity: int) -> Items:
    classes, blocks = np.empty(capacity, dtype=np.uint32), np.empty(capacity, dtype=np.uint32)
    return Items(classes, blocks, np.empty((capacity, 2)), np.empty((capacity, 2)))


@kernel
def make_scratch(n_items: int, n_classes: int) -> Scratch:
    return Scratch(np.zeros((2, 3 * n_items + 3)), np.empty(2 * n_classes))


@kernel(borrow=True)
def add_items(
    x: Floats,
    rows: Ints,
    y: Ints,
    weight: Floats,
    counts: Ints,
    items: Items,
    first: int,
    item_of_row: Array,
) -> int:
    """Reduce sorted rows to items, numbered from `first`, and return the next free number.

    An item's size is the sum of its rows' `counts`. Without counts, the sizes add up to the number
    of distinct values.
    """
    classes, blocks, bounds, amounts = items
    free, block, run_class, start = first, first, -1, 0
    while start < len(rows):
        value, only_class, stop = x[rows[start]], y[rows[start]], start + 1
        while stop < len(rows) and x[rows[stop]] == value:
            only_class = only_class if y[rows[stop]] == only_class else -1
            stop += 1
        if only_class < 0 or only_class != run_class:
            block = free
        for row in rows[start:stop]:
            item = block
            while item < free and classes[item] != y[row]:
                item += 1
            if item == free:
                classes[item], blocks[item], bounds[item, 0] = y[row], block, value
                amounts[item, 0], amounts[item, 1] = 0.0, 0.0
                free += 1
            item_of_row[row], bounds[item, 1] = item, value
            amounts[item, 0] += weight[row]
            amounts[item, 1] += counts[row] if len(counts) else row == rows[start]
        run_class, start = only_class, stop
    return free


@kernel
def column_cuts(
    x: Floats, rows: Ints, y: Ints, weight: Floats, counts: Ints, n_classes: int, xlogx: Floats
) -> Floats:
    """The thresholds for one column's sorted rows. `counts` is as for `add_items`."""
    items, starts = empty_items(len(rows)), np.empty(len(x), dtype=np.uint32)
    n_items = add_items(x, rows, y, weight, counts, items, intp(0), starts)
    live = np.empty(n_items, dtype=np.uint32)
    for item in range(n_items):
        live[item] = item
    scratch = make_scratch(n_items, n_classes)
    cuts = np.empty(find_cuts(items, items.amounts, live, xlogx, scratch, starts))
    for cut in range(len(cuts)):
        cuts[cut] = midpoint(items.bounds[starts[cut] - 1, 1], items.bounds[starts[cut], 0])
    return cuts


@kernel(borrow=True)
def find_cuts(
    items: Items, amounts: Floats, live: Array, xlogx: Floats, scratch: Scratch, cuts: Array
) -> int:
    """Cut the `live` items, of one column, and return the number of cuts.

    `cuts` gets, in ascending order, the indices into `live` where an interval starts; it must be as
    long as `live`. `xlogx` is empty unless all weights are whole.

    A sweep in each direction scores one side of every cut. The two parts of an interval each keep
    one of its ends, and with it one of its sweeps, so they need only the other.
    """
    n_cuts, start, is_backward, has_both = 0, intp(0), bool_(False), False
    top = len(live) - 1  # The ends of the waiting intervals are stacked at the back of `cuts`.
    if top < 1:
        return 0
    cuts[top] = len(live)
    while True:
        stop = intp(cuts[top])
        interval = _sweep(items, amounts, live, start, stop, is_backward, xlogx, scratch)
        cut = _accepted_cut(interval, start, scratch.sides) if has_both else 0
        if cut > 0:
            top -= 1
            cuts[top], is_backward = cut, True
        elif not has_both:
            is_backward, has_both = True, True
        elif top == len(live) - 1:
            return n_cuts
        else:
            start, cuts[n_cuts], is_backward = stop, stop, False
            n_cuts, top = n_cuts + 1, top + 1


@kernel(inline=True, borrow=True)
def _bits(weight: float, xlogx: Floats) -> float:
    if len(xlogx):
        return xlogx[uint32(weight)]
    return weight * math.log2(weight) if weight > 0 else 0.0


@kernel(inline=True, borrow=True)
def _sweep(
    items: Items,
    amounts: Floats,
    live: Array,
    start: int,
    stop: int,
    is_backward: bool,
    xlogx: Floats,
    scratch: Scratch,
) -> _Interval:
    sides, totals = scratch
    own, other = sides[int(is_backward)], sides[1 - is_backward]
    for k in range(len(totals)):
        totals[k] = 0.0
    least, information, weight, size, class_bits, n_present = np.inf, 0.0, 0.0, 0.0, 0.0, 0
    index, step = (stop - 1, -1) if is_backward else (start, 1)
    block = items.blocks[live[index]]
    for _ in range(stop - start):
        item, cut = live[uintp(index)], uintp(3 * (index + is_backward))
        score = information + _NO_CUT * (items.blocks[item] == block)
        own[cut], own[cut + uintp(1)], own[cut + uintp(2)] = score, weight, n_present
        least = min(least, score + other[cut])
        k = uintp(2 * items.classes[item])
        total = totals[k] + amounts[item, 0]
        term = _bits(total, xlogx)
        class_bits += term - totals[k + uintp(1)]
        n_present += totals[k] == 0
        totals[k], totals[k + uintp(1)] = total, term
        weight, size = weight + amounts[item, 0], size + amounts[item, 1]
        information = _bits(weight, xlogx) - class_bits
        index, block = index + step, items.blocks[item]
    return _Interval(least, information, weight, size, n_present)


@kernel(inline=True, borrow=True)
def _accepted_cut(interval: _Interval, start: int, sides: Floats) -> int:
    """The index of an interval's best cut if it meets the MDL criterion, and otherwise 0."""
    least, information, weight, size, n_present = interval
    if information - least <= _TIE * weight:
        return 0
    # From 40 classes on, the 2 in log2(3^k - 2) is lost in rounding.
    labels = _LABEL_BITS[min(n_present, 40)] + max(n_present - 40, 0) * math.log2(3)
    surplus = information - least - math.log2(size - 1) - labels + n_present * information / weight
    if surplus <= 0:
        return 0
    cut = start + 1
    while sides[0, uintp(3 * cut)] + sides[1, uintp(3 * cut)] > least + _TIE * weight:
        cut += 1
    for side in range(2):
        surplus -= sides[side, 3 * cut + 2] * sides[side, 3 * cut] / sides[side, 3 * cut + 1]
    return cut if surplus > 0 else 0
