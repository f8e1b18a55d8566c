"""The slow twin of analysis.curves: build every ensemble, and score it."""

import numpy as np


def losses_by_order(metric, pool, y, orders, weights, rule):
    """(orders, sizes) losses of a (rows, members, classes) pool."""
    totals = pool.astype(np.float64)[:, orders].cumsum(axis=2)
    proba = totals / totals.sum(axis=-1, keepdims=True)
    scores = [
        [metric.score(proba[:, order, size], y, weights, rule) for size in range(orders.shape[1])]
        for order in range(len(orders))
    ]
    return metric.as_score(np.array(scores))
