"""Dividing a node's rows among the branches of a split, in place and keeping their order.

    before   [ b  ?  a  b  a  ?  c ]
    after    [ ?  ? | a  a | b  b | c ]      missing rows first, then one run a branch

A row with a missing value belongs to every branch, its weight times that branch's share.
"""

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.jit import inlined, inner, kernel
from bagwise.jit.casts import intp, record
from bagwise.learners.tree.histogram import Workspace, sort_rows
from bagwise.learners.tree.nodes import ANY
from bagwise.learners.tree.ranks import Ranked, rank_of, rank_up_to

_SUBSET = -1
BRANCH = record(key=float, start=int, stop=int, share=float)
"""A branch's key as in nodes.py, its run of known rows, and its share of the known weight."""


def make_branches(ranked: Ranked) -> Array:
    """An array for the branches of any split."""
    arities = ranked.columns["n_values"][ranked.columns["is_nominal"]]
    return np.empty(arities.max(initial=0) + 2, dtype=BRANCH)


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
    cut = rank_up_to(ranked, column, key)
    n_branches = group_rows(ranked, work, rows, weights, column, key, cut, branches)
    set_shares(weights, branches[:n_branches])
    return n_branches


@inlined
def group_rows(
    ranked: Ranked,
    work: Workspace,
    rows: Array,
    weights: Floats,
    column: int,
    key: float,
    cut: int,
    branches: Array,
) -> int:
    """`partition` without the shares. In a numeric column, ranks up to `cut` go first."""
    info, n_missing = ranked.columns[column], 0
    if info.has_missing:
        n_missing = move_to_front(ranked, work, rows, weights, column, info.n_values, info.n_values)
    known_rows, known_weights = rows[n_missing:], weights[n_missing:]
    if info.is_nominal and not info.by_subset:
        n_branches = group_categories(ranked, work, known_rows, known_weights, column, branches)
    else:
        high = _SUBSET if info.by_subset else cut
        n_left = move_to_front(ranked, work, known_rows, known_weights, column, intp(0), high)
        branches[0].key, branches[0].stop = key, n_left
        branches[1].key, branches[1].stop = ANY, len(known_rows)
        n_branches = 2
    start = n_missing
    for branch in branches[:n_branches]:
        branch.start, branch.stop = start, branch.stop + n_missing
        start = branch.stop
    return n_branches


@inlined
def set_shares(weights: Floats, branches: Array) -> None:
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
    """Move the rows that rank from `low` to `high` before the others, and return their number.

    If `high` is _SUBSET, move those that are in the column's marked subset.
    """
    info, n_front = ranked.columns[column], 0
    is_narrow, slot, first = info.is_narrow, info.slot, info.first
    for index in range(len(rows)):
        row, weight = rows[index], weights[index]
        rank = rank_of(ranked, is_narrow, slot, row)
        # Written to both sides and kept on one, since a branch here could not be predicted.
        rows[np.uintp(n_front)], weights[np.uintp(n_front)] = row, weight
        behind = work.spare[np.uintp(index - n_front)]
        behind.label, behind.weight = row, weight
        if high == _SUBSET:
            n_front += work.in_subset[np.uintp(first + rank)]
        else:
            n_front += (low <= rank) & (rank <= high)
    for index in range(len(rows) - n_front):
        to, behind = np.uintp(n_front + index), work.spare[index]
        rows[to], weights[to] = behind.label, behind.weight
    return n_front


@inner
def group_categories(
    ranked: Ranked, work: Workspace, rows: Array, weights: Floats, column: int, branches: Array
) -> int:
    info = ranked.columns[column]
    for index in range(len(rows)):
        work.ranks[index] = rank_of(ranked, info.is_narrow, info.slot, rows[index])
        work.loaded[index].label, work.loaded[index].weight = rows[index], weights[index]
    sort_rows(work, len(rows), intp(0), info.n_values)
    n_branches, previous = 0, -1
    for index in range(len(rows)):
        entry = work.bins[index]
        rows[index], weights[index] = entry.label, entry.weight
        n_branches += entry.rank != previous
        branch, previous = branches[np.uintp(n_branches - 1)], entry.rank
        branch.key, branch.stop = entry.rank, index + 1
    return n_branches
