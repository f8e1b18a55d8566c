"""The slow twin of analysis.curves: build every ensemble, and score it."""

import numpy as np

from bagwise.analysis.curves import as_score
from bagwise.analysis.metrics import score


def losses_by_order(metric, pool, y, orders, **weights):
    """(orders, sizes) losses of a (rows, members, classes) pool."""
    totals = pool.astype(np.float64)[:, orders].cumsum(axis=2)
    proba = totals / totals.sum(axis=-1, keepdims=True)
    scores = [
        [score(metric, proba[:, order, size], y, **weights) for size in range(orders.shape[1])]
        for order in range(len(orders))
    ]
    return as_score(metric, np.array(scores))
