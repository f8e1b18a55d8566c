"""Naive Bayes, one row and one column at a time."""

import numpy as np
from scipy.stats import norm


def proba(train, test):
    classes = range(train.schema.n_classes)
    logs = np.log(train.class_totals() + 1) * np.ones((test.n_rows, 1))
    for arity, seen, new in zip(train.schema.arities, train.values, test.values, strict=True):
        known, asked = ~np.isnan(seen), ~np.isnan(new)
        gaps = np.diff(np.unique(seen[known])).tolist()
        step = float(np.cumsum(gaps)[-1]) / len(gaps) if gaps else 0.01
        for k in classes:
            own = seen[known & (train.y == k)]
            if arity:
                chances = [((own == value).sum() + 1) / (len(own) + arity) for value in new[asked]]
            else:
                own = np.rint(own / step) * step if len(own) else np.zeros(1)
                normal, x = norm(own.mean(), max(own.std(), step / 6)), np.rint(new[asked] / step)
                chances = normal.cdf((x + 0.5) * step) - normal.cdf((x - 0.5) * step)
            logs[asked, k] += np.log(np.maximum(chances, 1e-75))
    scores = np.exp(logs - logs.max(axis=1, keepdims=True))
    return scores / scores.sum(axis=1, keepdims=True)
