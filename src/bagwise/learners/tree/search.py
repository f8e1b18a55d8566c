"""Choosing a node's split: drawing columns, collecting their candidates and picking one."""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Indices, Ints
from bagwise.jit import inlined, kernel
from bagwise.jit.casts import intp, record
from bagwise.learners.tree.binary import binary_bins, one_pass_is_cheaper, sum_all_rare, sum_rare
from bagwise.learners.tree.candidates import CANDIDATE, NO_CANDIDATE, add_candidates, best_candidate
from bagwise.learners.tree.criteria import RATIO, SLACK, Rules, split_key
from bagwise.learners.tree.histogram import Node, Workspace, fill_bins
from bagwise.learners.tree.ranks import NOT_BINARY, Ranked
from bagwise.learners.tree.thresholds import MemberValues, make_member_values, mark_values

NO_SPLIT = -1
_MEMBER = record(random=np.uint64, many_categories=float, cut=int)  # the last split's low rank


class Search(NamedTuple):
    """One thread's state while it searches for one member's splits."""

    rules: Rules
    member: Array  # one record
    columns: Indices  # the member's
    order: Indices  # indices into `columns`, led by those known to be constant
    splits: Array
    values: MemberValues  # filled in only for RATIO


def make_search(ranked: Ranked, rules: Rules, n_columns: int) -> Search:
    """The state for members that have drawn `n_columns` columns."""
    return Search(
        rules,
        np.empty(1, dtype=_MEMBER),
        np.empty(n_columns, dtype=np.intp),
        np.empty(n_columns, dtype=np.intp),
        np.empty(max(n_columns, rules.n_best) + 1, dtype=CANDIDATE),
        make_member_values(ranked),
    )


@kernel(borrow=True, unroll=False)
def begin_member(
    ranked: Ranked, search: Search, columns: Ints, rows: Array, weight: float, seed: np.uint64
) -> None:
    """Start on a member, given its columns, its rows and their total weight."""
    if search.rules.criterion == RATIO:
        mark_values(ranked, rows, search.values)
    member, all_have_many = search.member[0], True
    member.random, member.many_categories = seed, 0.3 * weight - SLACK
    for index in range(len(columns)):
        search.columns[index], search.order[index] = columns[index], index
        info = ranked.columns[columns[index]]
        all_have_many &= info.is_nominal and info.n_values >= member.many_categories
    if all_have_many:
        member.many_categories = np.inf


@inlined
def random_below(member: Array, limit: int) -> int:
    """The next number of the member's stream, by SplitMix64 (Steele, Lea and Flood 2014)."""
    member[0].random = bits = member[0].random + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int((bits >> np.uint64(11)) * 2.0**-53 * limit)


@kernel(borrow=True, unroll=False)
def find_split(
    ranked: Ranked, work: Workspace, search: Search, node: Node, n_constant: int
) -> tuple[int, float, int]:
    """The column and key of the loaded node's split. The column is NO_SPLIT for a leaf.

    `n_constant` counts the columns found constant above this node. The third result is the number
    to pass for its children, which must be searched depth first; 0 is always safe.
    """
    rules, order, splits = search.rules, search.order, search.splits
    if node.mistakes <= SLACK or node.weight < 2 * rules.min_leaf_weight - SLACK:
        return NO_SPLIT, 0.0, n_constant
    uses_binary = ranked.n_binary * node.n_classes <= len(work.rare_weights)
    # Skipping the constant columns means looking at about twice as many.
    n_tried = min(rules.n_searched << rules.skip_constant, len(order))
    in_one_pass = uses_binary and one_pass_is_cheaper(ranked, n_tried)
    if in_one_pass:
        sum_all_rare(ranked, work, node)
    is_sampled = rules.n_searched < len(order)
    # In WEKA a constant column uses up a draw, though there is nothing to search in it.
    n_skipped = n_constant if is_sampled and not rules.skip_constant else 0
    at, n_drawn, n_splits, best = n_constant, 0, intp(0), -np.inf
    while at < len(order) and (n_drawn < rules.n_searched or best <= SLACK):
        n_drawn += 1
        if is_sampled or rules.random_ties:
            drawn = at + random_below(search.member, len(order) - at + n_skipped)
            if drawn >= len(order):
                n_skipped -= 1
                continue
            order[at], order[drawn] = order[drawn], order[at]
        index = order[at]
        column, tie_rank = search.columns[index], at if rules.random_ties else index
        if uses_binary and ranked.columns[column].binary != NOT_BINARY:
            if not in_one_pass:
                sum_rare(ranked, work, node, column)
            n_bins = binary_bins(ranked, work, node, column)
        else:
            n_bins = fill_bins(ranked, work, node, column)
        if n_bins == 0:
            order[at], order[n_constant] = order[n_constant], index
            n_constant, n_drawn = n_constant + 1, n_drawn - rules.skip_constant
        else:
            gap = search.values.tolerances[column]
            n_splits = add_candidates(
                ranked, work, rules, splits, node, column, n_bins, tie_rank, n_splits, gap, best
            )
            best = max(best, splits[n_splits - 1].score) if n_splits else best
        at += 1
        is_perfect = best >= node.information / node.weight - node.tie
        if is_perfect and rules.random_ties and rules.n_best == 1:
            break
    if n_splits == 0:
        return NO_SPLIT, 0.0, n_constant
    if rules.n_best > 1:
        chosen = random_below(search.member, n_splits)
    else:
        chosen = best_candidate(
            ranked, rules.criterion, splits[:n_splits], search.member[0].many_categories, node.tie
        )
    if chosen == NO_CANDIDATE:
        return NO_SPLIT, 0.0, n_constant
    split = splits[chosen]
    search.member[0].cut = split.low
    return split.column, split_key(ranked, rules.criterion, search.values, split), n_constant


@kernel(borrow=True)
def column_split(
    ranked: Ranked, work: Workspace, search: Search, node: Node, column: int
) -> tuple[bool, float]:
    """Whether one column has a valid split of the loaded node, and its key before lowering."""
    rules, splits, gap = search.rules, search.splits, search.values.tolerances[column]
    n_bins, none = fill_bins(ranked, work, node, column), intp(0)
    if n_bins == 0 or not add_candidates(
        ranked, work, rules, splits, node, column, n_bins, none, none, gap, -np.inf
    ):
        return False, 0.0
    return True, split_key(ranked, rules.criterion, search.values, splits[0])
