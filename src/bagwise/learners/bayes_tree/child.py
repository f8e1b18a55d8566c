"""The cross-validated error of one child of an NBTree node, discretised once for all folds."""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats, Ints
from bagwise.jit import kernel
from bagwise.learners.bayes_tree.folds import Copies, Logs, misclassified
from bagwise.learners.bayes_tree.node import Bins, Coded, Context, NodeRows
from bagwise.learners.common.discretize import Scratch, find_cuts, make_scratch


class Buffers(NamedTuple):
    """Scratch arrays, reused for every child."""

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
def make_buffers(node: NodeRows, coded: Coded, context: Context) -> Buffers:
    (n_rows, n_numeric), n_items, size = (
        coded.item_of.shape,
        coded.item_starts[-1],
        len(node.blocked),
    )
    return Buffers(
        np.empty(n_rows + 1, np.uint32),
        Copies(np.empty(size + 1, np.uint32), np.empty(size + 1, np.uint32), np.empty(size + 1)),
        np.empty((n_items, 2)),
        np.empty(n_rows + 1, np.uint32),
        np.empty(n_rows + 1, np.uint32),
        make_scratch(n_rows, context.n_classes),
        np.empty(n_numeric, np.uint32),
        np.empty(n_items, np.int32),
        Bins(
            np.empty((n_numeric, 3), np.intp),
            np.empty(n_rows + 1, np.uint64),
            np.empty(n_rows * n_numeric + 1, np.uint32),
        ),
    )


@kernel
def cross_validate(
    y: Ints,
    coded: Coded,
    context: Context,
    buffers: Buffers,
    amounts: Floats,
    n_rows: int,
    size: int,
    whole: bool,
    limit: float,
) -> float:
    """Discretise and cross-validate the rows and copies that are in the buffers."""
    n_cut = _bin_items(coded, amounts, context.xlogx[: len(context.xlogx) * whole], buffers)
    if n_cut:
        _bin_rows(coded.item_of, buffers.rows[:n_rows], buffers.cut_columns[:n_cut], buffers)
    numeric = Bins(buffers.numeric.columns[:n_cut], buffers.numeric.starts, buffers.numeric.entries)
    rows, folds, weights = buffers.copies
    copies = Copies(rows[:size], folds[:size], weights[:size])
    return misclassified(
        copies,
        y,
        context.n_classes,
        coded.nominal,
        numeric,
        Logs(context.logs, whole and len(context.xlogx) > 0),
        limit,
    )


@kernel(borrow=True)
def _bin_items(coded: Coded, amounts: Floats, xlogx: Floats, buffers: Buffers) -> int:
    """Find the bin of each item in the columns that get cut, and count those columns."""
    live, cuts, n_cut, next_bin = buffers.live, buffers.cuts, 0, 0
    for column in range(len(coded.nominal.columns)):
        next_bin += coded.nominal.columns[column, 1]
    for column in range(len(coded.item_starts) - 1):
        missing, n_live = coded.item_starts[column + 1] - 1, 0
        for item in range(coded.item_starts[column], missing):
            live[np.uint64(n_live)] = item
            n_live += amounts[np.uint64(item), 1] > 0
        n_cuts = find_cuts(coded.items, amounts, live[:n_live], xlogx, buffers.scratch, cuts)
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
        buffers.bin_of_item[missing] = next_bin
        next_bin += has_missing
        for interval in range(n_cuts + 1):
            for item in live[cuts[interval - 1] if interval else 0 : cuts[interval]]:
                buffers.bin_of_item[item] = -1 if interval == commonest else next_bin
            next_bin += interval != commonest
        buffers.cut_columns[n_cut], described = column, buffers.numeric.columns[n_cut]
        described[0], described[1], described[2] = n_cuts + 1, n_cuts + has_missing, has_missing
        n_cut += 1
    return n_cut


@kernel(borrow=True)
def _bin_rows(item_of: Array, rows: Array, columns: Array, buffers: Buffers) -> None:
    starts, entries, size = buffers.numeric.starts, buffers.numeric.entries, np.uint64(0)
    for row in rows:
        starts[row] = size
        for column in columns:
            found = buffers.bin_of_item[item_of[row, column]]
            entries[size] = found
            size += np.uint64(found >= 0)
        starts[row + 1] = size
