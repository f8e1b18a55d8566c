"""How many rows have a near-duplicate.

A row has some when its few nearest rows are far closer than the ones after them. Distances between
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
