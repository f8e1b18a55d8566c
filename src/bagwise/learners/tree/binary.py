"""Histograms of all binary columns in one pass, which pays on one-hot and other sparse tables.

A *binary* column has two values and no blanks. Each row lists the binary columns in which it has
the rarer value. A class's weight at the other value is the rest of its total.
"""

import numpy as np

from bagwise.jit import inlined
from bagwise.learners.tree.histogram import Node, Workspace
from bagwise.learners.tree.ranks import Ranked

_ROUNDING_LEFT = 1e-10  # A smaller part of a class's total is left over from rounding.


@inlined
def one_pass_is_cheaper(ranked: Ranked, n_searched: int) -> bool:
    """Whether one pass over the rare values beats a pass for each searched column."""
    n_values = len(ranked.y) * ranked.n_binary * n_searched / len(ranked.columns)
    return 1.5 * len(ranked.rare_columns) + 2 * len(ranked.y) < n_values


@inlined
def sum_all_rare(ranked: Ranked, work: Workspace, node: Node) -> None:
    """Sum the loaded node's weight at the rarer value, for each binary column and class."""
    for at in range(ranked.n_binary * node.n_classes):
        work.rare_weights[at] = 0.0
    for index in range(node.n_rows):
        loaded = work.loaded[index]
        first, weight = loaded.label * ranked.n_binary, loaded.weight
        for at in range(ranked.rare_starts[loaded.row], ranked.rare_starts[loaded.row + 1]):
            work.rare_weights[np.uintp(first + ranked.rare_columns[np.uintp(at)])] += weight


@inlined
def sum_rare(ranked: Ranked, work: Workspace, node: Node, column: int) -> None:
    """The same for one column. The value is rare, so a branch is cheaper than a histogram."""
    info = ranked.columns[column]
    ranks, rare, binary = ranked.narrow[info.slot], info.rare_rank, info.binary
    for label in range(node.n_classes):
        work.rare_weights[np.uintp(label * ranked.n_binary + binary)] = 0.0
    for index in range(node.n_rows):
        loaded = work.loaded[index]
        if ranks[loaded.row] == rare:
            work.rare_weights[np.uintp(loaded.label * ranked.n_binary + binary)] += loaded.weight


@inlined
def binary_bins(ranked: Ranked, work: Workspace, node: Node, column: int) -> int:
    """`fill_bins` for a binary column whose rarer value has been summed."""
    info, n_bins = ranked.columns[column], 0
    for rank in range(2):
        n_before = n_bins
        for label in range(node.n_classes):
            total = work.classes[label].total
            at_rare = work.rare_weights[np.uintp(label * ranked.n_binary + info.binary)]
            weight = at_rare if rank == info.rare_rank else total - at_rare
            entry = work.bins[np.uintp(n_bins)]
            entry.rank, entry.label, entry.weight = rank, label, weight
            n_bins += weight > _ROUNDING_LEFT * total
        if n_bins == n_before:
            return 0
    return n_bins
