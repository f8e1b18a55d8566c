"""The rows in the order of each numeric column, sorted once for all members."""

import numpy as np

from bagwise.arrays import Floats, Ints
from bagwise.jit import kernel
from bagwise.jit.casts import uint32
from bagwise.table.table import Table


def value_order(table: Table) -> Ints:
    """Row numbers shaped (columns, rows), missing values last. Nominal columns are left as 0."""
    order = np.zeros(table.values.shape, dtype=np.int32)
    for column in np.flatnonzero(table.schema.arities == 0).tolist():
        order[column] = table.values[column].argsort()
    return order


@kernel(borrow=True)
def known_rows(x: Floats, order: Ints, weight: Floats, out: Ints) -> int:
    """List, in ascending order of `x`, the rows that have a value and a weight. Count them."""
    size = 0
    for row in order:
        out[np.uint64(size)] = row
        size += weight[uint32(row)] > 0
    return n_known(x, out[:size])


@kernel(inline=True, borrow=True)
def n_known(x: Floats, ascending: Ints) -> int:
    """The number of sorted rows that come before the first missing value."""
    size = len(ascending)
    while size > 0 and np.isnan(x[ascending[size - 1]]):
        size -= 1
    return size


@kernel(inline=True)
def midpoint(low: float, high: float) -> float:
    """A threshold with `low` at or below it and `high` above, even for neighbouring floats."""
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low


@kernel(inline=True, borrow=True)
def cuts_below(cuts: Floats, value: float) -> int:
    """The number of a value's interval, by binary search. A value at a cut goes below it."""
    low, high = 0, len(cuts)
    while low < high:
        middle = (low + high) >> 1
        if cuts[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low
