"""Collecting the splits that a node's columns offer, and picking the best."""

import sys

import numpy as np

from bagwise.arrays import Array
from bagwise.jit import inlined
from bagwise.jit.casts import intp
from bagwise.jit.vectors import keep_loops_rolled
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
)
from bagwise.learners.tree.histogram import Node, Workspace
from bagwise.learners.tree.ranks import Ranked
from bagwise.learners.tree.scan import known_cells, scan_categories, scan_thresholds

NO_OFFER = -1
OFFER = np.dtype(
    [
        *((name, np.float64) for name in ("score", "gain")),
        *((name, np.intp) for name in ("low", "high", "column", "turn")),  # A low turn wins ties.
        ("is_sturdy", np.bool_),
    ],
    align=True,
)
_AVERAGE_GAIN_SLACK = 1e-3


@inlined
def collect_offers(
    ranked: Ranked,
    work: Workspace,
    rules: Rules,
    offers: Array,
    node: Node,
    column: int,
    n_cells: int,
    turn: int,
    n_offers: int,
) -> int:
    """Add a tallied column's best split to the offers, or all its splits if several are kept."""
    keep_loops_rolled()
    is_nominal = ranked.columns[column].is_nominal
    known = known_cells(ranked, work, node, column, n_cells)
    if is_nominal and rules.criterion != STUMP:
        offer = rate_multiway(ranked, work, rules, node, known)
        return _add_offer(rules, offers, offer, column, turn, n_offers)
    if is_nominal:
        n_cuts = scan_categories(ranked, work, node, known)
    else:
        n_cuts = scan_thresholds(ranked, work, known)
    if rules.criterion == RATIO:
        n_cuts = keep_admissible(ranked, work, rules, known, column, n_cuts)
    first, stop = intp(0), n_cuts
    if rules.n_best == 1 and n_cuts > 1:
        first = best_cut(work, rules, node, n_cuts)
        stop = first + 1
    for which in range(first, stop):
        offer = rate_cut(ranked, work, rules, node, known, which, n_cuts)
        n_offers = _add_offer(rules, offers, offer, column, turn, n_offers)
    return n_offers


@inlined
def _add_offer(
    rules: Rules, offers: Array, offer: Offer, column: int, turn: int, n_offers: int
) -> int:
    """Append an offer or, where several best are kept, insert it among them by its score."""
    keep_loops_rolled()
    place = n_offers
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
def best_offer(ranked: Ranked, criterion: int, offers: Array, many_categories: float) -> int:
    """The place of the offer to take, or NO_OFFER."""
    keep_loops_rolled()
    least_gain, margin = -np.inf, ROUNDING
    if criterion == RATIO:
        # A high ratio counts only with at least an average gain. ID-like columns set no standard.
        total, n_counted = 0.0, 0
        for offer in offers:
            about = ranked.columns[offer.column]
            if not about.is_nominal or about.n_values < many_categories:
                total, n_counted = total + offer.gain, n_counted + 1
        least_gain = total / n_counted - _AVERAGE_GAIN_SLACK if n_counted else np.inf
        margin = SLACK
    best, chosen, first_turn = -np.inf, NO_OFFER, sys.maxsize
    for offer in offers:
        if offer.gain >= least_gain:
            best = max(best, offer.score)
    for place in range(len(offers)):
        offer = offers[place]
        if offer.gain >= least_gain and offer.score >= best - margin and offer.turn < first_turn:
            chosen, first_turn = place, offer.turn
    if chosen == NO_OFFER or criterion == STUMP:
        return chosen
    # REPTree tries no second best when the best split leaves too little in its branches.
    return chosen if best > SLACK and offers[chosen].is_sturdy else NO_OFFER
