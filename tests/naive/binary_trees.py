"""An unpruned tree of two-way splits, for classes or a number, grown recursively."""

import numpy as np
from scipy.special import xlogy

from tests.naive.trees import information


def grow(values, targets, weights, arities):
    """A function that predicts a row. `targets` has one column, or one indicator for each class."""
    total, mean = weights.sum(), np.average(targets, axis=0, weights=weights)
    if total < 2 - 1e-6 or (targets == targets[0]).all():
        return lambda row: mean
    tie = 1e-4 if targets.shape[1] == 1 else 1e-11 * total
    found = [
        best_test(x, targets, weights, arity, tie) for x, arity in zip(values, arities, strict=True)
    ]
    best = max(gain for gain, _ in found)
    if best <= 1e-6 * total:
        return lambda row: mean
    column = next(index for index, (gain, _) in enumerate(found) if gain >= best - tie)
    x, test = values[column], found[column][1]
    share = weights[test(x)].sum() / weights[~np.isnan(x)].sum()
    left, right = (
        grow(values[:, part > 0], targets[part > 0], (weights * part)[part > 0], arities)
        for part in (
            np.where(np.isnan(x), share, test(x)),
            np.where(np.isnan(x), 1 - share, ~test(x)),
        )
    )

    def predict(row):
        if np.isnan(row[column]):
            return share * left(row) + (1 - share) * right(row)
        return left(row) if test(row[column]) else right(row)

    return predict


def best_test(x, targets, weights, arity, tie):
    known = ~np.isnan(x)
    distinct = np.unique(x[known])
    if len(distinct) < 2:
        return -np.inf, None
    if arity and len(distinct) > 2:
        n_steps = 3 if np.count_nonzero(weights @ targets) > 2 else 1
        distinct = in_order(distinct, x[known], targets[known], weights[known], n_steps)
    sides = [np.isin(x, distinct[:size]) for size in range(1, len(distinct))]
    charges = [charge(size, len(distinct)) * (arity > 0) for size in range(1, len(distinct))]
    gains = np.array([gain(side, known, targets, weights) for side in sides]) - charges
    cut = np.flatnonzero(gains >= gains.max() - tie)[0]
    first, share = sides[cut], weights[sides[cut]].sum() / weights[known].sum()
    if targets.shape[1] == 1:
        score = gains[cut] * weights[known].sum() / weights.sum()
    else:
        parts = np.where(known, [first, ~first], [[share], [1 - share]])
        score = (
            information(weights @ targets) - information(parts * weights @ targets) - charges[cut]
        )
    if not arity:
        return score, lambda value: value < distinct[cut] / 2 + distinct[cut + 1] / 2
    lighter = distinct[: cut + 1] if share <= 0.5 else distinct[cut + 1 :]
    return score, lambda value: np.isin(value, lighter)


def in_order(codes, x, targets, weights, n_steps):
    member = (x == codes[:, None]) * weights
    sums, sizes = member @ targets, member.sum(axis=1)
    direction = np.arange(1, targets.shape[1] + 1) * (1 + 5**0.5) / 2 % 1
    for _ in range(n_steps):
        excess = sums @ direction - sizes * (sums @ direction).sum() / sizes.sum()
        scores = (excess / (sizes + 1)).astype(np.float32)
        direction = scores @ sums
    return codes[np.argsort(scores, kind="stable")]


def charge(size, n_categories):
    shares = np.array([size, n_categories - size]) / n_categories
    return 1.6 * max(-n_categories * xlogy(shares, shares).sum() / np.log(2) - 10, 0)


def gain(first, known, targets, weights):
    """In bits, or in variances of the node."""

    def impurity(rows):
        if targets.shape[1] > 1:
            return information(weights[rows] @ targets[rows])
        y = targets[rows, 0]
        return weights[rows] @ (y - np.average(y, weights=weights[rows])) ** 2

    unit = 1 if targets.shape[1] > 1 else impurity(slice(None)) / weights.sum()
    return (impurity(known) - impurity(first) - impurity(known & ~first)) / unit
