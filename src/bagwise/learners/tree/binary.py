"""Tallying all two-valued columns in one pass, which pays on one-hot and other sparse tables.

A *flag* is a column with two values and no blanks, and it is *raised* where it has the rarer one.
Each row lists its raised flags. A class's weight at the other value is the rest of its total.
"""

import numpy as np

from bagwise.jit import inlined
from bagwise.jit.vectors import keep_loops_rolled
from bagwise.learners.tree.histogram import Node, Workspace
from bagwise.learners.tree.ranks import Ranked

_REMNANT = 1e-10  # A smaller part of a class's total is left over from rounding.


@inlined
def flags_pay(ranked: Ranked, n_searched: int) -> bool:
    """Whether one pass over the raised flags is cheaper than tallying the searched ones."""
    n_cells = len(ranked.y) * ranked.n_flags * n_searched / len(ranked.columns)
    return 1.5 * len(ranked.raised) + 2 * len(ranked.y) < n_cells


@inlined
def weigh_flags(ranked: Ranked, work: Workspace, node: Node) -> None:
    """Add up, for each flag and class of the loaded node, the weight of the rows that raise it."""
    keep_loops_rolled()
    for slot in range(ranked.n_flags * node.n_classes):
        work.flag_weights[slot] = 0.0
    for place in range(node.n_rows):
        loaded = work.loaded[place]
        first, weight = loaded.label * ranked.n_flags, loaded.weight
        for at in range(ranked.raised_starts[loaded.row], ranked.raised_starts[loaded.row + 1]):
            work.flag_weights[np.uintp(first + ranked.raised[np.uintp(at)])] += weight


@inlined
def weigh_flag(ranked: Ranked, work: Workspace, node: Node, column: int) -> None:
    """Weigh one flag alone. It is seldom raised, so the branch is cheaper than a histogram."""
    keep_loops_rolled()
    about = ranked.columns[column]
    ranks, rare, flag = ranked.narrow[about.place], about.rare_rank, about.flag
    for label in range(node.n_classes):
        work.flag_weights[np.uintp(label * ranked.n_flags + flag)] = 0.0
    for place in range(node.n_rows):
        loaded = work.loaded[place]
        if ranks[loaded.row] == rare:
            work.flag_weights[np.uintp(loaded.label * ranked.n_flags + flag)] += loaded.weight


@inlined
def tally_flag(ranked: Ranked, work: Workspace, node: Node, column: int) -> int:
    """Do for a flag what `tally` does, once it is weighed."""
    keep_loops_rolled()
    about, n_cells = ranked.columns[column], 0
    for rank in range(2):
        n_before = n_cells
        for label in range(node.n_classes):
            total = work.classes[label].total
            raised = work.flag_weights[np.uintp(label * ranked.n_flags + about.flag)]
            weight = raised if rank == about.rare_rank else total - raised
            cell = work.cells[np.uintp(n_cells)]
            cell.rank, cell.label, cell.weight = rank, label, weight
            n_cells += weight > _REMNANT * total
        if n_cells == n_before:
            return 0
    return n_cells
