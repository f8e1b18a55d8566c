"""Rows that are copies of each other, exactly or nearly.

Only the predictors count. Equal rows are normal in a table of a few coarse columns, and there they
have other rows close by. A copy is far closer to its original than to the next rows.
"""

import numpy as np

from bagwise.arrays import Floats, Ints
from bagwise.table.table import Table
from bagwise.validation.checks.probe import compared_columns, coordinates

_LEAST_SHARE = 0.15
_FEWEST_IN_CLASS, _MOST_CLASSES = 30, 20
_NEARLY_ALL = 0.95
_LEAST_NEAR_SHARE = 0.4
_PROBES, _MOST_COMPARED = 200, 20_000
_MOST_ROWS_FOR_NEAR_COPIES = 200_000
_DIMENSIONS = 24
_REFERENCE_RANK = 10  # The rank of a neighbour that is taken to be no copy.
_GAP = 0.3


def find_copies(table: Table) -> Ints | None:
    """A code for each row, which its copies share. None if there are hardly more than by chance."""
    codes = equal_rows(table.values)
    distinct = table.take(np.unique(codes, return_index=True)[1])
    if (near := _near_copies(distinct)) is not None:
        return near[codes]
    return codes if _more_than_by_chance(table, codes, distinct) else None


def equal_rows(values: Floats) -> Ints:
    """A code for each distinct row of (columns, rows) values."""
    digests = np.zeros(values.shape[1], dtype=np.uint64)
    for column in values:
        digests ^= (np.nan_to_num(column, nan=np.inf) + 0.0).view(np.uint64)
        digests = (digests ^ (digests >> 32)) * np.uint64(0x9E3779B97F4A7C15)
    return np.unique(digests, return_inverse=True)[1].astype(np.int32)


def _more_than_by_chance(table: Table, codes: Ints, distinct: Table) -> bool:
    """Whether a class has far more equal rows than it would with its columns shuffled.

    Correlated columns give that too, but then the equal rows have others one value away.
    """
    rng, classes, repeats = np.random.default_rng(0), table.strata, np.bincount(codes)[codes] > 1
    for stratum in np.flatnonzero(np.bincount(classes) >= _FEWEST_IN_CLASS)[:_MOST_CLASSES]:
        rows = np.flatnonzero(classes == stratum)
        if (share := repeats[rows].mean()) < _LEAST_SHARE:
            continue
        by_chance = equal_rows(rng.permuted(table.values[:, rows], axis=1))
        if share - np.mean(np.bincount(by_chance)[by_chance] > 1) < _LEAST_SHARE:
            continue
        others = distinct.spaced_values(_MOST_COMPARED)
        probes = table.values[:, rng.choice(rows[repeats[rows]], _FEWEST_IN_CLASS)].T
        changes = ((np.abs(others - each[:, None]) > 0).sum(axis=0) for each in probes)
        is_isolated = [not (each == 1).any() for each in changes]
        if share > _NEARLY_ALL or share * np.mean(is_isolated) >= _LEAST_SHARE:
            return True
    return False


def _near_copies(table: Table) -> Ints | None:
    """Link the distinct rows that are within a radius, which is read from a sample of them."""
    if not 3 * _REFERENCE_RANK < table.n_rows <= _MOST_ROWS_FOR_NEAR_COPIES:
        return None
    rng, points = np.random.default_rng(0), np.zeros((table.n_rows, _DIMENSIONS))
    for column in compared_columns(table):  # A random projection, which keeps distances roughly.
        own = coordinates(table, column)
        points += own @ rng.normal(size=(own.shape[1], _DIMENSIONS))
    squares, ranks = np.square(points).sum(axis=1), [1, _REFERENCE_RANK]
    nearest = [
        np.partition(squares - 2 * (points @ points[row]) + squares[row], ranks)[ranks]
        for row in rng.permutation(table.n_rows)[:_PROBES]
    ]
    first, reference = np.sqrt(np.clip(nearest, 0, None)).T
    copied = first < _GAP * reference
    if copied.mean() < _LEAST_NEAR_SHARE:
        return None
    from scipy.sparse import coo_array, csgraph
    from scipy.spatial import KDTree

    radius = min(3 * np.quantile(first[copied], 0.9), _GAP * np.median(reference))
    others = KDTree(points).query(points, _REFERENCE_RANK, eps=1, distance_upper_bound=radius)[1]
    rows, rank = np.nonzero(others < table.n_rows)
    links = coo_array((np.ones(len(rows)), (rows, others[rows, rank])), (table.n_rows,) * 2)
    codes: Ints = csgraph.connected_components(links, directed=False)[1]
    return codes if np.bincount(codes).max() < table.n_rows / 10 else None
