"""Each row's loss, from (rows, classes) probabilities."""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats

SMALLEST_PROBABILITY = float(np.finfo(np.float64).eps)


class Targets(NamedTuple):
    """The scored rows' classes, their weights in the metric, and the folds that test them."""

    y: Array
    weights: Floats
    folds: Array


def mistakes(proba: Floats, rows: Targets) -> Floats:
    return (proba.argmax(axis=-1) != rows.y).astype(np.float64)


def squared_errors(proba: Floats, rows: Targets) -> Floats:
    """Halved for two classes, as in scikit-learn."""
    n_classes = proba.shape[-1]
    squares = ((proba - (rows.y[:, None] == np.arange(n_classes))) ** 2).sum(axis=-1)
    return squares / 2 if n_classes == 2 else squares


def log_losses(proba: Floats, rows: Targets) -> Floats:
    return -np.log(np.maximum(proba[np.arange(len(rows.y)), rows.y], SMALLEST_PROBABILITY))
