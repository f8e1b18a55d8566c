"""Blocks of consecutive rows, and the orders that say nothing about dependence.

A file that is sorted by a column, or that lists combinations of values, also scores worse in
blocks, but only because each block then holds values that the others lack.
"""

from itertools import compress

import numpy as np

from bagwise.arrays import Array, Bools, Floats, Indices, Ints
from bagwise.table.limits import MAX_CATEGORIES
from bagwise.table.table import Table
from bagwise.validation.checks.probe import as_points, progress, stretches

BLOCKS = 10
_MOST_LISTED_VALUES = 12
_LAG = 5
_CLEARLY_NEARER = 0.8
_BEYOND_CHANCE = 4.0  # Standard errors.


def blocks(order: Indices, classes: Array, count: int = BLOCKS) -> Ints:
    """Cut the rows into consecutive parts: those of each of the `classes` on their own."""
    return (count * progress(classes[order]))[np.argsort(order)].astype(np.int32)


def is_only_sorted(table: Table) -> bool:
    """Whether the values of the columns are enough to explain the order of the rows."""
    rows = stretches(np.arange(table.n_rows), table.strata)
    sample = table.take(rows[np.argsort(table.strata[rows], kind="stable")])
    if _is_listing(sample):
        return True
    keys, tied = _sort_keys(sample)
    if not keys.any() or keys[:-1].all():
        return bool(keys.any())
    # In the other columns, a row's next one must be nearer than the sorting explains.
    points = as_points(sample.without(set(compress(table.schema.names, keys))))
    classes = sample.strata
    mixed = points[np.lexsort((np.random.default_rng(0).random(len(rows)), _runs(tied)))]
    first = np.flatnonzero(classes[:-_LAG] == classes[_LAG:])
    near = np.square(points[first] - points[first + 1]).sum(axis=1)
    far = np.square(mixed[first] - mixed[first + _LAG]).sum(axis=1)
    if len(first) < 2 * _LAG or near.mean() >= _CLEARLY_NEARER * far.mean():
        return True
    return bool((far - near).mean() <= _BEYOND_CHANCE * (far - near).std() / np.sqrt(len(first)))


def _is_listing(table: Table) -> bool:
    """Whether the columns are so coarse that independent rows would repeat, and hardly any does."""
    if any(len(np.unique(each)) > _MOST_LISTED_VALUES for each in table.values):
        return False
    rows = {each.tobytes() for each in table.values.T}
    return len(rows) > 0.98 * table.n_rows


def _sort_keys(table: Table) -> tuple[Bools, Bools]:
    """Which columns (and last, the target) sort the rows, and which neighbours tie in them all."""
    columns = np.nan_to_num(np.vstack([table.values, table.y]), nan=np.inf, posinf=np.inf)
    arities, keys = [*table.schema.arities, 0], np.zeros(len(columns), dtype=np.bool_)
    tied, changes = np.diff(table.strata) == 0, columns[:, 1:] != columns[:, :-1]
    # A column with nearly one value can look sorted by chance.
    varied = (columns != np.sort(columns)[:, [table.n_rows // 2]]).mean(axis=1) > 0.02
    while True:
        open_columns = np.flatnonzero(varied & (changes & tied).any(axis=1))
        if not (found := [k for k in open_columns if _is_sorted(columns[k], tied, arities[k] > 0)]):
            return keys, tied
        keys[found] = True
        tied &= ~changes[found].any(axis=0)


def _is_sorted(values: Floats, tied: Bools, nominal: bool) -> bool:
    """Within each run of `tied` neighbours: numbers rise or fall, and no category comes back."""
    if nominal:
        codes = _runs(tied) * (MAX_CATEGORIES + 1) + values.clip(max=MAX_CATEGORIES)
        return len(np.unique(codes)) == 1 + np.count_nonzero(np.diff(codes))
    known = tied & np.isfinite(values[1:]) & np.isfinite(values[:-1])
    rises, falls = (values[1:] > values[:-1])[known], (values[1:] < values[:-1])[known]
    return bool(rises.any() != falls.any())


def _runs(tied: Bools) -> Array:
    return np.cumsum(np.r_[0, ~tied])
