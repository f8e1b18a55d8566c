"""Slow twin of the perceptron: one network, one row at a time, in double precision."""

import numpy as np
from scipy.special import expit

from tests.naive.inputs import indicators


def train(inputs, labels, rates, hidden, output, epochs, momentum):
    """`inputs` end with the 1 of the bias. Return the two trained layers."""
    hidden, output = hidden.astype(float), output.astype(float)
    hidden_change = output_change = 0
    for _ in range(epochs):
        for x, label, rate in zip(inputs, labels, rates, strict=True):
            h = np.append(expit(hidden @ x), 1)
            o = expit(output @ h)
            output_error = ((np.arange(len(o)) == label) - o) * o * (1 - o)
            hidden_error = (output_error @ output * h * (1 - h))[:-1]
            output_change = rate * np.outer(output_error, h) + momentum * output_change
            hidden_change = rate * np.outer(hidden_error, x) + momentum * hidden_change
            output += output_change
            hidden += hidden_change
    return hidden, output


def proba(learner, sample, seed, new_rows):
    """Fit on literally repeated rows, with the member's random numbers, and predict."""
    raw = indicators(sample.values, sample.schema.arities)
    low, high = np.nanmin(raw, axis=0), np.nanmax(raw, axis=0)

    def coded(table):
        centred = indicators(table.values, table.schema.arities) - (low + high) / 2
        return _with_ones(np.nan_to_num(centred / np.where(high > low, (high - low) / 2, 1)))

    n_inputs, n_classes = raw.shape[1], sample.schema.n_classes
    n_hidden = learner.hidden_units or (n_inputs + n_classes) // 2
    rng = np.random.default_rng(seed)
    sample = sample.take(rng.permutation(sample.n_rows))
    hidden, output = train(
        coded(sample),
        sample.y,
        learner.learning_rate * (np.ones(len(raw)) if sample.weights is None else sample.weights),
        rng.uniform(-0.05, 0.05, (n_hidden, n_inputs + 1)),
        rng.uniform(-0.05, 0.05, (n_classes, n_hidden + 1)),
        learner.epochs,
        learner.momentum,
    )
    outputs = expit(_with_ones(expit(coded(new_rows) @ hidden.T)) @ output.T)
    return outputs / outputs.sum(axis=1, keepdims=True)


def _with_ones(rows):
    return np.column_stack([rows, np.ones(len(rows))])
