"""A table as ranks: sorted once, shared by all members, and small enough to stay in the cache.

A value's rank is its index among its column's distinct values, or its category's code.
A missing value ranks last, at the column's `n_values`.
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats, Indices, Ints
from bagwise.jit import inlined, kernel
from bagwise.jit.casts import intp, record
from bagwise.learners.tree.sparse import Sparse, rank_matrix, sparse_rank
from bagwise.table.sparse import is_sparse
from bagwise.table.table import Table

NOT_BINARY = -1
_ROWS_PER_BLOCK = 512
_COLUMN = record(
    first=int,  # of its distinct values
    n_values=int,
    slot=int,  # in `narrow` or `wide`
    binary=int,  # its number among the binary columns (see binary.py), or NOT_BINARY
    rare_rank=int,
    is_narrow=bool,
    is_nominal=bool,
    by_subset=bool,  # It is nominal, and split in two (see subsets.py).
    has_missing=bool,
)


class Ranked(NamedTuple):
    columns: Array  # a record a column
    narrow: Array  # (columns whose ranks fit a byte, rows)
    wide: Array  # (other columns, rows)
    values: Floats  # the distinct values of one column after another, ascending
    y: Ints  # all 0 for a numeric target
    x_log_x: Floats  # of 0, 1, 2, ...
    n_binary: int
    rare_columns: Array  # for one row after another, those in which it has the rarer value
    rare_starts: Indices
    sparse: Sparse | None = None  # in place of `narrow` and `wide`
    targets: Floats | None = None  # if they are numeric

    def for_one_thread(self) -> "Ranked":
        if self.sparse is None:
            return self
        return self._replace(sparse=self.sparse._replace(places=self.sparse.places.copy()))


def rank_table(table: Table, binary_splits: bool = False) -> Ranked:
    if is_sparse(table):
        sparse, values, lengths, has_missing = rank_matrix(table.source, table.y)
        ranked = _without_ranks(table, values, lengths, np.zeros(len(lengths), dtype=bool), 0)
        ranked.columns["has_missing"] = has_missing
        return ranked._replace(sparse=sparse)
    distinct = [
        np.arange(float(arity)) if arity else _distinct(values)
        for arity, values in zip(table.schema.arities.tolist(), table.values, strict=True)
    ]
    lengths = np.array([len(values) for values in distinct])
    is_narrow = lengths <= np.iinfo(np.uint8).max
    ranked = _without_ranks(table, np.concatenate(distinct), lengths, is_narrow, table.n_rows)
    _fill_ranks(ranked, table.values)
    if ranked.targets is not None:
        ranked.columns["by_subset"] = ranked.columns["is_nominal"]
        return ranked
    ranked.columns["by_subset"] = binary_splits & (table.schema.arities > 2)
    return _with_binary(ranked)


def _without_ranks(
    table: Table, values: Floats, lengths: Indices, is_narrow: Array, n_rows: int
) -> Ranked:
    columns = np.zeros(len(lengths), dtype=_COLUMN)
    columns["first"], columns["n_values"] = lengths.cumsum() - lengths, lengths
    columns["slot"] = np.where(is_narrow, is_narrow.cumsum(), (~is_narrow).cumsum()) - 1
    columns["is_narrow"], columns["is_nominal"] = is_narrow, table.schema.arities > 0
    columns["binary"] = NOT_BINARY
    whole, has_classes = np.arange(table.n_rows + 1.0), not table.schema.is_regression
    return Ranked(
        columns,
        np.empty((is_narrow.sum(), n_rows), dtype=np.uint8),
        np.empty(((~is_narrow).sum(), n_rows), dtype=np.uint32),
        values,
        table.y if has_classes else np.zeros(table.n_rows, dtype=np.int32),
        whole * np.log2(np.maximum(whole, 1)),
        0,
        np.empty(0, dtype=np.uint32),
        np.zeros(n_rows + 1, dtype=np.intp),
        targets=None if has_classes else np.require(table.y, np.float64, ["C", "W"]),
    )


def _with_binary(ranked: Ranked) -> Ranked:
    columns = ranked.columns
    is_binary = (columns["n_values"] == 2) & ~columns["has_missing"]
    columns["binary"] = np.where(is_binary, is_binary.cumsum() - 1, NOT_BINARY)
    if not is_binary.any():
        return ranked
    is_rare = ranked.narrow[columns["slot"][is_binary]]
    rare = 2 * is_rare.sum(axis=1, dtype=np.uint32) < len(ranked.y)
    columns["rare_rank"][is_binary] = rare
    is_rare[~rare] ^= 1
    is_rare.sum(axis=0, dtype=np.uint32).cumsum(out=ranked.rare_starts[1:])
    rare_columns = np.empty(ranked.rare_starts[-1] + 1, dtype=np.uint32)
    _list_rare(is_rare, rare_columns)
    return ranked._replace(n_binary=len(rare), rare_columns=rare_columns[:-1])


@kernel(borrow=True, unroll=False)
def _list_rare(is_rare: Array, rare_columns: Array) -> None:
    n_listed = 0
    for row in range(is_rare.shape[1]):
        for binary in range(len(is_rare)):
            rare_columns[n_listed] = binary
            n_listed += is_rare[binary, row]


def _distinct(values: Floats) -> Floats:
    ordered = np.sort(values)
    is_new = ordered == ordered  # False for NaN.
    is_new[1:] &= ordered[1:] != ordered[:-1]
    return ordered[is_new]


@kernel
def _fill_ranks(ranked: Ranked, values: Floats) -> None:
    found = np.empty(_ROWS_PER_BLOCK, dtype=np.uint32)
    for column in range(len(values)):
        info = ranked.columns[column]
        distinct, slot = ranked.values[info.first : info.first + info.n_values], info.slot
        for start in range(0, values.shape[1], len(found)):
            block = values[column, start : start + len(found)]
            info.has_missing |= _find_ranks(distinct, block, found)
            if info.is_narrow:
                for row in range(len(block)):
                    ranked.narrow[slot, np.uintp(start + row)] = found[row]
            else:
                for row in range(len(block)):
                    ranked.wide[slot, np.uintp(start + row)] = found[row]


@inlined
def _find_ranks(distinct: Floats, block: Floats, found: Array) -> bool:
    """Interleaved binary searches, whose memory loads overlap. Tells if a value is missing."""
    for row in range(len(block)):
        found[row] = 0
    span = len(distinct)
    while span > 1:
        half = span >> 1
        for row in range(len(block)):
            found[row] += half * (distinct[np.uintp(found[row] + half)] <= block[row])
        span -= half
    has_missing = False
    for row in range(len(block)):
        found[row] += len(distinct) * np.isnan(block[row])
        has_missing |= np.isnan(block[row])
    return has_missing


@inlined
def rank_of(ranked: Ranked, is_narrow: bool, slot: int, row: int) -> int:
    """A row's rank in the column with this `is_narrow` and `slot`."""
    if ranked.sparse is not None:
        return sparse_rank(ranked.sparse, slot, row)
    if is_narrow:
        return intp(ranked.narrow[np.uintp(slot), row])
    return intp(ranked.wide[np.uintp(slot), row])


@inlined
def rank_up_to(ranked: Ranked, column: int, limit: float) -> int:
    """The rank of the largest value that does not exceed `limit`. There must be one."""
    info = ranked.columns[column]
    index, span = info.first, info.n_values
    while span > 1:
        half = span >> 1
        index += half * (ranked.values[np.uintp(index + half)] <= limit)
        span -= half
    return index - info.first
