"""One search for the nearest rows that serves all members with the same columns.

Members scale the numeric columns by their own ranges, so their distances differ. But no member's
range is wider than the table's, so the distance under the table's ranges is a lower *bound* on
them all. It is computed once for a query, in single precision and vector lanes. Each member then
measures its own rows exactly, smallest bound first, until no bound leaves room for a nearer row.
"""

import math
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Bools, Floats, Indices, Ints, Singles
from bagwise.jit import kernel

_SHORTLIST = 12
_ROWS_IN_CACHE = 2048
_QUERIES_ABREAST = 16  # They share each pass over the stored rows, which may not fit the cache.


class Stored(NamedTuple):
    """The training rows, which all members share."""

    values: Floats  # (rows, columns)
    y: Ints
    weights: Floats
    nominal: Bools  # (columns,)
    ranges: Floats  # (columns, 2)
    rough: Singles  # (columns, rows): the values, the numeric ones scaled by `ranges`


class Voters(NamedTuple):
    """Members that have the same columns."""

    columns: Ints  # (drawn columns,)
    counts: Ints  # (members, rows)
    ranges: Floats  # (members, drawn columns, 2)
    n_neighbors: Ints  # (members,)


class _Search(NamedTuple):
    bounds: Singles  # (rows,); NaN once a row is on the shortlist
    shortlist: Indices  # The rows with the smallest bounds, in order.
    short_bounds: Singles
    frame: Floats  # (drawn columns, 3): half the low end, half the range, and the scaled query
    nearest: Floats  # The k smallest distances so far, in order.
    found: Indices  # The rows that were among them when they were measured.
    distances: Floats  # Of those rows.


def store_rows(values: Floats, y: Ints, weights: Floats, arities: Ints) -> Stored:
    ranges = np.column_stack((np.fmin.reduce(values), np.fmax.reduce(values)))
    low, high = ranges.T / 2
    scaled = (values / 2 - low) / np.where(high > low, high - low, 1)
    rough = np.ascontiguousarray(np.where(arities, values, scaled).T, dtype=np.float32)
    return Stored(values, y, weights, arities > 0, ranges, rough)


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
        for place, column in enumerate(columns[member]):
            x, low, high = values[column], np.inf, -np.inf
            for row in rows[: 0 if nominal[column] else n_drawn]:
                low, high = x[row] if x[row] < low else low, x[row] if x[row] > high else high
            ranges[member, place, 0], ranges[member, place, 1] = low, high
    return ranges


@kernel
def add_votes(stored: Stored, voters: Voters, queries: Floats, votes: Floats) -> None:
    """Add the neighbours' weights to `votes`, which is (queries, members, classes)."""
    n_rows, most = len(stored.y), 0
    for k in voters.n_neighbors:
        most = max(most, k)
    n_short = min(n_rows, _SHORTLIST + 2 * most)
    bounds = np.empty((min(len(queries), _QUERIES_ABREAST), n_rows), dtype=np.float32)
    scratch = (
        np.zeros(n_short, dtype=np.intp),
        np.empty(n_short, dtype=np.float32),
        np.empty((len(voters.columns), 3)),
        np.empty(most),
        np.empty(n_rows + n_short, dtype=np.intp),
        np.empty(n_rows + n_short),
    )
    for start in range(0, len(queries), _QUERIES_ABREAST):
        group = queries[start : start + _QUERIES_ABREAST]
        for first in range(0, n_rows, _ROWS_IN_CACHE):
            for lane, query in enumerate(group):
                own = bounds[lane, first : first + _ROWS_IN_CACHE]
                _find_bounds(stored, voters.columns, query, first, own)
        for lane, query in enumerate(group):
            search = _Search(bounds[lane], *scratch)
            _make_shortlist(search)
            for member in range(len(voters.counts)):
                _frame_query(stored, voters, member, query, search.frame)
                _vote(stored, voters, member, search, votes[start + lane, member])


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
        x, value = stored.rough[column, first:], query[column]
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
def _make_shortlist(search: _Search) -> None:
    bounds, rows, kept = search.bounds, search.shortlist, search.short_bounds
    for place in range(len(kept)):
        kept[place] = np.inf
    last = np.float32(np.inf)
    for row in range(len(bounds)):
        if bounds[row] < last:
            place = len(kept) - 1
            while place > 0 and kept[place - 1] > bounds[row]:
                kept[place], rows[place] = kept[place - 1], rows[place - 1]
                place -= 1
            kept[place], rows[place] = bounds[row], row
            last = kept[-1]
    for row in rows:
        bounds[row] = np.nan


@kernel(borrow=True)
def _frame_query(stored: Stored, voters: Voters, member: int, query: Floats, frame: Floats) -> None:
    """The query widens the member's ranges for its own search. In WEKA they then stay wide."""
    for place, column in enumerate(voters.columns):
        ends, value = voters.ranges[member, place], query[column]
        low, span = _widened(ends[0], ends[1], value)
        frame[place, 0], frame[place, 1] = low, span
        frame[place, 2] = value if stored.nominal[column] else (value / 2 - low) / span


@kernel(borrow=True)
def _vote(stored: Stored, voters: Voters, member: int, search: _Search, votes: Floats) -> None:
    counts, nearest = voters.counts[member], search.nearest[: voters.n_neighbors[member]]
    for place in range(len(nearest)):
        nearest[place] = np.inf
    n_short, n_found, reach = len(search.shortlist), 0, np.inf
    # The shortlist nearly always settles it. If not, all the other rows follow.
    for turn in range(n_short + len(counts)):
        if turn < n_short:
            row = search.shortlist[turn]
            if search.short_bounds[turn] > reach:
                break
        else:
            row = turn - n_short
            if not search.bounds[row] <= reach:
                continue
        if counts[row] == 0:
            continue
        distance = _distance(stored, voters.columns, search.frame, row, nearest[-1])
        if distance <= nearest[-1]:
            search.found[n_found], search.distances[n_found] = row, distance
            n_found += 1
            _insert(nearest, distance, counts[row])
            reach = _with_rounding(nearest[-1], len(voters.columns))
    for place in range(n_found):
        if search.distances[place] <= nearest[-1]:
            row = search.found[place]
            votes[stored.y[row]] += counts[row] * stored.weights[row]


@kernel(inline=True, borrow=True)
def _distance(stored: Stored, columns: Ints, frame: Floats, row: int, give_up: float) -> float:
    """The squared distance, added up in WEKA's order because exact ties decide who votes."""
    x, total = stored.values[row], 0.0
    for place in range(len(columns)):
        column, theirs = np.uint32(columns[place]), frame[place, 2]
        if stored.nominal[column]:
            total += x[column] != theirs
        else:
            ours = (x[column] / 2 - frame[place, 0]) / frame[place, 1]
            difference = ours - theirs
            if np.isnan(difference):
                known = theirs if np.isnan(ours) else ours
                difference = 1.0 if np.isnan(known) else max(known, 1 - known)
            total += difference * difference
        if total > give_up:
            break
    return total


@kernel(inline=True, borrow=True)
def _insert(nearest: Floats, distance: float, copies: int) -> None:
    for place in range(len(nearest) - 1, -1, -1):
        if nearest[place] <= distance:
            break
        nearest[place] = max(nearest[place - copies], distance) if place >= copies else distance


@kernel(inline=True)
def _with_rounding(distance: float, n_columns: int) -> float:
    """The largest that single precision can make the bound of a row at this distance."""
    return (math.sqrt(distance) + 1e-6 * math.sqrt(n_columns)) ** 2 * (1 + 2e-7 * n_columns)
