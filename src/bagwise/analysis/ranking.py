"""The metrics that rank rows against each other.

Each fold has its own model, whose scores are on a scale of their own, so rows are compared only
within a fold. The metric is the mean over the folds, and in a fold over the classes that it holds.
The rows' losses are pseudo-values, as in `losses`.
"""

from collections.abc import Callable

import numpy as np

from bagwise.analysis.losses import Targets
from bagwise.arrays import Array, Bools, Floats, Indices
from bagwise.jit import kernel

OneClass = Callable[[Floats, Bools, Floats, Array], tuple[Floats, Floats]]
"""From one class's scores, its rows, the weights and the folds to each fold's loss (NaN where it
is undefined) and each row's influence on that of its fold."""


def auc(proba: Floats, rows: Targets) -> float:
    """The chance that a row of a class outscores another row, with half for a tie."""
    areas = []
    for each in _ranked_classes(proba, rows):
        level = np.unique(proba[:, each], return_inverse=True)[1]
        positives = np.bincount(level, rows.weights * (rows.y == each))
        negatives = np.bincount(level, rows.weights * (rows.y != each))
        beaten = np.cumsum(negatives) - negatives / 2
        areas.append((positives * beaten).sum() / (positives.sum() * negatives.sum()))
    return float(np.mean(areas)) if areas else np.nan


def auc_losses(proba: Floats, rows: Targets) -> Floats:
    return _pseudo_values(_misordered_pairs, proba, rows)


def average_precision(proba: Floats, rows: Targets) -> float:
    """The precision at the score of each row of the positive class, averaged over those rows."""
    return 1 - float(np.average(precision_losses(proba, rows), weights=rows.weights))


def precision_losses(proba: Floats, rows: Targets) -> Floats:
    return _pseudo_values(_missing_precision, proba, rows)


def _ranked_classes(proba: Floats, rows: Targets) -> list[int]:
    present = np.flatnonzero(np.bincount(rows.y, rows.weights)).tolist()
    if len(present) < 2:
        return []
    if rows.positive is not None:
        return [rows.positive] if rows.positive in present else []
    return [1] if proba.shape[1] == 2 else present


def _pseudo_values(one_class: OneClass, proba: Floats, rows: Targets) -> Floats:
    y, weights, folds, *_ = rows
    found = [one_class(proba[:, k], y == k, weights, folds) for k in _ranked_classes(proba, rows)]
    if not found or np.isnan(losses := np.array([each for each, _ in found])).all():
        return np.full(len(y), np.nan)
    defined = ~np.isnan(losses)  # (classes, folds)
    parts = defined / np.maximum(1, defined.sum(axis=0)) / defined.any(axis=0).sum()
    mean = np.nansum(parts * losses)
    with np.errstate(divide="ignore", invalid="ignore"):
        in_fold = weights / np.bincount(folds, weights)[folds]
        moves = [
            part[folds] * (influence + in_fold * (loss[folds] - mean))
            for part, (loss, influence) in zip(parts, found, strict=True)
        ]
        return mean + np.nan_to_num(np.nansum(moves, axis=0) * weights.sum() / weights)


def _misordered_pairs(
    scores: Floats, positive: Bools, weights: Floats, folds: Array
) -> tuple[Floats, Floats]:
    sides = np.stack([weights * positive, weights * ~positive])
    totals = np.array([np.bincount(folds, side) for side in sides])
    above, from_ties = _running_sums(np.argsort(-scores), scores, folds, sides, totals.shape[1])
    with np.errstate(divide="ignore", invalid="ignore"):
        ahead = (above + from_ties) / 2 / totals[:, folds]
        wrong = np.where(positive, ahead[1], 1 - ahead[0])
        shares = weights / totals[(~positive).astype(np.intp), folds]
        loss = np.where(totals.all(axis=0), np.bincount(folds, shares * wrong) / 2, np.nan)
    return loss, shares * (wrong - loss[folds])


def _missing_precision(
    scores: Floats, positive: Bools, weights: Floats, folds: Array
) -> tuple[Floats, Floats]:
    own, order = weights * positive, np.argsort(-scores)
    totals, others = np.bincount(folds, own), np.bincount(folds, weights - own)
    found, flagged = _running_sums(order, scores, folds, np.stack([own, weights]), len(totals))[1]
    flagged[flagged == 0] = 1  # Only rows without weight.
    precision = found / flagged
    # A row also counts in the precision of every positive row at or below its score.
    effects = np.stack([own / flagged, own * precision / flagged])
    as_hit, as_flag = _running_sums(order[::-1].copy(), scores, folds, effects, len(totals))[1]
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.where(others > 0, np.bincount(folds, own * precision) / totals, np.nan)
        influence = positive * (precision - mean[folds] + as_hit) - as_flag
        return 1 - mean, -weights * influence / totals[folds]


def _running_sums(
    order: Indices, scores: Floats, folds: Array, values: Floats, n_folds: int
) -> Floats:
    """Sum each of the `values` over the rows of a row's fold that come before it in `order`.

    The result is (2, values, rows): without the rows of equal score, and with them and itself.
    """
    sums, running = np.empty((2, *values.shape)), np.zeros((len(values), n_folds))
    _fill_running_sums(order, scores[order], folds.astype(np.intp), values, running, sums)
    return sums


@kernel(borrow=True)
def _fill_running_sums(
    order: Indices, ordered: Floats, folds: Indices, values: Floats, running: Floats, sums: Floats
) -> None:
    start = 0
    while start < len(order):
        stop = start + 1
        while stop < len(order) and ordered[stop] == ordered[start]:
            stop += 1
        for kind in range(len(values)):
            for row in order[start:stop]:
                sums[0, kind, row] = running[kind, folds[row]]
            for row in order[start:stop]:
                running[kind, folds[row]] += values[kind, row]
            for row in order[start:stop]:
                sums[1, kind, row] = running[kind, folds[row]]
        start = stop
