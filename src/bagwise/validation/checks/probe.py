"""A quick cross-validation that shows whether a way of forming folds changes the loss.

The model is a nearest-neighbour average, which gains the most from dependent rows and needs no
compiled kernel. Its loss is the squared error, which for classes is the Brier score.
"""

import numpy as np

from bagwise.arrays import Array, Floats, Indices, Singles
from bagwise.table.table import Table

_ROWS, _FEWEST_STRETCHES, _MOST_STRETCHES = 3_000, 10, 50
_MOST_COLUMNS = 100
_MOST_INDICATORS = 16
_FEWEST_IN_CLASS, _LEAST_SPAN = 10, 0.6
_FOLDS, _NEIGHBOURS = 5, 5
_TIE_BREAK = 1e-3


def rise_in_loss(table: Table, before: Array, after: Array) -> tuple[float, float]:
    """Compare folds that keep the units `after` whole with folds that keep those `before` whole.

    The rise is given as a share of the loss of guessing, and in standard errors.
    """
    count = int(np.clip(after.max() + 1, _FEWEST_STRETCHES, _MOST_STRETCHES))
    rows = stretches(np.argsort(after, kind="stable"), sorted_classes(table), count)
    sample = table.take(rows)
    points, targets = as_points(sample), as_targets(sample)
    rises = _losses(points, targets, after[rows]) - _losses(points, targets, before[rows])
    if not rises.std() > 1e-9:
        return 0.0, 0.0
    errors = rises.mean() / rises.std() * np.sqrt(len(rows))
    return float(rises.mean() / targets.var(axis=0).sum()), float(errors)


def stretches(order: Indices, classes: Array, count: int = _FEWEST_STRETCHES) -> Indices:
    """Sample runs of consecutive rows from each class. Random rows would lose their neighbours."""
    return order[(count * progress(classes[order])) % 1 < _ROWS / len(order)]


def sorted_classes(table: Table) -> Array:
    """The classes if the file is sorted by them, so that each has an order of its own, or zeros."""
    classes = table.strata
    _, first, sizes = np.unique(classes, return_index=True, return_counts=True)
    spans = table.n_rows - np.unique(classes[::-1], return_index=True)[1] - first
    return classes * (spans[sizes >= _FEWEST_IN_CLASS] < _LEAST_SPAN * table.n_rows).any()


def progress(classes: Array) -> Floats:
    """How far each row is through the rows of its class, from 0 to 1."""
    sizes, rank = np.bincount(classes), np.argsort(np.argsort(classes, kind="stable"))
    return (rank - (sizes.cumsum() - sizes)[classes] + 0.5) / sizes[classes]


def as_targets(table: Table) -> Floats:
    """(rows, outputs): an indicator of each class, or the numeric target."""
    y = table.y[:, None]
    return (y if table.schema.is_regression else y == np.unique(y)).astype(np.float64)


def as_points(table: Table) -> Singles:
    """(rows, dimensions), in which each column adds about as much to the squared distance."""
    return np.hstack([coordinates(table, each) for each in compared_columns(table)])


def compared_columns(table: Table) -> Indices:
    return np.random.default_rng(0).permutation(table.schema.n_columns)[:_MOST_COLUMNS]


def coordinates(table: Table, column: int) -> Singles:
    """One column's part of `as_points`: standard scores, or a direction for each category."""
    values, arity = table.values[column], table.schema.arities[column]
    if arity:
        directions = np.eye(arity + 1) if arity < _MOST_INDICATORS else _directions(arity + 1)
        return directions.astype(np.float32)[np.nan_to_num(values, nan=arity).astype(np.intp)]
    values = values / (np.abs(np.nan_to_num(values)).max() or 1)  # Squares must not overflow.
    known = values[~np.isnan(values)]
    scores = (values - known.mean()) / (known.std() or 1) if len(known) else values
    return np.nan_to_num(scores).clip(-4, 4).astype(np.float32)[:, None]


def distances(points: Singles, rows: Indices, others: Indices | slice = slice(None)) -> Singles:
    """Squared distances from `rows` to `others`, less each row's own square, which is constant."""
    return np.square(points[others]).sum(axis=1) - 2 * points[rows] @ points[others].T


def _directions(count: int) -> Floats:
    """Random vectors of about unit length, which are nearly orthogonal."""
    return np.random.default_rng(0).normal(size=(count, _MOST_INDICATORS)) / _MOST_INDICATORS**0.5


def _losses(points: Singles, targets: Floats, units: Array) -> Floats:
    rng, codes = np.random.default_rng(0), np.unique(units, return_inverse=True)[1]
    folds = rng.permutation(codes.max() + 1)[codes] % _FOLDS
    predicted = np.zeros_like(targets)
    weights = 1 / np.arange(1, _NEIGHBOURS + 1)
    for fold in range(_FOLDS):
        test, train = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        left = distances(points, test, train)
        # Equal rows must not all get the same few neighbours, or their losses would be correlated.
        left += _TIE_BREAK * rng.random(left.shape, dtype=np.float32)
        for weight in weights / weights.sum() if len(train) else ():
            nearest = left.argmin(axis=1)
            predicted[test] += weight * targets[train[nearest]]
            left[np.arange(len(test)), nearest] = np.inf
    return np.square(predicted - targets).sum(axis=1)
