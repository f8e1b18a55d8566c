"""A decision table as a dictionary, scored by leaving out each row in turn."""

import numpy as np

from tests.naive.discretize import binning, class_weights


def proba(train, test, stale_limit=5):
    by_class = class_weights(train.y, np.ones(train.n_rows))
    binned, _ = binning(train.values, train.schema.arities, by_class, price_by_rows=False)
    codes, prior = binned(train.values), train.class_totals() + 1
    one_hot = np.eye(len(prior))

    def keys(codes, subset):
        return list(map(tuple, codes[subset].T))

    def groups(subset):
        table = {}
        for key, k in zip(keys(codes, subset), train.y, strict=True):
            table[key] = table.get(key, 1 - one_hot[k]) + one_hot[k]
        return table

    def score(subset):
        table = groups(subset)
        left = np.array([table[key] for key in keys(codes, subset)]) - one_hot[train.y]
        left = np.where(left.max(axis=1, keepdims=True) > 1, left, prior - one_hot[train.y])
        return (left.argmax(axis=1) == train.y).sum()

    best = (score([]), [])
    waiting, stale = [best], 0
    while waiting and stale < stale_limit:
        subset, stale = waiting.pop(0)[1], stale + 1
        for column in sorted(set(range(len(codes))) - set(subset)):
            entry = (score([*subset, column]), [*subset, column])
            waiting.insert(sum(other[0] >= entry[0] for other in waiting), entry)
            del waiting[stale_limit:]
            if entry[0] > best[0]:
                best, stale = entry, 0
    table = groups(best[1])
    vectors = np.array([table.get(key, prior) for key in keys(binned(test.values), best[1])])
    return vectors / vectors.sum(axis=1, keepdims=True)
