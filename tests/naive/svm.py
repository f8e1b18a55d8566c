"""Slow twin of the support vector machine: WEKA's preparation, then LIBSVM on repeated rows."""

from itertools import combinations

import numpy as np
from sklearn.svm import SVC

from tests.naive.inputs import indicators


def votes(sample, new_rows, C):
    """Each row's votes, and its distance from the nearest pair's boundary."""
    arities = sample.schema.arities
    weights = np.ones(sample.n_rows) if sample.weights is None else sample.weights
    fills = np.array([_fill(*each, weights) for each in zip(sample.values, arities, strict=True)])
    train, test = (
        indicators(np.where(np.isnan(table.values), fills[:, None], table.values), arities)
        for table in (sample, new_rows)
    )
    low, span = train.min(axis=0), np.ptp(train, axis=0)
    train, test = ((rows - low) / np.where(span, span, np.inf) for rows in (train, test))

    won, margins = np.zeros((len(test), sample.schema.n_classes)), np.full(len(test), np.inf)
    for a, b in combinations(range(sample.schema.n_classes), 2):
        rows = (sample.y == a) | (sample.y == b)
        present = np.unique(sample.y[rows])
        if len(present) < 2:
            won[:, present] += 1
            continue
        machine = SVC(C=C, kernel="linear", tol=1e-6).fit(
            train[rows], sample.y[rows], weights[rows]
        )
        decisions = machine.decision_function(test)
        won[np.arange(len(test)), np.where(decisions > 0, b, a)] += 1
        margins = np.minimum(margins, abs(decisions))
    return won, margins


def _fill(column, arity, weights):
    known = ~np.isnan(column)
    if arity:
        return np.bincount(column[known].astype(int), weights[known]).argmax()
    return np.average(column[known], weights=weights[known])
