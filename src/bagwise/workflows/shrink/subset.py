"""Keeping some of the members: how many, from the curve of all sizes, and which."""

from bisect import bisect_left

import numpy as np

from bagwise.analysis.combine import as_votes
from bagwise.analysis.curves import pool_losses, weighted_sum
from bagwise.analysis.forecast import fit_law
from bagwise.analysis.metrics import Metric
from bagwise.analysis.selection import order_members
from bagwise.arrays import Floats, Indices, Singles
from bagwise.ensemble.model import Ensemble
from bagwise.export.compact_c import as_compact, footprint
from bagwise.table.table import Table

_FEWEST_FOR_THE_LAW = 10


def member_proba(model: Ensemble, table: Table, compact: bool) -> Singles:
    """(rows, members, classes), as the members' votes if they vote, and times their weights."""
    members, table = as_compact(model.members, table) if compact else (model.members, table)
    pool = np.empty((table.n_rows, len(model), table.schema.n_classes), dtype=np.float32)
    for rows, proba in members.proba_blocks(table):
        proba = as_votes(proba) if model.votes else proba
        pool[rows] = (proba * model.weights[:, None, None]).transpose(1, 0, 2)
    return pool


def loss_curve(
    model: Ensemble, pool: Singles, table: Table, metric: Metric, seed: int, n_jobs: int | None
) -> Floats:
    """The expected loss of 1, 2, ... members taken at random, which no choice has flattered."""
    rows = metric.targets(table.y, table.weights)
    losses = pool_losses(metric, pool, rows, rule=model.class_weights, seed=seed, n_jobs=n_jobs)
    return weighted_sum(rows.weights / rows.weights.sum(), losses.by_row)


def guess_loss(model: Ensemble, table: Table) -> float:
    """The loss of giving every row the classes' frequencies."""
    totals, metric = table.class_totals(), model.metric
    prior = np.tile(totals / totals.sum(), (table.n_rows, 1))
    return float(metric.as_score(metric.score(prior, table.y, table.weights, model.class_weights)))


def fewest_within(curve: Floats, metric: Metric, within: float) -> int:
    """The size from which the loss stays `within` that of all the members."""
    if within == 0:
        return len(curve)
    # The whole is one ensemble with its own luck, and ties make odd and even sizes zigzag.
    is_long = len(curve) >= _FEWEST_FOR_THE_LAW
    whole = fit_law(metric, curve)(len(curve)) if is_long else curve[-1]
    smooth = np.append(curve[0], (curve[1:-1] + curve[2:]) / 2)[: len(curve) - 1]
    too_high = np.flatnonzero(smooth > whole + within)
    size = int(too_high[-1]) + 2 if len(too_high) else 1
    return size + (size < len(curve) and curve[size - 1] > max(whole + within, curve[size]))


def best_first(model: Ensemble, pool: Singles, table: Table, metric: Metric) -> Indices:
    """The members in the order that lowers the Brier score fastest."""
    rows = metric.targets(table.y, table.weights)
    weights = rows.weights * (1 if rows.costs is None else rows.costs[table.y])
    truth = np.eye(pool.shape[2], dtype=np.float32)[table.y]
    residuals = pool / model.weights.clip(1e-30)[:, None].astype(np.float32) - truth[:, None]
    residuals *= np.sqrt(weights)[:, None, None]
    flat = residuals.transpose(1, 0, 2).reshape(len(model), -1).astype(np.float64)
    order = order_members(flat @ flat.T)
    return order[np.argsort(model.weights[order] == 0, kind="stable")]


def most_within(model: Ensemble, max_flash: float) -> int:
    """How many of the first members fit. The search starts small, since packing takes time."""

    def fits(size: int) -> bool:
        return footprint(model.take(range(size))).flash <= max_flash

    low, high = 0, 1
    while high <= len(model) and fits(high):
        low, high = high, 2 * high
    between = range(low + 1, min(high, len(model) + 1))
    return low + bisect_left(between, True, key=lambda size: not fits(size))
