"""Ordering members so that the first few make the best small ensemble.

The Brier score of an average of m members is the mean of the m * m products of their residuals.
Each product can be estimated on the rows that both members left out of bag, which makes it
possible to score a small ensemble although hardly any row is out of bag for all of it.
"""

import numpy as np

from bagwise.arrays import Bools, Floats, Indices


def residual_products(residuals: Floats, unseen: Bools) -> Floats:
    """Estimate the (members, members) mean products from (members, rows, classes) residuals.

    Residuals are zero where `unseen` is false. Every pair shares other rows, so each row's own
    level is taken out; a pair would otherwise look good for sharing easy rows.
    """
    masks = unseen.astype(np.float64)
    flat = residuals.reshape(len(residuals), -1)
    squares = np.square(residuals).sum(axis=2)
    judges = masks.sum(axis=0)
    square_level = squares.sum(axis=0) / np.maximum(judges, 1)
    pair_sums = np.square(residuals.sum(axis=0)).sum(axis=1) - squares.sum(axis=0)
    pair_level = pair_sums / np.maximum(judges * (judges - 1), 1)

    products = (flat @ flat.T - (masks * pair_level) @ masks.T) / np.maximum(masks @ masks.T, 1)
    own = (squares - masks * square_level).sum(axis=1) / np.maximum(masks.sum(axis=1), 1)
    np.fill_diagonal(products, own)
    return products


def order_members(products: Floats) -> Indices:
    """Add, again and again, the member that lowers the estimated Brier score most."""
    order = np.empty(len(products), dtype=np.intp)
    increase = products.diagonal().copy()
    for index in range(len(order)):
        order[index] = best = increase.argmin()
        increase += 2 * products[best]
        increase[best] = np.inf
    return order
