"""Bounding the fractions of rows with missing values.

C4.5 and its relatives send such a row down every branch. With a third of the values missing, a row
then ends in dozens of leaves, and the time is nearly quadratic in the rows. So a tree on many rows
cuts each incomplete row into a few equal *pieces*, which are never cut again. At a split, the
pieces that arrive together are apportioned to the branches by their shares, as seats are by
Sainte-Laguë's method: the first to the heaviest branch.

A member of a bag takes fewer pieces, `Rules.bag_pieces`. If those are more than one, two shortcuts
save time (`Rules.is_coarse`). D'Hondt's method keeps the pieces together at lopsided splits. And a
cut's gain is that on the known rows times their share, which needs no further logarithms.

A row's pieces are adjacent entries in the node's rows. Each has the row's whole weight, and a
complete row that weight times the number of pieces, so that counts stay whole numbers.
"""

from bagwise.arrays import Array, Floats
from bagwise.jit import inner
from bagwise.jit.casts import uintp
from bagwise.learners.protocol import Draws
from bagwise.learners.tree.criteria import GAIN, Rules
from bagwise.learners.tree.histogram import Workspace
from bagwise.learners.tree.nodes import MAX_WEIGHT
from bagwise.learners.tree.ranks import Ranked, rank_of

UNBOUNDED = 0
MOST_EXACT_WEIGHT = 1000  # Up to so many rows, fractions are unbounded, as in WEKA.
MOST_PIECES = 16
_PIECES_IN_ALL = 1_000_000  # A huge table gets fewer a row, to save memory.


def count_pieces(ranked: Ranked, rules: Rules, draws: Draws, weights: Floats) -> list[int]:
    """Into how many pieces each member cuts a row, or UNBOUNDED. C4.5 is always WEKA's.

    A single tree needs many pieces to smooth its leaves. In an ensemble, averaging smooths them.
    """
    totals = weights.sum(axis=1).tolist()
    is_small = max(totals) <= MOST_EXACT_WEIGHT
    if is_small or rules.criterion != GAIN or not ranked.columns["has_missing"].any():
        return [UNBOUNDED] * len(weights)
    is_random = draws.shuffled or rules.n_best > 1 or draws.columns.shape[1] < len(ranked.columns)
    most = rules.bag_pieces if is_random else MOST_PIECES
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
    work: Workspace, rows: Array, weights: Floats, branches: Array, pieces: int, step: int
) -> None:
    """Move the missing pieces of partitioned rows into the branches, which then share none.

    The divisors are 1, 1 + `step`, 1 + 2 `step`, ...: 2 is Sainte-Laguë's and 1 is D'Hondt's.
    """
    n_missing, order = branches[0].start, work.buckets
    for piece in range(pieces):
        highest = -1.0
        for index, branch in enumerate(branches):
            n_taken = 0
            for earlier in range(piece):
                n_taken += order[earlier] == index
            if branch.share / (step * n_taken + 1) > highest:
                highest, order[piece] = branch.share / (step * n_taken + 1), index
    piece = pieces
    for at in range(n_missing):
        piece = piece + 1 if piece + 1 < pieces and rows[at] == rows[at - 1] else 0
        waiting = work.spare[at]
        waiting.rank, waiting.label, waiting.weight = order[piece], rows[at], weights[at]
    end = 0
    for index, branch in enumerate(branches):
        start, takes_some = end, False
        for piece in range(pieces):
            takes_some |= order[piece] == index
        for waiting in work.spare[: n_missing if takes_some else 0]:
            if waiting.rank == index:
                rows[uintp(end)], weights[uintp(end)] = waiting.label, waiting.weight
                end += 1
        for at in range(branch.start, branch.stop):
            rows[uintp(end)], weights[uintp(end)] = rows[uintp(at)], weights[uintp(at)]
            end += 1
        branch.start, branch.stop = start, end
