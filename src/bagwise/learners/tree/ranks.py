"""A table as ranks: sorted once, shared by all members, and small enough to stay in the cache.

A cell's rank is the place of its value among its column's distinct values, or its category's code.
A missing cell ranks last, at the column's `n_values`.
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Bools, Floats, Indices, Ints
from bagwise.jit import inlined, kernel
from bagwise.jit.casts import intp
from bagwise.jit.vectors import keep_loops_rolled
from bagwise.table.table import Table

NO_FLAG = -1
_SEARCHES_ABREAST = 512
_COLUMN = np.dtype(
    [
        ("first", np.intp),  # of its distinct values
        ("n_values", np.intp),
        ("place", np.intp),  # in `narrow` or `wide`
        ("flag", np.intp),  # its number among the flags (see flags.py), or NO_FLAG
        ("rare_rank", np.intp),
        ("is_narrow", np.bool_),
        ("is_nominal", np.bool_),
        ("has_missing", np.bool_),
    ],
    align=True,
)


class Ranked(NamedTuple):
    columns: Array  # a record a column
    narrow: Array  # (columns whose ranks fit a byte, rows)
    wide: Array  # (other columns, rows)
    values: Floats  # the distinct values of one column after another, ascending
    y: Ints
    x_log_x: Floats  # of 0, 1, 2, ...
    n_flags: int
    raised: Array  # the flags that one row after another raises
    raised_starts: Indices


def rank_table(table: Table) -> Ranked:
    arities = table.schema.arities
    distinct = [
        np.arange(float(arity)) if arity else _distinct(values)
        for arity, values in zip(arities.tolist(), table.values, strict=True)
    ]
    lengths = np.array([len(values) for values in distinct])
    is_narrow = lengths <= np.iinfo(np.uint8).max
    columns = np.zeros(len(arities), dtype=_COLUMN)
    columns["first"], columns["n_values"] = lengths.cumsum() - lengths, lengths
    columns["place"] = np.where(is_narrow, is_narrow.cumsum(), (~is_narrow).cumsum()) - 1
    columns["is_narrow"], columns["is_nominal"] = is_narrow, arities > 0
    whole = np.arange(table.n_rows + 1.0)
    ranked = Ranked(
        columns,
        np.empty((is_narrow.sum(), table.n_rows), dtype=np.uint8),
        np.empty(((~is_narrow).sum(), table.n_rows), dtype=np.uint32),
        np.concatenate(distinct),
        table.y,
        whole * np.log2(np.maximum(whole, 1)),
        0,
        np.empty(0, dtype=np.uint32),
        np.zeros(table.n_rows + 1, dtype=np.intp),
    )
    _fill_ranks(ranked, table.values)
    return _with_flags(ranked)


def _with_flags(ranked: Ranked) -> Ranked:
    columns = ranked.columns
    is_flag = (columns["n_values"] == 2) & ~columns["has_missing"]
    columns["flag"] = np.where(is_flag, is_flag.cumsum() - 1, NO_FLAG)
    if not is_flag.any():
        return ranked
    is_raised = ranked.narrow[columns["place"][is_flag]]
    rare = 2 * is_raised.sum(axis=1, dtype=np.uint32) < len(ranked.y)
    columns["rare_rank"][is_flag] = rare
    is_raised[~rare] ^= 1
    is_raised.sum(axis=0, dtype=np.uint32).cumsum(out=ranked.raised_starts[1:])
    raised = np.empty(ranked.raised_starts[-1] + 1, dtype=np.uint32)
    _list_raised(is_raised, raised)
    return ranked._replace(n_flags=len(rare), raised=raised[:-1])


@kernel(borrow=True)
def _list_raised(is_raised: Array, raised: Array) -> None:
    keep_loops_rolled()
    n_listed = 0
    for row in range(is_raised.shape[1]):
        for flag in range(len(is_raised)):
            raised[n_listed] = flag
            n_listed += is_raised[flag, row]


def _distinct(values: Floats) -> Floats:
    ordered = np.sort(values)
    is_new = ordered == ordered  # False for NaN.
    is_new[1:] &= ordered[1:] != ordered[:-1]
    return ordered[is_new]


@kernel
def _fill_ranks(ranked: Ranked, values: Floats) -> None:
    found = np.empty(_SEARCHES_ABREAST, dtype=np.uint32)
    for column in range(len(values)):
        about = ranked.columns[column]
        distinct, place = ranked.values[about.first : about.first + about.n_values], about.place
        for start in range(0, values.shape[1], len(found)):
            block = values[column, start : start + len(found)]
            about.has_missing |= _find_ranks(distinct, block, found)
            if about.is_narrow:
                for row in range(len(block)):
                    ranked.narrow[place, np.uintp(start + row)] = found[row]
            else:
                for row in range(len(block)):
                    ranked.wide[place, np.uintp(start + row)] = found[row]


@inlined
def _find_ranks(distinct: Floats, block: Floats, found: Array) -> bool:
    """Binary searches in step with each other, so that none waits. Tells if a value is missing."""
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
def rank_of(ranked: Ranked, is_narrow: bool, place: int, row: int) -> int:
    """A row's rank in the column with this `is_narrow` and `place`."""
    if is_narrow:
        return intp(ranked.narrow[np.uintp(place), row])
    return intp(ranked.wide[np.uintp(place), row])


@inlined
def rank_up_to(ranked: Ranked, column: int, limit: float) -> int:
    """The rank of the largest value that does not exceed `limit`. There must be one."""
    keep_loops_rolled()
    about = ranked.columns[column]
    place, span = about.first, about.n_values
    while span > 1:
        half = span >> 1
        place += half * (ranked.values[np.uintp(place + half)] <= limit)
        span -= half
    return place - about.first


@kernel(borrow=True)
def mark_values(ranked: Ranked, rows: Array, present: Bools) -> None:
    """Set `present`, which parallels `ranked.values`, for the numeric values of these rows."""
    keep_loops_rolled()
    for place in range(len(present)):
        present[place] = False
    for about in ranked.columns:
        if not about.is_nominal:
            first, n_values = about.first, about.n_values
            is_narrow, place = about.is_narrow, about.place
            for row in rows:
                rank = rank_of(ranked, is_narrow, place, row)
                if rank < n_values:
                    present[np.uintp(first + rank)] = True


@kernel(borrow=True)
def lower_threshold(ranked: Ranked, present: Bools, column: int, threshold: float) -> float:
    """C4.5's threshold: the largest marked value that does not exceed the given one."""
    keep_loops_rolled()
    place = ranked.columns[column].first + rank_up_to(ranked, column, threshold)
    while not present[place]:
        place -= 1
    return ranked.values[place]
