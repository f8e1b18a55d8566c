"""Fayyad and Irani's discretisation, trying every cut from scratch."""

import numpy as np
from scipy.special import xlogy


def information(totals):
    """The total weight times the entropy, in bits, along the last axis."""
    total = totals.sum(axis=-1)
    return (xlogy(total, total) - xlogy(totals, totals).sum(axis=-1)) / np.log(2)


def class_weights(y, weight):
    """A row for each row, with its weight in its class's column."""
    return np.eye(y.max() + 1)[y] * weight[:, None]


def mdl_cuts(x, by_class, price_by_rows):
    x, by_class = x[~np.isnan(x)], by_class[~np.isnan(x)]
    values = np.unique(x)
    if len(values) < 2:
        return []
    candidates = (values[:-1] + values[1:]) / 2
    below = x <= candidates[:, None]
    lefts, rights, whole = below @ by_class, ~below @ by_class, by_class.sum(axis=0)
    after = information(lefts) + information(rights)
    best = np.flatnonzero(after < after.min() + 1e-9)[0]

    def price(totals):
        return np.count_nonzero(totals) * information(totals) / totals.sum()

    choices = len(x) - 1 if price_by_rows else len(candidates)
    cost = np.log2(choices * (3.0 ** np.count_nonzero(whole) - 2))
    cost += price(lefts[best]) + price(rights[best]) - price(whole)
    if information(whole) - after[best] <= max(cost, 1e-9):
        return []
    low, high = (mdl_cuts(x[s], by_class[s], price_by_rows) for s in (below[best], ~below[best]))
    return [*low, candidates[best], *high]


def binning(values, arities, by_class, price_by_rows):
    """A function from values to codes, with -1 for missing, and the number of codes a column."""
    cuts = [
        [] if arity else mdl_cuts(x, by_class, price_by_rows)
        for x, arity in zip(values, arities, strict=True)
    ]

    def binned(new):
        codes = [
            x if a else np.searchsorted(c, x) for x, a, c in zip(new, arities, cuts, strict=True)
        ]
        return np.where(np.isnan(new), -1, codes).astype(int)

    return binned, [arity or len(own) + 1 for arity, own in zip(arities, cuts, strict=True)]
