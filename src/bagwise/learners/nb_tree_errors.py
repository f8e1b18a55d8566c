"""The cross-validated error of naive Bayes at a node, and in the children of its candidate splits.

Each child is discretised afresh, but not again for each fold.
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats, Indices, Ints
from bagwise.jit import kernel
from bagwise.learners.nb_tree_folds import FOLDS, Copies, Logs, misclassified
from bagwise.learners.nb_tree_node import (
    MISSING,
    Bins,
    Coded,
    Node,
    Task,
    branches,
    encode,
    is_whole,
)
from bagwise.learners.prepare.discretize import Scratch, find_cuts, make_scratch
from bagwise.learners.tree.borrowing import borrowing

_LEAST_REDUCTION = 0.05  # of the node's error
_TIE = 1e-9  # Errors closer than this are equal, and the first candidate wins.


class _Room(NamedTuple):
    """Arrays that one child after another fills."""

    rows: Array
    copies: Copies
    amounts: Floats  # of the items
    live: Array
    cuts: Array
    scratch: Scratch
    cut_columns: Array
    bin_of_item: Ints
    numeric: Bins


@kernel
def best_candidate(
    node: Node, task: Task, columns: Indices, thresholds: Floats, limit: float
) -> tuple[int, float]:
    """The first of `columns` with the least error below `limit`, or -1; and the new limit.

    An infinite limit stands for the one that the node's own error sets.
    """
    coded, whole, best = encode(node, task.arities), is_whole(node), -1
    room = _make_room(node, coded, task)
    if limit == np.inf:
        n_rows, size = _fold_in_blocks(node, room)
        error = _error(node.y, coded, task, room, coded.items.amounts, n_rows, size, whole, limit)
        limit = error * (1 - _LEAST_REDUCTION + _TIE)
    for column in columns:
        if limit <= 0:
            break
        branch = branches(node.values[column], task.arities[column], thresholds[column])
        error = _split_error(node, coded, task, room, branch, task.arities[column], whole, limit)
        if error < limit:
            best, limit = column, error - _TIE
    return best, limit


@borrowing
@kernel
def _fold_in_blocks(node: Node, room: _Room) -> tuple[int, int]:
    """Put all rows in the room. As in WEKA, a node's own folds are blocks of consecutive copies."""
    for row in range(len(node.y)):
        room.rows[row] = row
    size, fold, stop = len(node.met), -1, 0
    for place, row in enumerate(node.met):
        if place == stop:
            fold += 1
            stop += size // FOLDS + (fold < size % FOLDS)
        room.copies.rows[place], room.copies.folds[place] = row, fold
        room.copies.weights[place] = node.weight[row] / node.counts[row]
    return len(node.y), size


@kernel
def _make_room(node: Node, coded: Coded, task: Task) -> _Room:
    (n_rows, n_numeric), n_items, size = coded.item_of.shape, coded.item_starts[-1], len(node.met)
    return _Room(
        np.empty(n_rows + 1, np.uint32),
        Copies(np.empty(size + 1, np.uint32), np.empty(size + 1, np.uint32), np.empty(size + 1)),
        np.empty((n_items, 2)),
        np.empty(n_rows + 1, np.uint32),
        np.empty(n_rows + 1, np.uint32),
        make_scratch(n_rows, task.n_classes),
        np.empty(n_numeric, np.uint32),
        np.empty(n_items, np.int32),
        Bins(
            np.empty((n_numeric, 3), np.intp),
            np.empty(n_rows + 1, np.uint64),
            np.empty(n_rows * n_numeric + 1, np.uint32),
        ),
    )


@kernel
def _split_error(
    node: Node,
    coded: Coded,
    task: Task,
    room: _Room,
    branch: Ints,
    arity: int,
    whole: bool,
    limit: float,
) -> float:
    """The sum of the children's errors, or a part of it that already reaches `limit`."""
    width, least_copies = arity or 2, FOLDS + (arity == 0)
    weights, counts = np.zeros(width + 1), np.zeros(width + 1, dtype=np.intp)
    for row in range(len(branch)):  # Missing values come last.
        weights[branch[row]] += node.weight[row]
        counts[branch[row]] += node.counts[row]
    known, n_large, error = 0.0, 0, 0.0
    for child in range(width):
        known += weights[child]
    for child in range(width):
        if counts[child] + counts[MISSING] >= least_copies:
            n_large += 1
        else:
            error += weights[child] * (1 + weights[MISSING] / known)
    if n_large < 2:
        return np.inf
    # Of two children that share no rows, each has what the other leaves of every item. Only the
    # smaller is added up, and the larger goes first, since its error alone may reach the limit.
    halves = width == 2 and counts[MISSING] == 0
    larger = int(halves and counts[1] > counts[0])
    whole &= counts[MISSING] == 0
    for turn in range(width):
        child = turn ^ larger
        if error >= limit or counts[child] == 0 or counts[child] + counts[MISSING] < least_copies:
            continue
        share = weights[child] / known
        if len(room.amounts) and not (halves and turn == 1):
            _weigh_items(node, coded, branch, child ^ halves, share, room)
        if halves:
            _take_rest(coded.items.amounts, room.amounts)
        n_rows, size = _deal(node, branch, child, share, room)
        error += _error(node.y, coded, task, room, room.amounts, n_rows, size, whole, limit - error)
    return error


@borrowing
@kernel(inline=True)
def _list_rows(branch: Ints, child: int, rows: Array) -> int:
    n_rows = 0
    for row in range(len(branch)):
        rows[np.uintp(n_rows)] = row
        n_rows += (branch[row] == child) | (branch[row] == MISSING)
    return n_rows


@borrowing
@kernel
def _deal(node: Node, branch: Ints, child: int, share: float, room: _Room) -> tuple[int, int]:
    """List a child's rows, deal its copies into stratified folds, and count both."""
    (rows, folds, weights), size = room.copies, 0
    for row in node.dealt:
        rows[np.uintp(size)] = row
        size += (branch[np.uint32(row)] == child) | (branch[np.uint32(row)] == MISSING)
    for place, row in enumerate(rows[:size]):
        folds[place] = np.uint32(place) % np.uint32(FOLDS)
        weights[place] = node.weight[row] / node.counts[row]
        weights[place] *= share if branch[row] == MISSING else 1.0
    return _list_rows(branch, child, room.rows) if len(room.amounts) else 0, size


@borrowing
@kernel
def _weigh_items(
    node: Node, coded: Coded, branch: Ints, child: int, share: float, room: _Room
) -> None:
    amounts = room.amounts
    for item in range(len(amounts)):
        amounts[item, 0], amounts[item, 1] = 0.0, 0.0
    for row in room.rows[: _list_rows(branch, child, room.rows)]:
        weight = node.weight[row] * (share if branch[row] == MISSING else 1.0)
        count = float(node.counts[row])
        for column in range(coded.item_of.shape[1]):
            item = coded.item_of[row, column]
            amounts[item, 0] += weight
            amounts[item, 1] += count


@borrowing
@kernel
def _take_rest(totals: Floats, amounts: Floats) -> None:
    for item in range(len(amounts)):
        amounts[item, 0] = totals[item, 0] - amounts[item, 0]
        amounts[item, 1] = totals[item, 1] - amounts[item, 1]


@kernel
def _error(
    y: Ints,
    coded: Coded,
    task: Task,
    room: _Room,
    amounts: Floats,
    n_rows: int,
    size: int,
    whole: bool,
    limit: float,
) -> float:
    """Discretise and cross-validate the rows and copies that are in the room."""
    n_cut = _bin_items(coded, amounts, task.xlogx[: len(task.xlogx) * whole], room)
    if n_cut:
        _bin_rows(coded.item_of, room.rows[:n_rows], room.cut_columns[:n_cut], room)
    numeric = Bins(room.numeric.columns[:n_cut], room.numeric.starts, room.numeric.entries)
    rows, folds, weights = room.copies
    copies = Copies(rows[:size], folds[:size], weights[:size])
    return misclassified(
        copies,
        y,
        task.n_classes,
        coded.nominal,
        numeric,
        Logs(task.logs, whole and len(task.xlogx) > 0),
        limit,
    )


@borrowing
@kernel
def _bin_items(coded: Coded, amounts: Floats, xlogx: Floats, room: _Room) -> int:
    """Find the bin of each item in the columns that get cut, and count those columns."""
    live, cuts, n_cut, next_bin = room.live, room.cuts, 0, 0
    for column in range(len(coded.nominal.columns)):
        next_bin += coded.nominal.columns[column, 1]
    for column in range(len(coded.item_starts) - 1):
        missing, n_live = coded.item_starts[column + 1] - 1, 0
        for item in range(coded.item_starts[column], missing):
            live[np.uint64(n_live)] = item
            n_live += amounts[np.uint64(item), 1] > 0
        n_cuts = find_cuts(coded.items, amounts, live[:n_live], xlogx, room.scratch, cuts)
        if n_cuts == 0:
            continue
        cuts[n_cuts] = n_live
        commonest, most = 0, 0.0
        for interval in range(n_cuts + 1):
            size = 0.0
            for item in live[cuts[interval - 1] if interval else 0 : cuts[interval]]:
                size += amounts[item, 1]
            commonest, most = (interval, size) if size > most else (commonest, most)
        has_missing = amounts[missing, 1] > 0
        room.bin_of_item[missing] = next_bin
        next_bin += has_missing
        for interval in range(n_cuts + 1):
            for item in live[cuts[interval - 1] if interval else 0 : cuts[interval]]:
                room.bin_of_item[item] = -1 if interval == commonest else next_bin
            next_bin += interval != commonest
        room.cut_columns[n_cut], described = column, room.numeric.columns[n_cut]
        described[0], described[1], described[2] = n_cuts + 1, n_cuts + has_missing, has_missing
        n_cut += 1
    return n_cut


@borrowing
@kernel
def _bin_rows(item_of: Array, rows: Array, columns: Array, room: _Room) -> None:
    starts, entries, size = room.numeric.starts, room.numeric.entries, np.uint64(0)
    for row in rows:
        starts[row] = size
        for column in columns:
            found = room.bin_of_item[item_of[row, column]]
            entries[size] = found
            size += np.uint64(found >= 0)
        starts[row + 1] = size
