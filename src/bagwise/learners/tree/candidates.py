"""Collecting the candidate splits of a node's columns, and picking the best."""

import sys

import numpy as np

from bagwise.arrays import Array
from bagwise.jit import inlined
from bagwise.jit.casts import intp, record
from bagwise.learners.tree.criteria import (
    GAIN,
    RATIO,
    SLACK,
    STUMP,
    Rules,
    SplitCandidate,
    best_cut,
    keep_admissible,
    score_cut,
    score_multiway,
)
from bagwise.learners.tree.histogram import ROUNDING, Node, Workspace
from bagwise.learners.tree.ranks import Ranked
from bagwise.learners.tree.scan import known_bins, scan_categories, scan_thresholds
from bagwise.learners.tree.squared_error import scan_targets
from bagwise.learners.tree.subsets import FREE_BITS, mark_subset, order_categories, subset_charge

NO_CANDIDATE = -1
CANDIDATE = record(**SplitCandidate.__annotations__, column=int, tie_rank=int)  # The lowest wins.
_AVERAGE_GAIN_SLACK = 1e-3


@inlined
def add_candidates(
    ranked: Ranked,
    work: Workspace,
    rules: Rules,
    splits: Array,
    node: Node,
    column: int,
    n_bins: int,
    tie_rank: int,
    n_splits: int,
    tolerance: float,
    to_beat: float,
) -> int:
    """Add a binned column's best split to `splits`, or all its splits if several are kept."""
    info = ranked.columns[column]
    by_subset, is_nominal = info.by_subset, info.is_nominal and not info.by_subset
    known = known_bins(ranked, work, node, column, n_bins)
    if is_nominal and rules.criterion != STUMP:
        split = score_multiway(ranked, work, rules, node, known)
        return _add_candidate(rules, splits, split, column, tie_rank, n_splits)
    if by_subset and known.n_bins > 2:
        order_categories(work, node, known)
    if ranked.targets is not None:
        n_cuts = scan_targets(ranked.targets, work.bins, work.cuts, node, known)
    elif is_nominal:
        n_cuts = scan_categories(ranked, work, node, known)
    else:
        n_cuts = scan_thresholds(ranked, work, known)
    if rules.criterion == RATIO:
        n_cuts = keep_admissible(ranked, work, rules, known, column, n_cuts, tolerance)
    for which in range(n_cuts if by_subset and n_cuts >= FREE_BITS else 0):
        work.cuts[which].gain -= subset_charge(ranked.x_log_x, which, n_cuts)
    best = best_cut(work, rules, node, n_cuts) if n_cuts > 1 else intp(0)
    first, stop = (best, min(best + 1, n_cuts)) if rules.n_best == 1 else (intp(0), n_cuts)
    # Sharing out the missing rows takes many logarithms, and can only lower the gain.
    if rules.criterion == GAIN and rules.n_best == 1 and n_cuts > 0:
        stop *= work.cuts[first].gain >= (to_beat - 100 * node.tie) * node.weight
    if by_subset and first < stop:  # Whichever of the column's cuts is picked, its best is made.
        mark_subset(work, known, info.first, best)
    for which in range(first, stop):
        charge = subset_charge(ranked.x_log_x, which, n_cuts) if by_subset else 0.0
        split = score_cut(ranked, work, rules, node, known, which, n_cuts, charge)
        n_splits = _add_candidate(rules, splits, split, column, tie_rank, n_splits)
    return n_splits


@inlined
def _add_candidate(
    rules: Rules, splits: Array, split: SplitCandidate, column: int, tie_rank: int, n_splits: int
) -> int:
    """Append a candidate or, where several best are kept, insert it among them by its score."""
    index = n_splits
    if not split.is_allowed and (rules.criterion == RATIO or rules.n_best > 1):
        return n_splits
    if rules.n_best > 1:
        if not split.score > SLACK:
            return n_splits
        while index > 0 and split.score > splits[index - 1].score + ROUNDING:
            splits[index] = splits[index - 1]
            index -= 1
    new = splits[index]
    new.score, new.gain, new.low, new.high, new.is_allowed = split
    new.column, new.tie_rank = column, tie_rank
    return n_splits + 1 if rules.n_best == 1 else min(n_splits + 1, rules.n_best)


@inlined
def best_candidate(
    ranked: Ranked, criterion: int, splits: Array, many_categories: float, tie: float
) -> int:
    """The index of the split to take, or NO_CANDIDATE."""
    least_gain, margin = -np.inf, tie
    if criterion == RATIO:
        # A high ratio counts only with at least an average gain. ID-like columns set no standard.
        total, n_counted = 0.0, 0
        for split in splits:
            info = ranked.columns[split.column]
            if not info.is_nominal or info.n_values < many_categories:
                total, n_counted = total + split.gain, n_counted + 1
        least_gain = total / n_counted - _AVERAGE_GAIN_SLACK if n_counted else np.inf
        margin = SLACK
    best, chosen, lowest_rank = -np.inf, NO_CANDIDATE, sys.maxsize
    for split in splits:
        if split.gain >= least_gain:
            best = max(best, split.score)
    for index in range(len(splits)):
        split = splits[index]
        is_best = split.gain >= least_gain and split.score >= best - margin
        if is_best and split.tie_rank < lowest_rank:
            chosen, lowest_rank = index, split.tie_rank
    if chosen == NO_CANDIDATE or criterion == STUMP:
        return chosen
    # REPTree tries no second best when the best split leaves too little in its branches.
    return chosen if best > SLACK and splits[chosen].is_allowed else NO_CANDIDATE
