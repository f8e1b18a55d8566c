"""A sparse matrix's ranks, from which the grower gets the same bins as from a dense table's.

Only stored values are listed: by row to look one up, and by column in order of rank, so that a
node's bins need no sorting. A class's weight at zero is the rest of its total.

For a dense table `sparse` is None, and Numba compiles nothing but each kernel's first line.
"""

from typing import Any, NamedTuple

import numpy as np

from bagwise.arrays import Array, Bools, Floats, Indices, Ints
from bagwise.jit import inlined, inner
from bagwise.jit.casts import intp, record, uintp
from bagwise.learners.tree.squared_error import HIGHEST_LABEL

_ENTRY = record(index=np.uint32, rank=np.uint32)
_LOOKUP_COST = 30  # of one row's rank, in entries of a column that could be read instead
_ROUNDING_LEFT = 1e-10  # A smaller part of a class's total is left over from rounding.


class Sparse(NamedTuple):
    by_row: Array  # an entry's index is its column
    row_starts: Indices
    by_column: Array  # an entry's index is its row
    column_starts: Indices
    zero_ranks: Indices
    # One thread's. A loaded row's index in `work.loaded`, plus the last entry, which rises with
    # each node and so spares clearing the others.
    places: Indices


def rank_matrix(matrix: Any, y: Ints) -> tuple[Sparse, Floats, Indices, Bools]:
    """Also give `Ranked.values`, with a zero in every column, and `n_values` and `has_missing`."""
    n_rows, n_columns = matrix.shape
    rows = np.repeat(np.arange(n_rows, dtype=np.uint32), np.diff(matrix.indptr))
    columns = np.append(matrix.indices, np.arange(n_columns, dtype=matrix.indices.dtype))
    values = np.append(matrix.data, np.zeros(n_columns)).astype(np.float64, copy=False)
    order = np.lexsort((np.append(y[rows], np.zeros(n_columns, y.dtype)), values, columns))
    values, columns = values[order], columns[order]
    is_missing, is_new = np.isnan(values), np.ones(len(order), dtype=bool)
    is_new[1:] = (values[1:] != values[:-1]) | (columns[1:] != columns[:-1])
    is_new &= ~is_missing
    values, lengths = values[is_new], np.bincount(columns[is_new], minlength=n_columns)
    has_missing = np.bincount(columns[is_missing], minlength=n_columns) > 0
    ranks = np.empty(len(order), dtype=np.uint32)
    firsts = (lengths.cumsum() - lengths + 1).astype(np.uint32)
    ranks[order] = is_new.cumsum(dtype=np.uint32) + is_missing - firsts[columns]
    del columns
    order = order[order < len(rows)]
    by_row, by_column = np.empty(len(rows), dtype=_ENTRY), np.empty(len(rows), dtype=_ENTRY)
    by_row["index"], by_row["rank"] = matrix.indices, ranks[: len(rows)]
    by_column["index"], by_column["rank"] = rows[order], ranks[order]
    sparse = Sparse(
        by_row,
        matrix.indptr.astype(np.intp),
        by_column,
        np.append(0, np.bincount(matrix.indices, minlength=n_columns).cumsum()),
        ranks[len(rows) :].astype(np.intp),
        np.zeros(n_rows + 1, dtype=np.int64),
    )
    return sparse, values, lengths, has_missing


@inlined
def sparse_rank(sparse: Sparse | None, column: int, row: int) -> int:
    if sparse is None:
        return 0
    at = sparse.row_starts[row]
    span = sparse.row_starts[row + 1] - at
    while span > 1:
        half = span >> 1
        at += half * (sparse.by_row[uintp(at + half)].index <= column)
        span -= half
    if span > 0 and sparse.by_row[uintp(at)].index == column:
        return intp(sparse.by_row[uintp(at)].rank)
    return sparse.zero_ranks[uintp(column)]


@inlined
def note_places(sparse: Sparse | None, loaded: Array, n_rows: int) -> None:
    if sparse is None:
        return
    sparse.places[-1] += len(loaded)
    for index in range(n_rows):
        sparse.places[loaded[index].row] = sparse.places[-1] + index


@inlined
def sparse_bins(sparse: Sparse | None, work: Any, node: Any, column: int) -> int:
    """`fill_bins` from the column's entries, or -1 if the node's rows are quicker to look up."""
    if sparse is None:
        return -1
    start, stop = sparse.column_starts[uintp(column)], sparse.column_starts[uintp(column + 1)]
    if stop - start > _LOOKUP_COST * node.n_rows:
        return -1
    n_found, last, first_place = 0, work.spare[0], sparse.places[-1]
    for entry in sparse.by_column[start:stop]:
        if sparse.places[entry.index] >= first_place:
            row = work.loaded[uintp(sparse.places[entry.index] - first_place)]
            if n_found == 0 or last.rank != entry.rank or last.label != row.label:
                last, n_found = work.spare[uintp(n_found)], n_found + 1
                last.rank, last.label, last.weight = entry.rank, row.label, 0.0
            last.weight += row.weight
    if n_found == 0:
        return 0
    n_bins = _add_zeros(work, node, work.spare[:n_found], sparse.zero_ranks[uintp(column)])
    return n_bins if work.bins[0].rank < work.bins[uintp(n_bins - 1)].rank else 0


@inlined
def _add_zeros(work: Any, node: Any, found: Array, zero_rank: int) -> int:
    """Copy the found bins to `work.bins`, with those of the zeros in their place."""
    classes, n_below, n_bins = work.classes[: node.n_classes], 0, 0
    for each in classes:
        each.left = each.total
    labels = node.weight * node.mean_label
    for entry in found:
        classes[0 if node.is_numeric else entry.label].left -= entry.weight
        labels -= entry.weight * entry.label
        if entry.rank < zero_rank:
            work.bins[uintp(n_below)] = entry
            n_below = n_bins = n_below + 1
    for label, each in enumerate(classes):
        zeros = work.bins[uintp(n_bins)]
        zeros.rank, zeros.label, zeros.weight = zero_rank, label, each.left
        if node.is_numeric and each.left > 0:
            zeros.label = min(max(labels / each.left + 0.5, 0.0), HIGHEST_LABEL)
        n_bins += each.left > _ROUNDING_LEFT * each.total
    for entry in found[n_below:]:
        work.bins[uintp(n_bins)] = entry
        n_bins += 1
    return n_bins


@inner
def mark_sparse(sparse: Sparse | None, columns: Array, rows: Array, present: Bools) -> bool:
    """`mark_values`, if the table is sparse."""
    if sparse is None:
        return False
    for row in rows:
        for entry in sparse.by_row[sparse.row_starts[row] : sparse.row_starts[row + 1]]:
            if entry.rank < columns[entry.index].n_values:
                present[columns[entry.index].first + entry.rank] = True
    for column, zero_rank in enumerate(sparse.zero_ranks):
        for row in rows:
            if sparse_rank(sparse, column, row) == zero_rank:
                present[columns[column].first + zero_rank] = True
                break
    return True
