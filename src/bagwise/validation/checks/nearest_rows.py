"""What a row's nearest neighbours show: near-duplicates, and columns that name a group.

A row has near-duplicates when its few nearest rows are far closer than the next. Distances between
independent rows grow smoothly, unless the columns allow so few combinations that equal rows arise
by chance; the same columns, shuffled one by one, show how often that happens.
"""

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.table.table import Table

_PROBES = 200
_COMPARISONS = 100_000_000
_REFERENCE_RANK = 10  # The rank of a neighbour that is taken to be no copy.
_GAP = 0.3
_MOST_ROWS, _MOST_CANDIDATES = 5_000, 20


def near_duplicate_share(table: Table, columns: list[int]) -> float:
    """The share of rows with a near-duplicate, above that which chance gives."""
    if not columns:
        return 0.0
    arities = table.schema.arities
    values = np.stack([_comparable(table.values[each], arities[each] > 0) for each in columns])
    # Among coarse columns, even equal rows are only about one step nearer than their neighbours.
    step = float(np.mean([2 / max(2, len(np.unique(each))) for each in values]))
    n_probes = int(np.clip(_COMPARISONS // values.size, 30, _PROBES))
    rng = np.random.default_rng(0)
    probes = rng.permutation(table.n_rows)[:n_probes]
    return _share(values, probes, step) - _share(rng.permuted(values, axis=1), probes, step)


def shared_with_neighbours(table: Table, candidates: list[int], columns: list[int]) -> list[float]:
    """For each candidate column, how much more often than by chance the nearest row has its value.

    Nearness is by the other columns, among rows of the same class. A quantity is shared with near
    rows too, so the result is 0 if rows that differ in it still have similar values.
    """
    rng, arities = np.random.default_rng(0), table.schema.arities
    sample = table.take(rng.permutation(table.n_rows)[:_MOST_ROWS])
    values = np.stack([_comparable(sample.values[each], arities[each] > 0) for each in columns])
    own = [columns.index(each) for each in candidates[:_MOST_CANDIDATES]]
    probes = range(min(sample.n_rows, int(np.clip(_COMPARISONS // values.size, 30, _PROBES))))
    nearest, at_random = np.zeros((2, len(own), len(probes)))
    for probe in probes:
        rows = np.flatnonzero(sample.y == sample.y[probe])
        others = values[:, rows[rows != probe] if len(rows) > 1 else rows]
        gaps = np.abs(others - values[:, probe, None])
        capped = np.minimum(gaps, 1)
        nearest[:, probe] = gaps[own, (capped.sum(axis=0) - capped[own]).argmin(axis=1)]
        at_random[:, probe] = gaps[own, rng.integers(others.shape[1])]
    found = []
    for column, near, far in zip(candidates, nearest, at_random, strict=False):
        ordered = near.any() and far.any() and near[near > 0].mean() < 0.8 * far[far > 0].mean()
        excess = np.mean(near == 0) - np.mean(far == 0)
        found.append(0.0 if ordered and not arities[column] else float(excess))
    return found


def _comparable(values: Floats, nominal: bool) -> Array:
    """Numbers in which a difference of 1 or more is a full mismatch."""
    known = values[~np.isnan(values)]
    if not nominal and known.any():
        values, known = values / np.abs(known).max(), known / np.abs(known).max()
        values = (values - known.min()) / (2 * known.std() or 1)
    return np.nan_to_num(values, nan=-1).astype(np.float32)


def _share(values: Array, probes: Array, step: float) -> float:
    found = 0
    for probe in probes:
        distances = np.minimum(np.abs(values - values[:, probe, None]), 1).sum(axis=0)
        nearest = np.partition(distances, (1, _REFERENCE_RANK))
        found += nearest[1] + step < _GAP * nearest[_REFERENCE_RANK]
    return found / len(probes)
