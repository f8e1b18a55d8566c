"""Rescaling row weights."""

from dataclasses import replace

import numpy as np

from bagwise.errors import warn
from bagwise.table.table import Table

_BITS_KEPT = 30  # Fewer than a float has, so that the rounding of the user's factor drops out.


def with_mean_weight_one(table: Table) -> Table:
    """The same table whatever factor its weights were multiplied by. Zeros are not averaged."""
    if table.weights is None:
        return table
    relative = table.weights / table.weights.max()
    fraction, exponent = np.frexp(relative / relative[relative > 0].mean())
    weights = np.ldexp(np.rint(np.ldexp(fraction, _BITS_KEPT)), exponent - _BITS_KEPT)
    return replace(table, weights=None if (weights == 1).all() else weights)


def with_weights_as_counts(table: Table) -> Table:
    """Scale up weights that average less than 1, such as boosting's, which add up to 1.

    A learner's minimum leaf weight, smoothing and step size all take a weight of 1 for one row.
    """
    weights = table.weights
    if weights is None or not 0 < np.sum(weights / len(weights)) < (weights > 0).mean() - 1e-9:
        return table
    return with_mean_weight_one(table)


def warn_of_large_weights(table: Table, about: str = "The") -> None:
    """For comparisons of a single model with a bag that do not rescale the weights."""
    if table.weights is not None and (mean := table.weights[table.weights > 0].mean()) > 2:
        warn(
            f"{about} weights average {mean:,.1f}. Single models take them for counts of repeated "
            "rows, and bags only for the chances of their draws, so a gain may come from that "
            "alone. Unless they are counts, divide them by their mean."
        )
