"""Where C4.5 may put a threshold, which depends on all of the member's values in a column.

A threshold is one of those values. And as in WEKA, none falls between two that are less than 1e-5
apart. In a column of small units, that *tolerance* would rule out most cuts or all. So here it is 0
for a column in which it joins a run of more than a twentieth of the distinct values.
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Bools, Floats
from bagwise.jit import inlined, inner
from bagwise.learners.tree.ranks import Ranked, rank_of, rank_up_to
from bagwise.learners.tree.sparse import mark_sparse

_TOLERANCE = 1e-5
_LONGEST_RUN = 0.05
_TWO_ULPS = 2.0**-51


class MemberValues(NamedTuple):
    present: Bools  # parallel to `ranked.values`
    tolerances: Floats  # of each column of the table


def make_member_values(ranked: Ranked) -> MemberValues:
    return MemberValues(np.empty(len(ranked.values), dtype=np.bool_), np.empty(len(ranked.columns)))


@inner
def mark_values(ranked: Ranked, rows: Array, own: MemberValues) -> None:
    """Fill in `own` from these rows."""
    present = own.present
    for index in range(len(present)):
        present[index] = False
    is_marked = mark_sparse(ranked.sparse, ranked.columns, rows, present)
    for column, info in enumerate(ranked.columns):
        if info.is_nominal:
            continue
        first, n_values, is_narrow, slot = info.first, info.n_values, info.is_narrow, info.slot
        for row in rows[: 0 if is_marked else len(rows)]:
            rank = rank_of(ranked, is_narrow, slot, row)
            if rank < n_values:
                present[np.uintp(first + rank)] = True
        previous, n_gaps, run, longest = -np.inf, -1, 0, 0
        for index in range(first, first + n_values):
            if present[index]:
                run = 0 if previous + _TOLERANCE < ranked.values[index] else run + 1
                previous, n_gaps, longest = ranked.values[index], n_gaps + 1, max(longest, run)
        own.tolerances[column] = _TOLERANCE if longest <= _LONGEST_RUN * n_gaps else 0.0


@inlined
def midpoint_slack(below: float, above: float, tolerance: float) -> float:
    """How far above a cut's midpoint a value still counts as on it, given their rounding."""
    rounding = _TWO_ULPS * max(abs(below), abs(above))
    return max(1e-6 if tolerance else 0.0, min(rounding, 1e-6 * (above - below)))


@inner
def lower_threshold(ranked: Ranked, own: MemberValues, column: int, threshold: float) -> float:
    """The member's largest value that does not exceed a threshold."""
    index = ranked.columns[column].first + rank_up_to(ranked, column, threshold)
    while not own.present[index]:
        index -= 1
    return ranked.values[index]
