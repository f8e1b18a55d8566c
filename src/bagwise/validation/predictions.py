"""Each member's part of an ensemble's prediction. Sums of these parts give every smaller size."""

from collections.abc import Iterator

import numpy as np

from bagwise.analysis.combine import as_votes
from bagwise.arrays import Floats, Singles
from bagwise.ensemble.model import Ensemble
from bagwise.export.compact_c import as_compact
from bagwise.table.table import Table


def member_blocks(model: Ensemble, table: Table) -> Iterator[tuple[slice, Floats]]:
    """For each block of rows: (members, rows, classes) probabilities or votes, times weights."""
    for rows, proba in model.members.proba_blocks(table):
        if not np.isfinite(proba).all():
            raise ValueError("The learner gave NaN as a probability or prediction.")
        yield rows, combined_parts(proba, model.votes, model.member_weights)


def combined_parts(proba: Floats, vote: bool, weights: Floats | None) -> Floats:
    """The members' probabilities as a combining rule adds them up."""
    parts = as_votes(proba) if vote else proba
    return parts if weights is None else parts * weights[:, None, None]


def member_predictions(model: Ensemble, table: Table, compact: bool = False) -> Singles:
    """The same for all rows, as (rows, members, classes). `compact` rounds as compact C does.

    For a numeric target these are residuals, the predictions less the true values.
    """
    if compact:
        model, table = as_compact(model, table)
    pool = np.empty((table.n_rows, len(model), table.schema.n_outputs), dtype=np.float32)
    for rows, parts in member_blocks(model, table):
        own = parts - table.y[rows, None] if table.schema.is_regression else parts
        pool[rows] = own.transpose(1, 0, 2)
    return pool
