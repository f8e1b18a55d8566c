"""Dividing a node's rows among the branches of a split, in place and keeping their order.

    before   [ b  ?  a  b  a  ?  c ]
    after    [ ?  ? | a  a | b  b | c ]      missing rows first, then one run a branch

A row with a missing value belongs to every branch, its weight times that branch's share.
"""

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.jit import inlined, inner, kernel
from bagwise.jit.casts import intp
from bagwise.jit.vectors import keep_loops_rolled
from bagwise.learners.tree.histogram import Workspace, sort_cells
from bagwise.learners.tree.nodes import ANY
from bagwise.learners.tree.ranks import Ranked, rank_of, rank_up_to

BRANCH = np.dtype(
    [("key", np.float64), ("start", np.intp), ("stop", np.intp), ("share", np.float64)], align=True
)
"""A branch's key as in nodes.py, its run of known rows, and its share of the known weight."""


def make_branches(ranked: Ranked) -> Array:
    """Room for the branches of any split."""
    arities = ranked.columns["n_values"][ranked.columns["is_nominal"]]
    return np.empty(arities.max(initial=2), dtype=BRANCH)


@kernel(borrow=True)
def partition(
    ranked: Ranked,
    work: Workspace,
    rows: Array,
    weights: Floats,
    column: int,
    key: float,
    branches: Array,
) -> int:
    """Reorder the rows, fill `branches` and return their number. Absent categories get none.

    The rows before the first branch's start are the missing ones. The loaded node is overwritten.
    """
    n_branches = group_rows(ranked, work, rows, weights, column, key, branches)
    share_out(weights, branches[:n_branches])
    return n_branches


@inlined
def group_rows(
    ranked: Ranked,
    work: Workspace,
    rows: Array,
    weights: Floats,
    column: int,
    key: float,
    branches: Array,
) -> int:
    """`partition` without the shares."""
    keep_loops_rolled()
    about, n_missing = ranked.columns[column], 0
    if about.has_missing:
        n_missing = move_to_front(
            ranked, work, rows, weights, column, about.n_values, about.n_values
        )
    known_rows, known_weights = rows[n_missing:], weights[n_missing:]
    if about.is_nominal:
        n_branches = _group_categories(ranked, work, known_rows, known_weights, column, branches)
    else:
        cut = rank_up_to(ranked, column, key)
        n_left = move_to_front(ranked, work, known_rows, known_weights, column, intp(0), cut)
        branches[0].key, branches[0].stop = key, n_left
        branches[1].key, branches[1].stop = ANY, len(known_rows)
        n_branches = 2
    start = n_missing
    for branch in branches[:n_branches]:
        branch.start, branch.stop = start, branch.stop + n_missing
        start = branch.stop
    return n_branches


@inlined
def share_out(weights: Floats, branches: Array) -> None:
    keep_loops_rolled()
    total = 0.0
    for branch in branches:
        weight = 0.0
        for each in weights[branch.start : branch.stop]:
            weight += max(each, 0.0)
        branch.share, total = weight, total + weight
    for branch in branches:
        branch.share /= total


@inner
def move_to_front(
    ranked: Ranked, work: Workspace, rows: Array, weights: Floats, column: int, low: int, high: int
) -> int:
    """Move the rows that rank from `low` to `high` before the others, and return their number."""
    keep_loops_rolled()
    is_narrow, where = ranked.columns[column].is_narrow, ranked.columns[column].place
    n_front = 0
    for place in range(len(rows)):
        row, weight = rows[place], weights[place]
        rank = rank_of(ranked, is_narrow, where, row)
        # Written to both sides and kept on one, since a branch here could not be predicted.
        rows[np.uintp(n_front)], weights[np.uintp(n_front)] = row, weight
        behind = work.spare[np.uintp(place - n_front)]
        behind.label, behind.weight = row, weight
        n_front += (low <= rank) & (rank <= high)
    for place in range(len(rows) - n_front):
        to, behind = np.uintp(n_front + place), work.spare[place]
        rows[to], weights[to] = behind.label, behind.weight
    return n_front


@inner
def _group_categories(
    ranked: Ranked, work: Workspace, rows: Array, weights: Floats, column: int, branches: Array
) -> int:
    keep_loops_rolled()
    about = ranked.columns[column]
    for place in range(len(rows)):
        work.ranks[place] = rank_of(ranked, about.is_narrow, about.place, rows[place])
        work.loaded[place].label, work.loaded[place].weight = rows[place], weights[place]
    sort_cells(work, len(rows), intp(0), about.n_values)
    n_branches, previous = 0, -1
    for place in range(len(rows)):
        cell = work.cells[place]
        rows[place], weights[place] = cell.label, cell.weight
        n_branches += cell.rank != previous
        branch, previous = branches[np.uintp(n_branches - 1)], cell.rank
        branch.key, branch.stop = cell.rank, place + 1
    return n_branches
