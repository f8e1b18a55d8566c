"""How each kind of tree scores the splits of one column.

GAIN    information gain once the missing rows are shared among the branches (REPTree, RandomTree)
RATIO   gain on the known rows over the split's own information, with C4.5's limits and corrections
STUMP   information gain with the missing rows as a third branch; one category against the rest

A numeric target takes GAIN, with the squared error in place of the information.
"""

import sys
from typing import Any, NamedTuple

import numpy as np

from bagwise.jit import inlined
from bagwise.jit.casts import intp
from bagwise.learners.tree.histogram import Node, Workspace, x_log_x
from bagwise.learners.tree.ranks import Ranked
from bagwise.learners.tree.scan import Known, category_end, information, take_branch
from bagwise.learners.tree.thresholds import MemberValues, midpoint_slack

GAIN, RATIO, STUMP = range(3)
SLACK = 1e-6  # WEKA's margin in comparing weights, and C4.5's gains.
_MAX_SIDE_MINIMUM = 25.0


class Rules(NamedTuple):
    """The settings of a search. The types must be exactly these, or kernels compile again."""

    criterion: int
    min_leaf_weight: float
    n_classes: int
    n_searched: int  # columns at each node
    n_best: int = 1
    random_ties: bool = False
    skip_constant: bool = False
    max_depth: int = sys.maxsize
    min_split_weight: float = 0.0
    bag_pieces: int = 1  # of a row with blanks (see fractions.py)
    is_coarse: bool = False  # likewise


class SplitCandidate(NamedTuple):
    """A scored split. `low` and `high` are the ranks on both sides of its cut, if it has one."""

    score: float
    gain: float  # in bits for each unit of the node's weight
    low: int
    high: int
    is_allowed: bool  # at least two branches have the minimum weight


@inlined
def score_multiway(
    ranked: Ranked, work: Workspace, rules: Rules, node: Node, known: Known
) -> SplitCandidate:
    """The split of a nominal column into one branch a category."""
    shared = 1 / known.weight if rules.criterion == GAIN and known.missing > 0 else 0.0
    remaining = terms = 0.0
    n_heavy = start = intp(0)
    while start < known.n_bins:
        stop = category_end(work, known, start)
        weight = take_branch(work, node, start, stop)
        remaining += information(ranked, work, node, (1.0, 0.0, weight * shared))
        terms += x_log_x(ranked.x_log_x, weight)
        n_heavy += weight * (1 + shared * known.missing) >= rules.min_leaf_weight - SLACK
        start = stop
    if rules.criterion == GAIN:
        gain = (node.information - remaining) / node.weight
        return SplitCandidate(gain, gain, start, start, n_heavy >= 2)
    gain = (known.information - remaining) / node.weight
    return SplitCandidate(
        _ratio(ranked, node, known, gain, terms), gain, start, start, n_heavy >= 2
    )


@inlined
def keep_admissible(
    ranked: Ranked,
    work: Workspace,
    rules: Rules,
    known: Known,
    column: int,
    n_cuts: int,
    gap: float,
) -> int:
    """Drop the cuts that C4.5 does not consider, and return how many remain."""
    least = min(0.1 * known.weight / rules.n_classes, _MAX_SIDE_MINIMUM)
    least = max(least, rules.min_leaf_weight) - SLACK
    values, bins, n_kept = ranked.values[ranked.columns[column].first :], work.bins, 0
    for cut in work.cuts[:n_cuts]:
        below, above = bins[np.uintp(cut.last)].rank, bins[np.uintp(cut.last + 1)].rank
        is_apart = values[below] + gap < values[above]
        is_heavy = min(cut.left, known.weight - cut.left) >= least
        work.cuts[np.uintp(n_kept)] = cut
        n_kept += is_apart & is_heavy
    return n_kept


@inlined
def best_cut(work: Workspace, rules: Rules, node: Node, n_cuts: int) -> int:
    """The first of the best cuts: in C4.5, a later one must be clearly better to displace it."""
    cuts, best = work.cuts, 0
    if rules.criterion == RATIO:
        for index in range(1, n_cuts):
            if cuts[index].gain > cuts[best].gain + SLACK * node.weight:
                best = index
        return best
    highest = cuts[0].gain
    for index in range(1, n_cuts):
        highest = cuts[index].gain if cuts[index].gain > highest else highest
    while cuts[np.uintp(best)].gain < highest - node.tie * node.weight:
        best += 1
    return best


@inlined
def score_cut(
    ranked: Ranked,
    work: Workspace,
    rules: Rules,
    node: Node,
    known: Known,
    which: int,
    n_cuts: int,
    charge: float,
) -> SplitCandidate:
    """The split at one of `work.cuts`, whose gain has been lowered by `charge`."""
    cut = work.cuts[which]
    left, right, gain = cut.left, known.weight - cut.left, cut.gain
    low = intp(work.bins[cut.last].rank)
    high = intp(work.bins[cut.last + 1].rank)
    if rules.criterion == RATIO:
        gain = (gain - np.log2(float(n_cuts))) / node.weight  # The MDL correction.
        terms = x_log_x(ranked.x_log_x, left) + x_log_x(ranked.x_log_x, right)
        return SplitCandidate(
            _ratio(ranked, node, known, gain, terms), gain, low, high, gain > SLACK
        )
    if known.missing > 0 and rules.criterion == STUMP:
        gain += node.information - known.information
        gain -= information(ranked, work, node, (0.0, 0.0, 1.0))
    elif known.missing > 0 and (rules.is_coarse or node.is_numeric):
        gain *= known.weight / node.weight  # What sharing out would leave, to second order.
    elif known.missing > 0 and rules.n_best == 1:
        take_branch(work, node, intp(0), cut.last + 1)
        gain = node.information - information(ranked, work, node, (1.0, 0.0, left / known.weight))
        gain -= charge
        gain -= information(ranked, work, node, (-1.0, 1.0, right / known.weight))
    is_allowed = min(left, right) * node.weight >= (rules.min_leaf_weight - SLACK) * known.weight
    return SplitCandidate(gain / node.weight, gain / node.weight, low, high, is_allowed)


@inlined
def _ratio(ranked: Ranked, node: Node, known: Known, gain: float, branch_terms: float) -> float:
    table = ranked.x_log_x
    spread = x_log_x(table, node.weight) - branch_terms - x_log_x(table, known.missing)
    return gain * node.weight / spread if spread > SLACK else 0.0


@inlined
def split_key(ranked: Ranked, criterion: int, own: MemberValues, split: Any) -> float:
    """A cut's category, or its threshold: a value at or below that goes to the first branch."""
    info = ranked.columns[split.column]
    if info.is_nominal:
        return float(split.low)
    below, above = ranked.values[info.first + split.low], ranked.values[info.first + split.high]
    key = below / 2 + above / 2
    if criterion == GAIN:  # These trees send the midpoint itself to the second branch.
        key = np.nextafter(key, -np.inf)
    elif criterion == RATIO:
        key += midpoint_slack(below, above, own.tolerances[split.column])
    return key if below <= key < above else below
