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
from bagwise.learners.protocol import Draws
from bagwise.learners.tree.borrowing import borrowing
from bagwise.learners.value_order import midpoint
from bagwise.table.table import Table

_TIE = 1e-11  # Entropies closer than this are equal, and the first cut wins.
_NOTHING = 1e-9  # What rounding may leave of a fractional weight.


class Items(NamedTuple):
    classes: Array
    blocks: Array
    bounds: Floats  # (items, 2): the lowest and the highest value
    amounts: Floats  # (items, 2): the weight, and the size, which sets the price of a cut


def bits_table(table: Table, draws: Draws) -> Floats:
    """x log2 x of every weight that a member's rows can add up to; empty if they are weighted."""
    whole = np.arange(draws.counts.sum(axis=1).max() + 1 if table.weights is None else 0)
    return whole * np.log2(np.maximum(whole, 1))


@kernel
def empty_items(room: int) -> Items:
    classes, blocks = np.empty(room, dtype=np.uint32), np.empty(room, dtype=np.uint32)
    return Items(classes, blocks, np.empty((room, 2)), np.empty((room, 2)))


@borrowing
@kernel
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


@borrowing
@kernel
def find_cuts(
    items: Items, amounts: Floats, live: Array, xlogx: Floats, scratch: Floats, cuts: Array
) -> int:
    """Cut the `live` items, of one column, and return the number of cuts.

    `cuts` gets, in ascending order, the places in `live` where an interval starts; it must be as
    long as `live`. `scratch` is (3, classes). `xlogx` is empty unless all weights are whole.
    """
    n_cuts, start = 0, 0
    top = len(live) - 1  # The ends of the waiting intervals are stacked at the back of `cuts`.
    if top < 1:
        return 0
    cuts[top] = len(live)
    while True:
        cut = _accepted_cut(items, amounts, live[start : cuts[top]], xlogx, scratch)
        if cut > 0:
            top -= 1
            cuts[top] = start + cut
        elif top == len(live) - 1:
            return n_cuts
        else:
            start = np.intp(cuts[top])
            cuts[n_cuts] = start
            n_cuts, top = n_cuts + 1, top + 1


@borrowing
@kernel(inline=True)
def threshold(items: Items, item: int) -> float:
    """The value that parts an item, the first of its block, from the block before."""
    return midpoint(items.bounds[item - 1, 1], items.bounds[item, 0])


@borrowing
@kernel(inline=True)
def _bits(weight: float, xlogx: Floats) -> float:
    if len(xlogx):
        return xlogx[np.uint32(weight)]
    return weight * math.log2(weight) if weight > _NOTHING else 0.0


@borrowing
@kernel(inline=True)
def _accepted_cut(
    items: Items, amounts: Floats, live: Array, xlogx: Floats, scratch: Floats
) -> int:
    """The place of an interval's best cut if it pays for its description, and otherwise 0."""
    classes, blocks = items.classes, items.blocks
    if blocks[live[0]] == blocks[live[-1]]:
        return 0
    totals, left, terms = scratch[0], scratch[1], scratch[2]
    for k in range(len(totals)):
        totals[k], left[k] = 0.0, 0.0
    size = 0.0
    for item in live:
        totals[classes[item]] += amounts[item, 0]
        size += amounts[item, 1]
    weight, class_bits, n_present = 0.0, 0.0, 0
    for k in range(len(totals)):
        terms[k] = _bits(totals[k], xlogx)
        weight += totals[k]
        class_bits += terms[k]
        n_present += totals[k] > _NOTHING
    if n_present < 2:
        return 0
    before = _bits(weight, xlogx) - class_bits

    best, cut, left_weight, tie = before, 0, 0.0, _TIE * weight
    for place in range(len(live) - 1):
        item = live[place]
        k = classes[item]
        left_weight += amounts[item, 0]
        moved = left[k] + amounts[item, 0]
        term = _bits(moved, xlogx) + _bits(totals[k] - moved, xlogx)
        class_bits += term - terms[k]
        left[k], terms[k] = moved, term
        after = _bits(left_weight, xlogx) + _bits(weight - left_weight, xlogx) - class_bits
        if after < best - tie and blocks[item] != blocks[live[place + 1]]:
            best, cut = after, place + 1
    if cut == 0:
        return 0

    # log2(3^k - 2), written so that it cannot overflow.
    labels = n_present * math.log2(3) + math.log2(1 - 2 * (1 / 3) ** n_present)
    surplus = before - best - math.log2(size - 1) - labels + n_present * before / weight
    if surplus <= 0:
        return 0
    for k in range(len(totals)):
        left[k] = 0.0
    for item in live[:cut]:
        left[classes[item]] += amounts[item, 0]
    for k in range(len(totals)):
        totals[k] -= left[k]
    return cut if surplus > _side_price(left, xlogx) + _side_price(totals, xlogx) else 0


@borrowing
@kernel
def _side_price(totals: Floats, xlogx: Floats) -> float:
    """The number of classes on one side of a cut times its entropy."""
    weight, class_bits, n_present = 0.0, 0.0, 0
    for total in totals:
        weight += total
        class_bits += _bits(total, xlogx)
        n_present += total > _NOTHING
    return n_present * (_bits(weight, xlogx) - class_bits) / weight if n_present else 0.0
