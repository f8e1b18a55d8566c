"""Choosing a node's split: drawing columns, collecting their offers and picking one."""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Indices, Ints
from bagwise.jit import kernel
from bagwise.learners.tree.borrowing import borrowing
from bagwise.learners.tree.criteria import (
    RATIO,
    ROUNDING,
    SLACK,
    STUMP,
    Offer,
    Rules,
    best_cut,
    keep_admissible,
    rate_cut,
    rate_multiway,
    split_key,
)
from bagwise.learners.tree.flags import flags_pay, tally_flag, weigh_flags
from bagwise.learners.tree.inner import inlined
from bagwise.learners.tree.ranks import NO_FLAG, Ranked
from bagwise.learners.tree.scan import known_cells, scan_categories, scan_thresholds
from bagwise.learners.tree.tally import Node, Workspace, tally
from bagwise.learners.vectors import keep_loops_rolled

NO_SPLIT = -1
_OFFER = np.dtype(
    [
        *((name, np.float64) for name in ("score", "gain")),
        *((name, np.intp) for name in ("low", "high", "column", "turn")),  # A low turn wins ties.
        ("is_sturdy", np.bool_),
    ],
    align=True,
)
_MEMBER = np.dtype([("random", np.uint64), ("many_categories", np.float64)], align=True)
_AVERAGE_GAIN_SLACK = 1e-3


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
        np.empty(max(n_columns, rules.n_best) + 1, dtype=_OFFER),
    )


@borrowing
@kernel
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


@borrowing
@kernel
def find_split(
    ranked: Ranked, work: Workspace, search: Search, node: Node, n_constant: int
) -> tuple[int, float, int]:
    """The column and key of the loaded node's split. The column is NO_SPLIT for a leaf.

    `n_constant` counts the columns found constant above this node. The third result is the number
    to pass for its children, which must be searched depth first; 0 is always safe.
    """
    keep_loops_rolled()
    rules, order = search.rules, search.order
    if node.mistakes <= SLACK or node.weight < 2 * rules.min_leaf_weight - SLACK:
        return NO_SPLIT, 0.0, n_constant
    uses_flags = flags_pay(ranked, work, node, rules.n_searched)
    if uses_flags:
        weigh_flags(ranked, work, node)
    is_sampled = rules.n_searched < len(order)
    # A constant column uses up a draw like any other, though there is nothing to search in it.
    n_idle = n_constant if is_sampled else 0
    at, n_drawn, n_offers, best = n_constant, 0, np.intp(0), -np.inf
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
            n_cells = tally_flag(ranked, work, node, column)
        else:
            n_cells = tally(ranked, work, node, column)
        if n_cells == 0:
            order[at], order[n_constant] = order[n_constant], place
            n_constant += 1
        else:
            n_offers = collect_offers(ranked, work, search, node, column, n_cells, turn, n_offers)
            best = max(best, search.offers[n_offers - 1].score) if n_offers else best
        at += 1
        is_perfect = best >= node.information / node.weight - ROUNDING
        if is_perfect and rules.random_ties and rules.n_best == 1:
            break
    if n_offers == 0:
        return NO_SPLIT, 0.0, n_constant
    if rules.n_best > 1:
        chosen = random_below(search.member, n_offers)
    else:
        chosen = _best_offer(ranked, search, n_offers)
    if chosen == NO_SPLIT:
        return NO_SPLIT, 0.0, n_constant
    offer = search.offers[chosen]
    key = split_key(ranked, rules.criterion, offer.column, offer.low, offer.high)
    return offer.column, key, n_constant


@inlined
def collect_offers(
    ranked: Ranked,
    work: Workspace,
    search: Search,
    node: Node,
    column: int,
    n_cells: int,
    turn: int,
    n_offers: int,
) -> int:
    """Add a tallied column's best split to the offers, or all its splits if several are kept."""
    keep_loops_rolled()
    rules, is_nominal = search.rules, ranked.columns[column].is_nominal
    known = known_cells(ranked, work, node, column, n_cells)
    if is_nominal and rules.criterion != STUMP:
        offer = rate_multiway(ranked, work, rules, node, known)
        return _add_offer(search, offer, column, turn, n_offers)
    if is_nominal:
        n_cuts = scan_categories(ranked, work, node, known)
    else:
        n_cuts = scan_thresholds(ranked, work, known)
    if rules.criterion == RATIO:
        n_cuts = keep_admissible(ranked, work, rules, known, column, n_cuts)
    first, stop = np.intp(0), n_cuts
    if rules.n_best == 1 and n_cuts > 1:
        first = best_cut(work, rules, node, n_cuts)
        stop = first + 1
    for which in range(first, stop):
        offer = rate_cut(ranked, work, rules, node, known, which, n_cuts)
        n_offers = _add_offer(search, offer, column, turn, n_offers)
    return n_offers


@inlined
def _add_offer(search: Search, offer: Offer, column: int, turn: int, n_offers: int) -> int:
    """Append an offer or, where several best are kept, insert it among them by its score."""
    keep_loops_rolled()
    rules, offers, place = search.rules, search.offers, n_offers
    if not offer.is_sturdy and (rules.criterion == RATIO or rules.n_best > 1):
        return n_offers
    if rules.n_best > 1:
        if not offer.score > SLACK:
            return n_offers
        while place > 0 and offer.score > offers[place - 1].score + ROUNDING:
            offers[place] = offers[place - 1]
            place -= 1
    new = offers[place]
    new.score, new.gain, new.low, new.high, new.is_sturdy = offer
    new.column, new.turn = column, turn
    return n_offers + 1 if rules.n_best == 1 else min(n_offers + 1, rules.n_best)


@inlined
def _best_offer(ranked: Ranked, search: Search, n_offers: int) -> int:
    keep_loops_rolled()
    offers, criterion = search.offers[:n_offers], search.rules.criterion
    least_gain, margin = -np.inf, ROUNDING
    if criterion == RATIO:
        # A high ratio counts only with at least an average gain. ID-like columns set no standard.
        total, n_counted = 0.0, 0
        for offer in offers:
            about = ranked.columns[offer.column]
            if not about.is_nominal or about.n_values < search.member[0].many_categories:
                total, n_counted = total + offer.gain, n_counted + 1
        least_gain = total / n_counted - _AVERAGE_GAIN_SLACK if n_counted else np.inf
        margin = SLACK
    best, chosen, first_turn = -np.inf, NO_SPLIT, len(search.order)
    for offer in offers:
        if offer.gain >= least_gain:
            best = max(best, offer.score)
    for place in range(n_offers):
        offer = offers[place]
        if offer.gain >= least_gain and offer.score >= best - margin and offer.turn < first_turn:
            chosen, first_turn = place, offer.turn
    if chosen == NO_SPLIT or criterion == STUMP:
        return chosen
    # REPTree tries no second best when the best split leaves too little in its branches.
    return chosen if best > SLACK and offers[chosen].is_sturdy else NO_SPLIT


@borrowing
@kernel
def column_split(
    ranked: Ranked, work: Workspace, search: Search, node: Node, column: int
) -> tuple[bool, float]:
    """Whether one column offers a split of the loaded node, and its key, which is not lowered."""
    n_cells, none = tally(ranked, work, node, column), np.intp(0)
    if n_cells == 0 or not collect_offers(ranked, work, search, node, column, n_cells, none, none):
        return False, 0.0
    offer = search.offers[0]
    return True, split_key(ranked, search.rules.criterion, column, offer.low, offer.high)
