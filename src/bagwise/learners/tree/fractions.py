"""Bounding the fractions of rows with missing values.

C4.5 and its relatives send such a row down every branch. With a third of the values missing, a row
then ends in dozens of leaves, and the time is nearly quadratic in the rows. So a tree on many rows
cuts each incomplete row into a few equal *pieces*, which are never cut again. At a split, the
pieces that arrive together are apportioned to the branches by their shares, as seats are by
Sainte-Laguë's method: the first to the heaviest branch.

A piece is an entry in the node's rows, next to its fellows. It has the row's whole weight, and a
complete row that weight times the number of pieces, so that counts stay whole numbers.
"""

from bagwise.arrays import Array, Floats
from bagwise.jit import inner
from bagwise.jit.casts import intp
from bagwise.learners.protocol import Draws
from bagwise.learners.tree.criteria import GAIN, Rules
from bagwise.learners.tree.histogram import Workspace, sort_rows
from bagwise.learners.tree.nodes import MAX_WEIGHT
from bagwise.learners.tree.ranks import Ranked, rank_of

UNBOUNDED = 0
MOST_EXACT_WEIGHT = 1000  # Up to so many rows, fractions are unbounded, as in WEKA.
_MOST_PIECES = 16
_PIECES_IN_ALL = 1_000_000  # A huge table gets fewer a row, to save memory.


def count_pieces(ranked: Ranked, rules: Rules, draws: Draws, weights: Floats) -> list[int]:
    """Into how many pieces each member cuts a row, or UNBOUNDED. C4.5 is always WEKA's.

    Fractions smooth a single tree a great deal. In an ensemble averaging does, so rows stay whole.
    """
    totals = weights.sum(axis=1).tolist()
    is_small = max(totals) <= MOST_EXACT_WEIGHT
    if is_small or rules.criterion != GAIN or not ranked.columns["has_missing"].any():
        return [UNBOUNDED] * len(weights)
    is_random = draws.shuffled or rules.n_best > 1 or draws.columns.shape[1] < len(ranked.columns)
    most = 1 if is_random else _MOST_PIECES
    return [
        min(most, max(2, int(_PIECES_IN_ALL / total)))
        if MOST_EXACT_WEIGHT < total < MAX_WEIGHT
        else UNBOUNDED
        for total in totals
    ]


@inner
def cut_into_pieces(
    ranked: Ranked, work: Workspace, rows: Array, weights: Floats, size: int, pieces: int
) -> int:
    """Expand the first `size` rows in place, and return their new number."""
    n_pieces, total = work.ranks, 0
    for index in range(size):
        n_pieces[index] = 1
    for info in ranked.columns:
        for index in range(size if info.has_missing else 0):
            if rank_of(ranked, info.is_narrow, info.slot, rows[index]) == info.n_values:
                n_pieces[index] = pieces
    for index in range(size):
        total += n_pieces[index]
    end = total
    for index in range(size - 1, -1, -1):
        row, weight = rows[index], weights[index] * (pieces // n_pieces[index])
        for _ in range(n_pieces[index]):
            end -= 1
            rows[end], weights[end] = row, weight
    return total


@inner
def apportion_pieces(
    work: Workspace, rows: Array, weights: Floats, branches: Array, pieces: int
) -> None:
    """Move the missing pieces of partitioned rows into the branches, which then share none."""
    n_missing, branch_of, order = branches[0].start, work.ranks, work.buckets
    for piece in range(pieces):
        highest = -1.0
        for index, branch in enumerate(branches):
            n_taken = 0
            for earlier in range(piece):
                n_taken += order[earlier] == index
            if branch.share / (2 * n_taken + 1) > highest:
                highest, order[piece] = branch.share / (2 * n_taken + 1), index
    for index, branch in enumerate(branches):
        for entry in range(branch.start, branch.stop):
            branch_of[entry] = index
        branch.stop -= branch.start
    piece = pieces
    for entry in range(n_missing):
        piece = piece + 1 if piece + 1 < pieces and rows[entry] == rows[entry - 1] else 0
        branch_of[entry] = order[piece]
        branches[order[piece]].stop += 1
    for entry in range(len(rows)):
        work.loaded[entry].label, work.loaded[entry].weight = rows[entry], weights[entry]
    sort_rows(work, len(rows), intp(0), len(branches))
    for entry in range(len(rows)):
        rows[entry], weights[entry] = work.bins[entry].label, work.bins[entry].weight
    start = 0
    for branch in branches:
        branch.start, branch.stop = start, start + branch.stop
        start = branch.stop
