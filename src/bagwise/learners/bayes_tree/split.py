"""Choosing the split of an NBTree node by the cross-validated error of naive Bayes in its parts."""

import numpy as np

from bagwise.arrays import Array, Floats, Indices, Ints
from bagwise.jit import kernel
from bagwise.jit.casts import uint32, uintp
from bagwise.learners.bayes_tree.child import Room, cross_validate, make_room
from bagwise.learners.bayes_tree.folds import FOLDS
from bagwise.learners.bayes_tree.node import MISSING, Coded, Node, Task, branches, encode, is_whole

_LEAST_REDUCTION = 0.05  # of the node's error
_TIE = 1e-9  # Errors closer than this are equal, and the first candidate wins.


@kernel
def best_candidate(
    node: Node, task: Task, columns: Indices, thresholds: Floats, limit: float
) -> tuple[int, float]:
    """The first of `columns` with the least error below `limit`, or -1; and the new limit.

    An infinite limit stands for the one that the node's own error sets.
    """
    coded, whole, best = encode(node, task.arities), is_whole(node), -1
    room = make_room(node, coded, task)
    if limit == np.inf:
        n_rows, size = _fold_in_blocks(node, room)
        error = cross_validate(
            node.y, coded, task, room, coded.items.amounts, n_rows, size, whole, limit
        )
        limit = error * (1 - _LEAST_REDUCTION + _TIE)
    for column in columns:
        if limit <= 0:
            break
        branch = branches(node.values[column], task.arities[column], thresholds[column])
        error = _split_error(node, coded, task, room, branch, task.arities[column], whole, limit)
        if error < limit:
            best, limit = column, error - _TIE
    return best, limit


@kernel(borrow=True)
def _fold_in_blocks(node: Node, room: Room) -> tuple[int, int]:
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
def _split_error(
    node: Node,
    coded: Coded,
    task: Task,
    room: Room,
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
        error += cross_validate(
            node.y, coded, task, room, room.amounts, n_rows, size, whole, limit - error
        )
    return error


@kernel(inline=True, borrow=True)
def _list_rows(branch: Ints, child: int, rows: Array) -> int:
    n_rows = 0
    for row in range(len(branch)):
        rows[uintp(n_rows)] = row
        n_rows += (branch[row] == child) | (branch[row] == MISSING)
    return n_rows


@kernel(borrow=True)
def _deal(node: Node, branch: Ints, child: int, share: float, room: Room) -> tuple[int, int]:
    """List a child's rows, deal its copies into stratified folds, and count both."""
    (rows, folds, weights), size = room.copies, 0
    for row in node.dealt:
        rows[uintp(size)] = row
        size += (branch[uint32(row)] == child) | (branch[uint32(row)] == MISSING)
    for place, row in enumerate(rows[:size]):
        folds[place] = uint32(place) % uint32(FOLDS)
        weights[place] = node.weight[row] / node.counts[row]
        weights[place] *= share if branch[row] == MISSING else 1.0
    return _list_rows(branch, child, room.rows) if len(room.amounts) else 0, size


@kernel(borrow=True)
def _weigh_items(
    node: Node, coded: Coded, branch: Ints, child: int, share: float, room: Room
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


@kernel(borrow=True)
def _take_rest(totals: Floats, amounts: Floats) -> None:
    for item in range(len(amounts)):
        amounts[item, 0] = totals[item, 0] - amounts[item, 0]
        amounts[item, 1] = totals[item, 1] - amounts[item, 1]
