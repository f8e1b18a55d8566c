"""How many rows have a near-duplicate.

A row has twins when its few nearest rows are far closer than the ones after them. Distances
between independent rows grow smoothly, unless the columns allow so few combinations that equal
rows arise by chance; the same columns, shuffled one by one, show how often that happens.
"""

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.table.table import Table

_PROBES = 200
_COMPARISONS = 100_000_000
_BEYOND_THE_TWINS = 10  # The rank of a neighbour that is taken to be no copy.
_GAP = 0.2


def twin_share(table: Table, columns: list[int]) -> float:
    """The share of rows with a twin, above that which chance gives."""
    values, nominal = table.values[columns], table.schema.arities[columns] > 0
    if not columns:
        return 0.0
    n_probes = int(np.clip(_COMPARISONS // values.size, 30, _PROBES))
    rng = np.random.default_rng(0)
    probes = rng.permutation(table.n_rows)[:n_probes]
    ranks = np.stack([_comparable(each, kind) for each, kind in zip(values, nominal, strict=True)])
    return _share(ranks, probes) - _share(rng.permuted(ranks, axis=1), probes)


def _comparable(values: Floats, nominal: bool) -> Array:
    """Numbers in which a difference of 1 or more is a full mismatch."""
    if nominal:
        return np.nan_to_num(values, nan=-1).astype(np.float32)
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    quantiles = (np.cumsum(counts) - counts / 2) / len(values)
    return np.where(np.isnan(values), -1, 2 * quantiles[codes]).astype(np.float32)


def _share(ranks: Array, probes: Array) -> float:
    twins = 0
    for probe in probes:
        distances = np.minimum(np.abs(ranks - ranks[:, probe, None]), 1).sum(axis=0)
        nearest = np.partition(distances, (1, _BEYOND_THE_TWINS))
        twins += nearest[1] < _GAP * nearest[_BEYOND_THE_TWINS]
    return twins / len(probes)
