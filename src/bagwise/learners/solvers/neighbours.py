"""One search for the nearest rows that serves all members with the same columns.

Members scale the numeric columns by their own ranges, so their distances differ. But no member's
range is wider than the table's, so the distance under the table's ranges is a lower *bound* on
them all. It is computed once for a query, in single precision and vector lanes. Each member then
measures its own rows exactly, smallest bound first, until no bound allows a nearer row.
"""

import math
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Bools, Floats, Indices, Ints, Singles
from bagwise.jit import kernel

_SHORTLIST = 12
_ROWS_IN_CACHE = 2048
_QUERIES_PER_BLOCK = 16  # They share each pass over the stored rows, which may not fit the cache.


class Stored(NamedTuple):
    """The training rows, which all members share. Released pickles name this class."""

    values: Floats  # (rows, columns)
    y: Ints
    weights: Floats
    nominal: Bools  # (columns,)
    ranges: Floats  # (columns, 2)
    scaled32: Singles  # (columns, rows): the values, the numeric ones scaled by `ranges`
    targets: Floats = np.empty(0)  # A numeric target, whose `y` is all 0.


class MemberGroup(NamedTuple):
    """Members that have the same columns."""

    columns: Ints  # (drawn columns,)
    counts: Ints  # (members, rows)
    ranges: Floats  # (members, drawn columns, 2)
    n_neighbors: Ints  # (members,)


class _Query(NamedTuple):
    bounds: Singles  # (rows,); NaN once a row is on the shortlist
    shortlist: Indices  # The rows with the smallest bounds, in order.
    short_bounds: Singles
    scaling: Floats  # (drawn columns, 3): half the low end, half the range, and the scaled query
    nearest: Floats  # The k smallest distances so far, in order.
    found: Indices  # The rows that were among them when they were measured.
    distances: Floats  # Of those rows.


def store_rows(values: Floats, y: Array, weights: Floats, arities: Ints) -> Stored:
    ranges = np.column_stack((np.fmin.reduce(values), np.fmax.reduce(values)))
    low, high = ranges.T / 2
    scaled = (values / 2 - low) / np.where(high > low, high - low, 1)
    scaled32 = np.ascontiguousarray(np.where(arities, values, scaled).T, dtype=np.float32)
    stored = Stored(values, y, weights, arities > 0, ranges, scaled32)
    if y.dtype.kind == "f":
        return stored._replace(y=np.zeros(len(y), dtype=np.int32), targets=y)
    return stored


@kernel
def find_ranges(values: Floats, counts: Ints, columns: Ints, nominal: Bools) -> Floats:
    """Each member's (drawn columns, 2) low and high ends: infinite where it has no number."""
    ranges = np.empty((len(columns), columns.shape[1], 2))
    rows = np.empty(counts.shape[1], dtype=np.uint32)
    for member in range(len(columns)):
        n_drawn = 0
        for row in range(len(rows)):
            rows[n_drawn] = row
            n_drawn += counts[member, row] > 0
        for index, column in enumerate(columns[member]):
            x, low, high = values[column], np.inf, -np.inf
            for row in rows[: 0 if nominal[column] else n_drawn]:
                low, high = x[row] if x[row] < low else low, x[row] if x[row] > high else high
            ranges[member, index, 0], ranges[member, index, 1] = low, high
    return ranges


@kernel
def add_votes(stored: Stored, group: MemberGroup, queries: Floats, votes: Floats) -> None:
    """Add the neighbours' weights to `votes`, which is (queries, members, classes).

    For a numeric target, the last axis has the weight and the weighted sum of the targets.
    """
    n_rows, most = len(stored.y), 0
    for k in group.n_neighbors:
        most = max(most, k)
    n_short = min(n_rows, _SHORTLIST + 2 * most)
    bounds = np.empty((min(len(queries), _QUERIES_PER_BLOCK), n_rows), dtype=np.float32)
    scratch = (
        np.zeros(n_short, dtype=np.intp),
        np.empty(n_short, dtype=np.float32),
        np.empty((len(group.columns), 3)),
        np.empty(most),
        np.empty(n_rows + n_short, dtype=np.intp),
        np.empty(n_rows + n_short),
    )
    for start in range(0, len(queries), _QUERIES_PER_BLOCK):
        block = queries[start : start + _QUERIES_PER_BLOCK]
        for first in range(0, n_rows, _ROWS_IN_CACHE):
            for lane, query in enumerate(block):
                own = bounds[lane, first : first + _ROWS_IN_CACHE]
                _find_bounds(stored, group.columns, query, first, own)
        for lane, query in enumerate(block):
            search = _Query(bounds[lane], *scratch)
            _make_shortlist(search)
            for member in range(len(group.counts)):
                _scale_query(stored, group, member, query, search.scaling)
                _vote(stored, group, member, search, votes[start + lane, member])


@kernel(inline=True)
def _widened(low: float, high: float, value: float) -> tuple[float, float]:
    """Half the low end and half the span of a range that takes in `value`; whole, they overflow."""
    low, high = value if value < low else low, value if value > high else high
    return low / 2, high / 2 - low / 2 if high / 2 > low / 2 else np.inf


@kernel(borrow=True)
def _find_bounds(stored: Stored, columns: Ints, query: Floats, first: int, bounds: Singles) -> None:
    zero, quarter, one = np.float32(0), np.float32(0.25), np.float32(1)
    for row in range(len(bounds)):
        bounds[row] = zero
    for column in columns:
        x, value = stored.scaled32[column, first:], query[column]
        if stored.nominal[column]:
            category = np.float32(value)
            for row in range(len(bounds)):
                bounds[row] += zero if x[row] == category else one
        elif np.isnan(value):
            for row in range(len(bounds)):
                bounds[row] += one if np.isnan(x[row]) else quarter
        else:
            low, high = stored.ranges[column, 0], stored.ranges[column, 1]
            span = _widened(low, high, value)[1]
            shrink = np.float32((high / 2 - low / 2) / span)
            target = np.float32((value / 2 - low / 2) / span)
            for row in range(len(bounds)):
                difference = x[row] * shrink - target
                bounds[row] += quarter if np.isnan(difference) else difference * difference


@kernel(borrow=True)
def _make_shortlist(search: _Query) -> None:
    bounds, rows, kept = search.bounds, search.shortlist, search.short_bounds
    for index in range(len(kept)):
        kept[index] = np.inf
    last = np.float32(np.inf)
    for row in range(len(bounds)):
        if bounds[row] < last:
            index = len(kept) - 1
            while index > 0 and kept[index - 1] > bounds[row]:
                kept[index], rows[index] = kept[index - 1], rows[index - 1]
                index -= 1
            kept[index], rows[index] = bounds[row], row
            last = kept[-1]
    for row in rows:
        bounds[row] = np.nan


@kernel(borrow=True)
def _scale_query(
    stored: Stored, group: MemberGroup, member: int, query: Floats, scaling: Floats
) -> None:
    """The query widens the member's ranges for its own search. In WEKA they then stay wide."""
    for index, column in enumerate(group.columns):
        ends, value = group.ranges[member, index], query[column]
        low, span = _widened(ends[0], ends[1], value)
        scaling[index, 0], scaling[index, 1] = low, span
        scaling[index, 2] = value if stored.nominal[column] else (value / 2 - low) / span


@kernel(borrow=True)
def _vote(stored: Stored, group: MemberGroup, member: int, search: _Query, votes: Floats) -> None:
    counts, nearest = group.counts[member], search.nearest[: group.n_neighbors[member]]
    for index in range(len(nearest)):
        nearest[index] = np.inf
    n_short, n_found, max_bound = len(search.shortlist), 0, np.inf
    # The shortlist nearly always holds the neighbours. If not, search all other rows.
    for step in range(n_short + len(counts)):
        if step < n_short:
            row = search.shortlist[step]
            if search.short_bounds[step] > max_bound:
                break
        else:
            row = step - n_short
            if not search.bounds[row] <= max_bound:
                continue
        if counts[row] == 0:
            continue
        distance = _distance(stored, group.columns, search.scaling, row, nearest[-1])
        if distance <= nearest[-1]:
            search.found[n_found], search.distances[n_found] = row, distance
            n_found += 1
            _insert(nearest, distance, counts[row])
            max_bound = _with_rounding(nearest[-1], len(group.columns))
    for index in range(n_found):
        if search.distances[index] <= nearest[-1]:
            row = search.found[index]
            votes[stored.y[row]] += counts[row] * stored.weights[row]
            if len(stored.targets):
                votes[1] += counts[row] * stored.weights[row] * stored.targets[row]


@kernel(inline=True, borrow=True)
def _distance(stored: Stored, columns: Ints, scaling: Floats, row: int, limit: float) -> float:
    """The squared distance, added up in WEKA's order because exact ties decide who votes."""
    x, total = stored.values[row], 0.0
    for index in range(len(columns)):
        column, theirs = np.uint32(columns[index]), scaling[index, 2]
        if stored.nominal[column]:
            total += x[column] != theirs
        else:
            ours = (x[column] / 2 - scaling[index, 0]) / scaling[index, 1]
            difference = ours - theirs
            if np.isnan(difference):
                known = theirs if np.isnan(ours) else ours
                difference = 1.0 if np.isnan(known) else max(known, 1 - known)
            total += difference * difference
        if total > limit:
            break
    return total


@kernel(inline=True, borrow=True)
def _insert(nearest: Floats, distance: float, copies: int) -> None:
    for index in range(len(nearest) - 1, -1, -1):
        if nearest[index] <= distance:
            break
        nearest[index] = max(nearest[index - copies], distance) if index >= copies else distance


@kernel(inline=True)
def _with_rounding(distance: float, n_columns: int) -> float:
    """The largest that single precision can make the bound of a row at this distance."""
    return (math.sqrt(distance) + 1e-6 * math.sqrt(n_columns)) ** 2 * (1 + 2e-7 * n_columns)
