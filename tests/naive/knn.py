"""Slow twin of nearest neighbours: every distance to every repeated row."""

import numpy as np


def proba(sample, new_rows, n_neighbors):
    weights = np.ones(sample.n_rows) if sample.weights is None else sample.weights
    result = []
    for query in new_rows.values.T:
        columns = zip(sample.values, query, sample.schema.arities, strict=True)
        distances = sum(_differences(*each) ** 2 for each in columns)
        near = distances <= np.sort(distances)[:n_neighbors][-1]
        votes = np.bincount(sample.y[near], weights[near], sample.schema.n_classes)
        votes += 1 / weights.sum()
        result.append(votes / votes.sum())
    return np.array(result)


def _differences(column, value, is_nominal):
    if is_nominal:
        return 1.0 * (column != value)
    both = np.append(column, value)
    low, high = np.fmin.reduce(both), np.fmax.reduce(both)
    scaled = (both - low) / (high - low if high > low else np.inf)
    ours, theirs = scaled[:-1], scaled[-1]
    known = np.where(np.isnan(ours), theirs, ours)
    farthest = np.nan_to_num(np.maximum(known, 1 - known), nan=1)
    return np.where(np.isnan(ours - theirs), farthest, ours - theirs)
