"""Choosing a node's split: drawing columns, collecting their offers and picking one."""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Indices, Ints
from bagwise.jit import inlined, kernel
from bagwise.jit.casts import intp
from bagwise.jit.vectors import keep_loops_rolled
from bagwise.learners.tree.binary import flags_pay, tally_flag, weigh_flag, weigh_flags
from bagwise.learners.tree.candidates import NO_OFFER, OFFER, best_offer, collect_offers
from bagwise.learners.tree.criteria import (
    ROUNDING,
    SLACK,
    Rules,
    split_key,
)
from bagwise.learners.tree.histogram import Node, Workspace, tally
from bagwise.learners.tree.ranks import NO_FLAG, Ranked

NO_SPLIT = -1
_MEMBER = np.dtype([("random", np.uint64), ("many_categories", np.float64)], align=True)


class Search(NamedTuple):
    """One thread's state while it searches for one member's splits."""

    rules: Rules
    member: Array  # one record
    columns: Indices  # the member's
    order: Indices  # places in `columns`, led by those known to be constant
    offers: Array


def make_search(rules: Rules, n_columns: int) -> Search:
    """Room for members that have drawn `n_columns` columns."""
    return Search(
        rules,
        np.empty(1, dtype=_MEMBER),
        np.empty(n_columns, dtype=np.intp),
        np.empty(n_columns, dtype=np.intp),
        np.empty(max(n_columns, rules.n_best) + 1, dtype=OFFER),
    )


@kernel(borrow=True)
def begin_member(
    ranked: Ranked, search: Search, columns: Ints, weight: float, seed: np.uint64
) -> None:
    """Start on a member, given its columns and the weight of all its rows."""
    keep_loops_rolled()
    member, all_have_many = search.member[0], True
    member.random, member.many_categories = seed, 0.3 * weight - SLACK
    for place in range(len(columns)):
        search.columns[place], search.order[place] = columns[place], place
        about = ranked.columns[columns[place]]
        all_have_many &= about.is_nominal and about.n_values >= member.many_categories
    if all_have_many:
        member.many_categories = np.inf


@inlined
def random_below(member: Array, limit: int) -> int:
    """The next number of the member's stream, by SplitMix64 (Steele, Lea and Flood 2014)."""
    member[0].random = bits = member[0].random + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int((bits >> np.uint64(11)) * 2.0**-53 * limit)


@kernel(borrow=True)
def find_split(
    ranked: Ranked, work: Workspace, search: Search, node: Node, n_constant: int
) -> tuple[int, float, int]:
    """The column and key of the loaded node's split. The column is NO_SPLIT for a leaf.

    `n_constant` counts the columns found constant above this node. The third result is the number
    to pass for its children, which must be searched depth first; 0 is always safe.
    """
    keep_loops_rolled()
    rules, order, offers = search.rules, search.order, search.offers
    if node.mistakes <= SLACK or node.weight < 2 * rules.min_leaf_weight - SLACK:
        return NO_SPLIT, 0.0, n_constant
    uses_flags = ranked.n_flags * node.n_classes <= len(work.flag_weights)
    weighs_all = uses_flags and flags_pay(ranked, rules.n_searched)
    if weighs_all:
        weigh_flags(ranked, work, node)
    is_sampled = rules.n_searched < len(order)
    # A constant column uses up a draw like any other, though there is nothing to search in it.
    n_idle = n_constant if is_sampled else 0
    at, n_drawn, n_offers, best = n_constant, 0, intp(0), -np.inf
    while at < len(order) and (n_drawn < rules.n_searched or best <= SLACK):
        n_drawn += 1
        if is_sampled or rules.random_ties:
            drawn = at + random_below(search.member, len(order) - at + n_idle)
            if drawn >= len(order):
                n_idle -= 1
                continue
            order[at], order[drawn] = order[drawn], order[at]
        place = order[at]
        column, turn = search.columns[place], at if rules.random_ties else place
        if uses_flags and ranked.columns[column].flag != NO_FLAG:
            if not weighs_all:
                weigh_flag(ranked, work, node, column)
            n_cells = tally_flag(ranked, work, node, column)
        else:
            n_cells = tally(ranked, work, node, column)
        if n_cells == 0:
            order[at], order[n_constant] = order[n_constant], place
            n_constant += 1
        else:
            n_offers = collect_offers(
                ranked, work, rules, offers, node, column, n_cells, turn, n_offers
            )
            best = max(best, offers[n_offers - 1].score) if n_offers else best
        at += 1
        is_perfect = best >= node.information / node.weight - ROUNDING
        if is_perfect and rules.random_ties and rules.n_best == 1:
            break
    if n_offers == 0:
        return NO_SPLIT, 0.0, n_constant
    if rules.n_best > 1:
        chosen = random_below(search.member, n_offers)
    else:
        chosen = best_offer(
            ranked, rules.criterion, offers[:n_offers], search.member[0].many_categories
        )
    if chosen == NO_OFFER:
        return NO_SPLIT, 0.0, n_constant
    offer = offers[chosen]
    key = split_key(ranked, rules.criterion, offer.column, offer.low, offer.high)
    return offer.column, key, n_constant


@kernel(borrow=True)
def column_split(
    ranked: Ranked, work: Workspace, search: Search, node: Node, column: int
) -> tuple[bool, float]:
    """Whether one column offers a split of the loaded node, and its key, which is not lowered."""
    rules, offers = search.rules, search.offers
    n_cells, none = tally(ranked, work, node, column), intp(0)
    if n_cells == 0 or not collect_offers(
        ranked, work, rules, offers, node, column, n_cells, none, none
    ):
        return False, 0.0
    return True, split_key(ranked, rules.criterion, column, offers[0].low, offers[0].high)
