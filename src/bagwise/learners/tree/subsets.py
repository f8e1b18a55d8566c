"""Splitting a nominal column in two: a subset of the node's categories against the others.

The categories are put in order of their mean target, and then cut as a numeric column is. With two
classes or a numeric target, the best subset is among those cuts (Breiman et al. 1984). With more
classes, the order is that of the first principal component of the categories' class shares
(Coppersmith, Hong and Hosking 1999), from a few steps of the power method.

Some subset of many small categories fits any target by chance. So their means are shrunk towards
the node's, and a cut's gain is charged for the bits that it takes to name its subset.
"""

import numpy as np

from bagwise.arrays import Floats
from bagwise.jit import inlined, inner
from bagwise.jit.casts import intp, uintp
from bagwise.learners.tree.histogram import Node, Workspace, x_log_x
from bagwise.learners.tree.scan import Known

_SHRINKAGE = 1.0  # Rows with the node's mean that each category is given.
_POWER_STEPS = 2
# A bootstrap sample has 1.58 copies of each of its rows, so IDs gain that much for each bit.
_CHARGE_A_BIT = 1.6
FREE_BITS = 10  # So all subsets of ten categories are free, and any one category of about 400.
_GOLDEN_RATIO = 1.618033988749895


@inner
def order_categories(work: Workspace, node: Node, known: Known) -> None:
    """Reorder the known bins by category. Meanwhile `work.cuts` holds each category's score."""
    bins, categories, classes = work.bins, work.cuts, work.classes
    for label in range(node.n_classes):  # Any start serves in which the classes differ.
        multiple = (classes[label].code + 1) * _GOLDEN_RATIO
        classes[label].score = multiple - intp(multiple)
    steps_left = _POWER_STEPS if node.n_classes > 2 else 0
    while True:
        n_categories = _score_categories(work, node, known)
        if n_categories <= 2:
            return
        if steps_left == 0:
            break
        at, steps_left = 0, steps_left - 1
        for label in range(node.n_classes):
            classes[label].score = 0.0
        for index in range(known.n_bins):
            category = categories[uintp(at)]
            classes[bins[index].label].score += bins[index].weight * category.gain
            at += index == category.last
    _sort_categories(work, n_categories)
    to = 0
    for place in range(n_categories):
        at = intp(work.ranks[place])
        for index in range(categories[at - 1].last + 1 if at else 0, categories[at].last + 1):
            work.spare[uintp(to)] = bins[uintp(index)]
            to += 1
    for index in range(known.n_bins):
        bins[index] = work.spare[index]


@inlined
def _score_categories(work: Workspace, node: Node, known: Known) -> int:
    """Give each category its rows' mean score, less the node's, and count the categories."""
    bins, classes, centre = work.bins, work.classes, 0.0
    for label in range(node.n_classes):
        centre += classes[label].known * classes[label].score
    centre = node.mean_label if node.is_numeric else centre / known.weight
    n_categories, weight, total = 0, 0.0, 0.0
    for index in range(known.n_bins):
        entry, category = bins[index], work.cuts[uintp(n_categories)]
        score = entry.label if node.is_numeric else classes[entry.label].score
        weight, total = weight + entry.weight, total + entry.weight * (score - centre)
        # In single precision, so that the order of the sums does not settle ties.
        category.gain, category.last = np.float32(total / (weight + _SHRINKAGE)), index
        goes_on = (index + 1 < known.n_bins) & (bins[index + 1].rank == entry.rank)
        n_categories, weight, total = n_categories + 1 - goes_on, weight * goes_on, total * goes_on
    return n_categories


@inlined
def _sort_categories(work: Workspace, size: int) -> None:
    """Fill `work.ranks` with the categories in order of score, by Shell's sort."""
    order, categories, gap = work.ranks, work.cuts, 1
    for at in range(size):
        order[at] = at
    while 9 * gap < size:
        gap = 3 * gap + 1
    while gap > 0:
        for at in range(gap, size):
            moved, to = order[uintp(at)], at
            while to >= gap and categories[order[uintp(to - gap)]].gain > categories[moved].gain:
                order[uintp(to)] = order[uintp(to - gap)]
                to -= gap
            order[uintp(to)] = moved
        gap //= 3


@inlined
def subset_charge(table: Floats, cut: int, n_cuts: int) -> float:
    """What a cut's gain is lowered by. `table` is that of x log x."""
    bits = x_log_x(table, n_cuts + 1.0) - x_log_x(table, cut + 1.0)
    return _CHARGE_A_BIT * max(bits - x_log_x(table, float(n_cuts - cut)) - FREE_BITS, 0.0)


@inlined
def mark_subset(work: Workspace, known: Known, first: int, cut: int) -> None:
    """Note the lighter side of a cut as the column's subset. Unseen categories take the heavier."""
    last, is_lighter = work.cuts[cut].last, 2 * work.cuts[cut].left <= known.weight
    for index in range(known.n_bins):
        work.in_subset[uintp(first + work.bins[index].rank)] = (index <= last) == is_lighter
