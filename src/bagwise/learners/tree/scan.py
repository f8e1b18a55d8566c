"""The information in the ways of dividing one column's bins.

The information of class weights c with total T is T log T - sum(c log c), in bits. A *cut* divides
the known bins in two. Its `gain` is their information less that of its two sides, `left` is the
weight of its first side, and `last` is that side's last bin.
"""

from typing import NamedTuple

import numpy as np

from bagwise.jit import inlined
from bagwise.jit.casts import intp
from bagwise.learners.tree.histogram import Node, Workspace, x_log_x
from bagwise.learners.tree.ranks import Ranked


class Known(NamedTuple):
    """The leading bins, whose value is not missing."""

    n_bins: int
    weight: float
    information: float
    missing: float  # the weight of the other bins


@inlined
def known_bins(ranked: Ranked, work: Workspace, node: Node, column: int, n_bins: int) -> Known:
    """Set the missing bins apart, and ready `work.classes` for a scan."""
    classes, missing_rank = work.classes, ranked.columns[column].n_values
    is_complete = work.bins[n_bins - 1].rank != missing_rank
    for label in range(0 if is_complete else node.n_classes):
        classes[label].known = classes[label].total
    missing = terms = 0.0
    while work.bins[n_bins - 1].rank == missing_rank:
        n_bins -= 1
        label = work.bins[n_bins].label if ranked.targets is None else 0
        classes[label].known -= work.bins[n_bins].weight
        missing += work.bins[n_bins].weight
    for label in range(node.n_classes):
        each = classes[label]
        known = each.total if is_complete else each.known
        each.known, each.left, each.terms = known, 0.0, x_log_x(ranked.x_log_x, known)
        terms += each.terms
    weight = node.weight - missing
    return Known(n_bins, weight, x_log_x(ranked.x_log_x, weight) - terms, missing)


@inlined
def scan_thresholds(ranked: Ranked, work: Workspace, known: Known) -> int:
    """Fill `work.cuts` with the cuts between distinct values, and return their number.

    Moving a bin to the left changes one class's terms, however many classes there are.
    """
    table, bins = ranked.x_log_x, work.bins
    whole = x_log_x(table, known.weight)
    n_cuts, left, change = 0, 0.0, 0.0
    for index in range(known.n_bins - 1):
        entry = bins[index]
        moved, weight = work.classes[entry.label], entry.weight
        moved_left = moved.left + weight
        terms = x_log_x(table, moved_left) + x_log_x(table, moved.known - moved_left)
        change += terms - moved.terms
        moved.left, moved.terms = moved_left, terms
        left += weight
        sides = x_log_x(table, left) + x_log_x(table, known.weight - left)
        # Written every time and kept only between distinct values, which spares a branch.
        cut = work.cuts[np.uintp(n_cuts)]
        cut.gain, cut.left, cut.last = whole - sides + change, left, index
        n_cuts += bins[index + 1].rank != entry.rank
    return n_cuts


@inlined
def scan_categories(ranked: Ranked, work: Workspace, node: Node, known: Known) -> int:
    """Fill `work.cuts` with each category against the others, and return their number."""
    n_cuts = start = intp(0)
    while start < known.n_bins:
        cut, stop = work.cuts[n_cuts], category_end(work, known, start)
        cut.left, cut.last = take_branch(work, node, start, stop), stop - 1
        sides = information(ranked, work, node, (1.0, 0.0, 0.0))
        sides += information(ranked, work, node, (-1.0, 1.0, 0.0))
        cut.gain = known.information - sides
        n_cuts, start = n_cuts + 1, stop
    return n_cuts


@inlined
def category_end(work: Workspace, known: Known, start: int) -> int:
    stop = start + 1
    while stop < known.n_bins and work.bins[stop].rank == work.bins[start].rank:
        stop += 1
    return stop


@inlined
def take_branch(work: Workspace, node: Node, start: int, stop: int) -> float:
    """Put the class weights of some bins in `left`, and return their sum."""
    for label in range(node.n_classes):
        work.classes[label].left = 0.0
    weight = 0.0
    for entry in work.bins[start:stop]:
        work.classes[entry.label].left += entry.weight
        weight += entry.weight
    return weight


@inlined
def information(
    ranked: Ranked, work: Workspace, node: Node, blend: tuple[float, float, float]
) -> float:
    """The information of a weighted sum of the `left`, the `known` and the missing weights."""
    of_left, of_known, of_missing = blend
    total = terms = 0.0
    for label in range(node.n_classes):
        each = work.classes[label]
        weight = of_left * each.left + of_known * each.known
        weight += of_missing * (each.total - each.known)
        total, terms = total + weight, terms + x_log_x(ranked.x_log_x, weight)
    return x_log_x(ranked.x_log_x, total) - terms
