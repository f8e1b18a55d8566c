"""Choosing, out of bag, the members that are worth keeping."""

import numpy as np

from bagwise.analysis.selection import order_members, residual_products
from bagwise.arrays import Indices
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.out_of_bag import Numbers, predict_out_of_bag
from bagwise.learners.members import Members

_RESIDUALS_HELD = 20_000_000  # Above this many residuals, use evenly spaced rows only.


def selection_order(
    trainer: Trainer, members: Members, numbers: Numbers | None = None, n_jobs: int | None = None
) -> Indices:
    """Order the members so that every prefix of the order is a good ensemble."""
    table = trainer.table
    stride = -(-len(members) * table.n_rows * table.schema.n_outputs // _RESIDUALS_HELD)
    truth = table.exact_predictions(slice(None, None, stride))
    scale = np.ones(len(truth)) if table.weights is None else np.sqrt(table.weights[::stride])
    residuals = np.zeros((len(members), *truth.shape))
    unseen = np.zeros(residuals.shape[:2], dtype=bool)
    for member, prediction in enumerate(predict_out_of_bag(trainer, members, numbers, n_jobs)):
        kept = prediction.rows % stride == 0
        rows = prediction.rows[kept] // stride
        residuals[member, rows] = (prediction.proba[kept] - truth[rows]) * scale[rows, None]
        unseen[member, rows] = True
    return order_members(residual_products(residuals, unseen))
