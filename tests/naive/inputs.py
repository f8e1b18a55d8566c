"""Slow twin of the indicator coding."""

import numpy as np


def indicators(values, arities):
    """From (columns, rows) to (rows, inputs). A blank stays NaN in all of its column's inputs."""
    inputs = []
    for column, arity in zip(values, arities, strict=True):
        if arity > 2:
            inputs += [np.where(np.isnan(column), np.nan, column == code) for code in range(arity)]
        else:
            inputs.append(column)
    return np.array(inputs).T
