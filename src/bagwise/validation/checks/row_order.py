"""Whether the rows seem to be in an order, such as that of time.

Consecutive rows of one class are compared with rows of that class drawn at random, so a file that
is merely sorted by class shows nothing.
"""

import numpy as np

from bagwise.arrays import Floats, Indices
from bagwise.table.table import Table

_MOST_PAIRS, _FEWEST_PAIRS = 2_000, 50
_MOST_COLUMNS = 200
_BEYOND_CHANCE = 5.0  # Standard errors.


def neighbour_ratio(table: Table, columns: list[int], lag: int = 1) -> float:
    """The median distance between rows `lag` apart, over that between random ones.

    It is 1 where chance explains the difference. Pairs within a group do not count.
    """
    rng, by_class = np.random.default_rng(0), np.argsort(table.y, kind="stable")
    first, second = by_class[:-lag], by_class[lag:]
    usable = table.y[first] == table.y[second]
    if table.groups is not None:
        usable &= table.groups[first] != table.groups[second]
    pairs = rng.permutation(np.flatnonzero(usable))[:_MOST_PAIRS]
    if len(pairs) < _FEWEST_PAIRS or not columns:
        return 1.0
    shuffled = np.lexsort((rng.random(table.n_rows), table.y))
    rows = np.array([first[pairs], second[pairs], shuffled[pairs], shuffled[pairs + lag]])
    near, far = np.zeros((2, len(pairs)))
    for column in rng.permutation(columns)[:_MOST_COLUMNS]:
        values = _ranks(table.values[column], rows, bool(table.schema.arities[column]))
        near += np.minimum(1, np.abs(values[0] - values[1]))
        far += np.minimum(1, np.abs(values[2] - values[3]))
    error = np.sqrt((near.var() + far.var()) / len(pairs))
    if not far.mean() - near.mean() > _BEYOND_CHANCE * error:
        return 1.0
    # Among a few coarse columns most rows are equal anyway, and only the means differ.
    average = np.median if np.median(far) else np.mean
    return float(average(near) / average(far))


def _ranks(values: Floats, rows: Indices, nominal: bool) -> Floats:
    """Numbers as ranks from 0 to 1, and categories as they are. A blank is a value of its own."""
    chosen = np.nan_to_num(values[rows], nan=np.inf)
    if nominal:
        return np.where(np.isinf(chosen), -1, chosen)
    ordered = np.sort(chosen.ravel())
    return (ordered.searchsorted(chosen) + ordered.searchsorted(chosen, "right")) / 2 / chosen.size
