"""Each row's loss, from (rows, classes) probabilities or from (..., rows, 1) numbers.

F1, MCC, RMSE and R² are no means of rows' own losses. There a row gets a pseudo-value: the overall
loss plus the row's influence on it. These average to the loss, and vary under resampling like it.
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats

SMALLEST_PROBABILITY = float(np.finfo(np.float64).eps)


class Targets(NamedTuple):
    """The scored rows' targets, their weights in the metric, and the folds that test them."""

    y: Array
    weights: Floats
    folds: Array
    costs: Floats | None = None  # of a missed row, for each class
    positive: int | None = None  # the class that is set against all the others


def mistakes(proba: Floats, rows: Targets) -> Floats:
    wrong = (proba.argmax(axis=-1) != rows.y).astype(np.float64)
    return wrong if rows.costs is None else wrong * rows.costs[rows.y]


def f1_losses(proba: Floats, rows: Targets) -> Floats:
    actual, predicted = rows.y == rows.positive, proba.argmax(axis=-1) == rows.positive
    found, involved = 2.0 * (actual & predicted), 1.0 * actual + predicted
    if not (share := np.average(involved, weights=rows.weights)):
        return np.ones(len(actual))
    f1 = np.average(found, weights=rows.weights) / share
    return 1 - f1 - (found - f1 * involved) / share


def mcc_losses(proba: Floats, rows: Targets) -> Floats:
    """Gorodkin's (2004) form for any number of classes. It is 0 where a side has only one."""
    y, label = rows.y, proba.argmax(axis=-1)
    if rows.positive is not None:
        y, label = 1 * (y == rows.positive), 1 * (label == rows.positive)
    shares = rows.weights / rows.weights.sum()
    actual, predicted = (np.bincount(each, shares, proba.shape[-1]) for each in (y, label))
    if min(np.count_nonzero(actual), np.count_nonzero(predicted)) < 2:
        return np.ones(len(y))
    right, by_chance = (shares * (y == label)).sum(), (actual * predicted).sum()
    spreads = 1 - (actual**2).sum(), 1 - (predicted**2).sum()
    scale = np.sqrt(spreads[0] * spreads[1])
    mcc = (right - by_chance) / scale
    influence = ((y == label) - right - predicted[y] - actual[label] + 2 * by_chance) / scale
    influence += mcc * ((actual[y] - 1) / spreads[0] + (predicted[label] - 1) / spreads[1] + 2)
    return 1 - mcc - influence


def squared_errors(proba: Floats, rows: Targets) -> Floats:
    """Halved for two classes, as in scikit-learn."""
    n_classes = proba.shape[-1]
    squares = ((proba - (rows.y[:, None] == np.arange(n_classes))) ** 2).sum(axis=-1)
    return squares / 2 if n_classes == 2 else squares


def log_losses(proba: Floats, rows: Targets) -> Floats:
    return -np.log(np.maximum(proba[np.arange(len(rows.y)), rows.y], SMALLEST_PROBABILITY))


def absolute_errors(predicted: Floats, rows: Targets) -> Floats:
    return np.abs(predicted[..., 0] - rows.y)


def rmse_losses(predicted: Floats, rows: Targets) -> Floats:
    squares = (predicted[..., 0] - rows.y) ** 2
    rmse = np.sqrt(_mean(squares, rows))
    return (squares / np.where(rmse > 0, rmse, 1) + rmse) / 2


def r2_losses(predicted: Floats, rows: Targets) -> Floats:
    """As in scikit-learn, R² on a constant target is 1 if every row is exact, and otherwise 0."""
    squares = (predicted[..., 0] - rows.y) ** 2
    offsets = rows.y - rows.y[0]
    deviations = (offsets - _mean(offsets, rows)) ** 2
    if not (variance := _mean(deviations, rows)):
        return np.zeros(squares.shape) + (_mean(squares, rows) > 0)
    unexplained = _mean(squares, rows) / variance
    return unexplained + (squares - unexplained * deviations) / variance


def _mean(values: Floats, rows: Targets) -> Floats:
    return (values * rows.weights).sum(axis=-1, keepdims=True) / rows.weights.sum()
