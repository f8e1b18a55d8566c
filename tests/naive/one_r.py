"""OneR, with buckets as lists of classes."""

import numpy as np


def proba(train, test, min_bucket_size=6):
    rules = [
        column_rule(x, train.y, arity, min_bucket_size)
        for x, arity in zip(train.values, train.schema.arities, strict=True)
    ]
    right = [(list(map(r, x)) == train.y).sum() for r, x in zip(rules, train.values, strict=True)]
    best = np.argmax(right)
    return np.eye(train.schema.n_classes)[list(map(rules[best], test.values[best]))]


def majority(classes):
    return np.bincount(np.array(classes, dtype=int), minlength=1).argmax()


def column_rule(x, y, arity, min_bucket_size):
    if_missing = majority(y[np.isnan(x)])
    if arity:
        return lambda value: if_missing if np.isnan(value) else majority(y[x == value])
    buckets, cuts, values = [[]], [], np.unique(x[~np.isnan(x)])
    for index, value in enumerate(values):
        group, leader = y[x == value].tolist(), majority(buckets[-1])
        if buckets[-1].count(leader) >= min_bucket_size and majority(group) != leader:
            buckets.append([])
            cuts.append((values[index - 1] + value) / 2)
        buckets[-1] += group
    return lambda v: if_missing if np.isnan(v) else majority(buckets[sum(v >= c for c in cuts)])
