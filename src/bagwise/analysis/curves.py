"""The loss of every ensemble size, from one pool of members.

One growing ensemble gives a noisy curve. The first m members of a random order of the pool are as
good an ensemble of m as any other, so the curve is averaged over many orders.

Orders come in pairs, each the other's reverse. Up to half the pool, the two ensembles of a pair
share no member: they are independent, and their difference shows how much ensembles vary.

A loss is a score turned so that lower is better: 1 − AUC, and the other metrics as they are.
"""

from typing import Any, NamedTuple

import numpy as np

from bagwise.analysis.metrics import SMALLEST_PROBABILITY, higher_is_better, row_importance
from bagwise.arrays import Floats, Indices, Ints, Singles
from bagwise.jit import kernel
from bagwise.tasks import run_tasks, stop_if_abandoned

_MISTAKE, _BRIER, _LOG_LOSS = range(3)
_KINDS = {"error": _MISTAKE, "balanced-error": _MISTAKE, "brier": _BRIER, "log-loss": _LOG_LOSS}
_CELLS_PER_TASK = 500_000


class PoolLosses(NamedTuple):
    by_row: Floats  # (rows, sizes): each row's loss, averaged over the orders
    variance: Floats  # (sizes // 2,): of the mean loss, between ensembles of one size


def as_score(metric: str, loss: Any) -> Any:
    return 1 - loss if higher_is_better(metric) else loss


def row_shares(metric: str, y: Ints, weights: Floats | None) -> Floats:
    """The weights, adding up to 1, with which the rows' losses average to the metric's loss."""
    importance = row_importance("balanced-error" if metric == "auc" else metric, y, weights)
    return importance / importance.sum()


def pool_losses(
    metric: str,
    pool: Singles,
    y: Ints,
    *,
    weights: Floats | None = None,
    class_weights: Floats | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
) -> PoolLosses:
    """Score ensembles of 1, 2, ... members out of `pool`, shaped (rows, members, classes).

    A weighted member's probabilities come multiplied by its weight. `weights` are the rows'.
    """
    n_rows, n_members, n_classes = pool.shape
    orders = member_orders(n_members, _pairs_needed(metric, n_rows * n_classes), seed)
    shares = row_shares(metric, y, weights)
    by_row, by_order = np.zeros((n_rows, n_members)), np.zeros(orders.shape)
    if metric == "auc":
        counts = np.ones(n_rows) if weights is None else weights
        ranked = run_tasks(lambda order: _rank_losses(pool, y, counts, order), orders, n_jobs)
        for place, losses in enumerate(ranked):
            by_row += losses / len(orders)
            by_order[place] = weighted_sum(shares, losses)
        # Each pair is counted by both of its rows, so a row moves the AUC by twice its own part.
        by_row = 2 * by_row - by_order.mean(axis=0)
    else:
        rule = np.ones(n_classes) if class_weights is None else class_weights
        step = max(1, _CELLS_PER_TASK // (n_members * n_classes))

        def score_block(start: int) -> Floats:
            rows = slice(start, start + step)
            kind = _KINDS[metric]
            return _score_orders(
                pool[rows], y[rows], shares[rows], rule, orders, kind, by_row[rows]
            )

        by_order = sum(run_tasks(score_block, range(0, n_rows, step), n_jobs), by_order)
    gaps = np.diff(by_order, axis=0)[::2, : n_members // 2]
    return PoolLosses(by_row, (gaps**2).sum(axis=0) / len(orders))


def weighted_sum(shares: Floats, losses: Floats) -> Any:
    """Sum over the first axis, without BLAS, whose bits depend on its threads."""
    return np.einsum("r,r...->...", shares, losses)


def member_orders(n_members: int, n_pairs: int, seed: int) -> Indices:
    """Random orders, each followed by its reverse. The members take turns at coming first."""
    if n_members == 1:
        return np.zeros((1, 1), dtype=np.intp)
    rng = np.random.default_rng(seed)
    orders = []
    for pair in range(n_pairs):
        first, last = 2 * pair % n_members, (2 * pair + 1) % n_members
        middle = rng.permutation(np.delete(np.arange(n_members), [first, last]))
        order = np.concatenate([[first], middle, [last]])
        orders += [order, order[::-1]]
    return np.array(orders, dtype=np.intp)


def _pairs_needed(metric: str, cells: int) -> int:
    """Many rows average the noise of an order out, and AUC is both smoother and dearer."""
    if metric == "auc":
        return int(np.clip(50_000 // cells, 3, 10))
    return int(np.clip(500_000 // cells, 10, 25))


def _rank_losses(pool: Singles, y: Ints, weights: Floats, order: Indices) -> Floats:
    """For each row and size: the share of other classes' rows that outscore it on its class."""
    losses = np.zeros((len(y), len(order)))
    total = np.zeros((pool.shape[2], len(y)))
    sides = [(np.flatnonzero(y == each), np.flatnonzero(y != each)) for each in np.unique(y)]
    for size, member in enumerate(order):
        stop_if_abandoned()
        total += pool[:, member].T
        proba = total / total.sum(axis=0)
        for own, others in sides:
            scores = proba[y[own[0]]]
            ranking = others[np.argsort(scores[others])]
            below = np.concatenate([[0], np.cumsum(weights[ranking])])
            beaten = sum(
                below[np.searchsorted(scores[ranking], scores[own], side)]
                for side in ("left", "right")  # A tie counts half.
            )
            losses[own, size] = 1 - beaten / (2 * below[-1]) if below[-1] else 0.5
    return losses


@kernel
def _score_orders(
    pool: Singles, y: Ints, shares: Floats, rule: Floats, orders: Indices, kind: int, by_row: Floats
) -> Floats:
    """Fill `by_row`, and return each order's and size's loss on the rows that are in dispute."""
    n_orders, n_members = orders.shape
    by_order = np.zeros(orders.shape)
    total = np.empty(pool.shape[2])
    for row in range(len(pool)):
        if kind == _MISTAKE:
            decision = _common_decision(pool[row], rule, total)
            if decision >= 0:
                for size in range(n_members):
                    by_row[row, size] = 1.0 if decision != y[row] else 0.0
                continue
        for order in range(n_orders):
            for k in range(len(total)):
                total[k] = 0.0
            for size in range(n_members):
                for k in range(len(total)):
                    total[k] += pool[row, orders[order, size], k]
                loss = _loss(total, y[row], rule, kind)
                by_row[row, size] += loss
                by_order[order, size] += shares[row] * loss
        for size in range(n_members):
            by_row[row, size] /= n_orders
    return by_order


@kernel(inline=True)
def _common_decision(proba: Singles, rule: Floats, scratch: Floats) -> int:
    """The class that every member picks, and so every ensemble of them; -1 if they disagree."""
    common = -1
    for member in range(len(proba)):
        for k in range(len(scratch)):
            scratch[k] = proba[member, k]
        decision = _decision(scratch, rule)
        if member > 0 and decision != common:
            return -1
        common = decision
    return common


@kernel(inline=True)
def _decision(total: Floats, rule: Floats) -> int:
    best, largest = 0, total[0] * rule[0]
    for k in range(1, len(total)):
        if total[k] * rule[k] > largest:
            best, largest = k, total[k] * rule[k]
    return best


@kernel(inline=True)
def _loss(total: Floats, truth: int, rule: Floats, kind: int) -> float:
    if kind == _MISTAKE:
        return 1.0 if _decision(total, rule) != truth else 0.0
    mass, squares = 0.0, 0.0
    for k in range(len(total)):
        mass += total[k]
        squares += total[k] * total[k]
    if kind == _LOG_LOSS:
        return -np.log(max(total[truth] / mass, SMALLEST_PROBABILITY))
    brier = (squares / mass - 2 * total[truth]) / mass + 1
    return brier / 2 if len(total) == 2 else brier
