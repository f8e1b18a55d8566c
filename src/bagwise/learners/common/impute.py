"""Imputing missing values."""

import numpy as np

from bagwise.arrays import Floats, Indices, Ints
from bagwise.jit import kernel


@kernel
def fit_fills(
    values: Floats, rows: Indices, weights: Floats, columns: Ints, arities: Ints
) -> Floats:
    """Each column's weighted mean or first mode over `rows`, or 0 if it is blank in all of them."""
    fills = np.zeros(len(columns))
    for index, column in enumerate(columns):
        x, total = values[column], 0.0
        if arities[column]:
            by_category = np.zeros(arities[column])
            for row in rows:
                if not np.isnan(x[row]):
                    by_category[int(x[row])] += weights[row]
            for category, weight in enumerate(by_category):
                if weight > total:
                    fills[index], total = category, weight
        else:
            # A running mean of the halves cannot overflow, and is exact on a constant column.
            half = 0.0
            for row in rows:
                if not np.isnan(x[row]):
                    total += weights[row]
                    half += (x[row] / 2 - half) * (weights[row] / total)
            fills[index] = 2 * half
    return fills
