"""The few columns that alone predict the target nearly as well as a model does, as leaks would.

The columns are cut into bins, and a row is predicted by the mean of the other rows in its cell.
"""

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.table.table import Table
from bagwise.validation.checks.probe import as_targets

_MOST_VALUES, _MOST_ROWS = 2_000_000, 10_000
_MOST_COLUMNS = 5
_MOST_BINS = 32
_LEAST_FALL = 0.1  # Of the loss so far, for a column to join.
_LARGEST_LOSS = 0.5  # As a share of the loss of guessing.


def decisive_columns(table: Table) -> list[str]:
    """A small set that predicts well, with any other that could take its place. It may be empty."""
    names, rng = table.schema.names, np.random.default_rng(0)
    n_rows = min(_MOST_ROWS, _MOST_VALUES // len(names) // max(1, table.schema.n_classes // 2))
    sample = table.take(rng.permutation(table.n_rows)[: max(n_rows, 100)])
    targets, arities = as_targets(sample), table.schema.arities
    bins = {k: _binned(each, arities[k] > 0) for k, each in enumerate(sample.values)}
    found, limit = list[int](), _LARGEST_LOSS
    while True:
        chosen, loss = _forward_selection(bins, targets)
        if loss > limit or not chosen:
            return [names[each] for each in found]
        found, limit = found + chosen, min(limit, 2 * loss + 0.05)
        if len(found) > np.clip((len(names) - 1) // 2, 1, _MOST_COLUMNS):
            return []


def _n_bins(n_rows: int) -> int:
    return min(_MOST_BINS, int(np.sqrt(n_rows)))


def _binned(values: Floats, nominal: bool) -> Array:
    """Bins of about equal size. A common value, or a blank, has one of its own."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    n_bins = _n_bins(len(values))
    if nominal or len(counts) <= n_bins:
        return codes
    middles = (counts.cumsum() - counts / 2) * n_bins // len(values)
    return np.where(np.isnan(values), n_bins, middles[codes]).astype(np.intp)


def _forward_selection(bins: dict[int, Array], targets: Floats) -> tuple[list[int], float]:
    """Take the best column out of `bins` while the loss, a share of that of guessing, falls."""
    cells, predicted = np.zeros(len(targets), dtype=np.intp), targets.mean(axis=0)
    chosen, loss, variance = list[int](), 1.0, np.square(targets - predicted).sum()
    step = 1 / _n_bins(len(targets))  # Any column can lower the loss of a bin on a class boundary.
    while bins and loss > 1.5 * step and len(chosen) <= _MOST_COLUMNS:
        losses = {
            k: np.square(targets - _cell_means(cells, each, targets, predicted)[1]).sum() / variance
            for k, each in bins.items()
        }
        best = min(losses, key=losses.__getitem__)
        if not losses[best] < min((1 - _LEAST_FALL) * loss, loss - step):
            break
        cells, predicted = _cell_means(cells, bins.pop(best), targets, predicted)
        chosen, loss = [*chosen, best], losses[best]
    return chosen, loss


def _cell_means(cells: Array, bins: Array, targets: Floats, prior: Floats) -> tuple[Array, Floats]:
    """Divide the cells by the bins. Each row gets the mean of its `prior` and the cell's others."""
    _, cells, sizes = np.unique(
        cells * (bins.max() + 1) + bins, return_inverse=True, return_counts=True
    )
    sums = np.column_stack([np.bincount(cells, each) for each in targets.T])
    return cells, (sums[cells] - targets + prior) / sizes[cells, None]
