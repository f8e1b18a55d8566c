"""The loss of every ensemble size, from one pool of members.

One growing ensemble gives a noisy curve. The first m members of a random order of the pool are as
good an ensemble of m as any other, so the curve is averaged over many orders.

Orders come in pairs, each the other's reverse. Up to half the pool, the two ensembles of a pair
share no member: they are independent, and their difference shows how much ensembles vary.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bagwise.analysis.losses import (
    SMALLEST_PROBABILITY,
    Targets,
    log_losses,
    mistakes,
    squared_errors,
)
from bagwise.analysis.metrics import Metric
from bagwise.arrays import Floats, Indices, Ints, Singles
from bagwise.jit import kernel
from bagwise.tasks import run_tasks, stop_if_abandoned

_MISTAKE, _BRIER, _LOG_LOSS = range(3)
# These losses have a kernel. Any other is called for each order and size.
_KINDS: dict[Any, int] = {mistakes: _MISTAKE, squared_errors: _BRIER, log_losses: _LOG_LOSS}
_PROBABILITIES_PER_TASK = 500_000


class PoolLosses(NamedTuple):
    by_row: Floats  # (rows, sizes): each row's loss, averaged over the orders
    variance: Floats  # (sizes // 2,): of the mean loss, between ensembles of one size


def pool_losses(
    metric: Metric,
    pool: Singles,
    rows: Targets,
    *,
    rule: Floats | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
) -> PoolLosses:
    """Score ensembles of 1, 2, ... members out of `pool`, shaped (rows, members, classes).

    A weighted member's probabilities come multiplied by its weight. The decision `rule` is
    (classes,), or (rows, classes) where each fold has its own. For a numeric target, the pool holds
    residuals, which float32 keeps precisely whatever the target's offset.
    """
    n_rows, n_members, n_classes = pool.shape
    kind = _KINDS.get(metric.loss)
    orders = member_orders(n_members, _pairs_needed(n_rows * n_classes, kind is not None), seed)
    shares = rows.weights / rows.weights.sum()
    by_row, by_order = np.zeros((n_rows, n_members)), np.zeros(orders.shape)
    if kind is None:
        scored = run_tasks(partial(_order_losses, metric, pool, rows, rule), orders, n_jobs)
        for index, each in enumerate(scored):
            by_row += each / len(orders)
            by_order[index] = weighted_sum(shares, each)
    else:
        rules = np.broadcast_to(1.0 if rule is None else rule, (n_rows, n_classes))
        costs = np.ones(n_rows) if rows.costs is None else rows.costs[rows.y]
        step = max(1, _PROBABILITIES_PER_TASK // (n_members * n_classes))

        def score_block(start: int) -> Floats:
            part = slice(start, start + step)
            own = pool[part], rows.y[part], shares[part] * costs[part], rules[part].copy()
            return _score_orders(*own, orders, kind, by_row[part])

        by_order = sum(run_tasks(score_block, range(0, n_rows, step), n_jobs), by_order)
        by_row *= costs[:, None]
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


def _pairs_needed(n_probabilities: int, has_kernel: bool) -> int:
    """Many rows average the noise of an order out."""
    if has_kernel:
        return int(np.clip(500_000 // n_probabilities, 10, 25))
    return int(np.clip(50_000 // n_probabilities, 3, 10))


def _order_losses(
    metric: Metric, pool: Singles, rows: Targets, rule: Floats | None, order: Indices
) -> Floats:
    if metric.task == "regression":
        sums = np.cumsum(pool[:, order].transpose(1, 0, 2), axis=0, dtype=np.float64)
        return metric.loss(
            rows.y[:, None] + sums / np.arange(1, len(order) + 1)[:, None, None], rows
        ).T
    by_size, total = np.empty((len(order), len(pool))), np.zeros(pool.shape[::2])
    for size, member in enumerate(order):
        stop_if_abandoned()
        total += pool[:, member]
        by_size[size] = metric.row_losses(total / total.sum(axis=1, keepdims=True), rows, rule)
    return by_size.T


@kernel
def _score_orders(
    pool: Singles,
    y: Ints,
    shares: Floats,
    rules: Floats,
    orders: Indices,
    kind: int,
    by_row: Floats,
) -> Floats:
    """Fill `by_row`, and return each order's and size's loss on the rows where members disagree."""
    n_orders, n_members = orders.shape
    by_order = np.zeros(orders.shape)
    total = np.empty(pool.shape[2])
    for row in range(len(pool)):
        rule = rules[row]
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
