"""Choosing the split of an NBTree node by the cross-validated error of naive Bayes in its parts."""

import numpy as np

from bagwise.arrays import Array, Floats, Indices, Ints
from bagwise.jit import kernel
from bagwise.jit.casts import uint32, uintp
from bagwise.learners.bayes_tree.child import Buffers, cross_validate, make_buffers
from bagwise.learners.bayes_tree.folds import FOLDS
from bagwise.learners.bayes_tree.node import (
    MISSING,
    Coded,
    Context,
    NodeRows,
    branches,
    encode,
    is_whole,
)

_LEAST_REDUCTION = 0.05  # of the node's error
_TIE = 1e-9  # Errors closer than this are equal, and the first candidate wins.


@kernel
def best_split(
    node: NodeRows, context: Context, columns: Indices, thresholds: Floats, limit: float
) -> tuple[int, float]:
    """The first of `columns` with the least error below `limit`, or -1; and the new limit.

    An infinite limit stands for the one that the node's own error sets.
    """
    coded, whole, best = encode(node, context.arities), is_whole(node), -1
    buffers = make_buffers(node, coded, context)
    if limit == np.inf:
        n_rows, size = _fold_in_blocks(node, buffers)
        error = cross_validate(
            node.y, coded, context, buffers, coded.items.amounts, n_rows, size, whole, limit
        )
        limit = error * (1 - _LEAST_REDUCTION + _TIE)
    for column in columns:
        if limit <= 0:
            break
        branch = branches(node.values[column], context.arities[column], thresholds[column])
        error = _split_error(
            node, coded, context, buffers, branch, context.arities[column], whole, limit
        )
        if error < limit:
            best, limit = column, error - _TIE
    return best, limit


@kernel(borrow=True)
def _fold_in_blocks(node: NodeRows, buffers: Buffers) -> tuple[int, int]:
    """Load all rows. As in WEKA, a node's own folds are blocks of consecutive copies."""
    for row in range(len(node.y)):
        buffers.rows[row] = row
    size, fold, stop = len(node.blocked), -1, 0
    for index, row in enumerate(node.blocked):
        if index == stop:
            fold += 1
            stop += size // FOLDS + (fold < size % FOLDS)
        buffers.copies.rows[index], buffers.copies.folds[index] = row, fold
        buffers.copies.weights[index] = node.weight[row] / node.counts[row]
    return len(node.y), size


@kernel
def _split_error(
    node: NodeRows,
    coded: Coded,
    context: Context,
    buffers: Buffers,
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
        if len(buffers.amounts) and not (halves and turn == 1):
            _sum_items(node, coded, branch, child ^ halves, share, buffers)
        if halves:
            _complement(coded.items.amounts, buffers.amounts)
        n_rows, size = _fold_stratified(node, branch, child, share, buffers)
        error += cross_validate(
            node.y, coded, context, buffers, buffers.amounts, n_rows, size, whole, limit - error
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
def _fold_stratified(
    node: NodeRows, branch: Ints, child: int, share: float, buffers: Buffers
) -> tuple[int, int]:
    """List a child's rows, assign its copies to stratified folds, and count both."""
    (rows, folds, weights), size = buffers.copies, 0
    for row in node.stratified:
        rows[uintp(size)] = row
        size += (branch[uint32(row)] == child) | (branch[uint32(row)] == MISSING)
    for index, row in enumerate(rows[:size]):
        folds[index] = uint32(index) % uint32(FOLDS)
        weights[index] = node.weight[row] / node.counts[row]
        weights[index] *= share if branch[row] == MISSING else 1.0
    return _list_rows(branch, child, buffers.rows) if len(buffers.amounts) else 0, size


@kernel(borrow=True)
def _sum_items(
    node: NodeRows, coded: Coded, branch: Ints, child: int, share: float, buffers: Buffers
) -> None:
    amounts = buffers.amounts
    for item in range(len(amounts)):
        amounts[item, 0], amounts[item, 1] = 0.0, 0.0
    for row in buffers.rows[: _list_rows(branch, child, buffers.rows)]:
        weight = node.weight[row] * (share if branch[row] == MISSING else 1.0)
        count = float(node.counts[row])
        for column in range(coded.item_of.shape[1]):
            item = coded.item_of[row, column]
            amounts[item, 0] += weight
            amounts[item, 1] += count


@kernel(borrow=True)
def _complement(totals: Floats, amounts: Floats) -> None:
    for item in range(len(amounts)):
        amounts[item, 0] = totals[item, 0] - amounts[item, 0]
        amounts[item, 1] = totals[item, 1] - amounts[item, 1]
