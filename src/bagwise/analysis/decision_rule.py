"""Learning a decision rule from held-out probabilities.

The rule that is best for true probabilities is not best for those of a real model, and F1 and MCC
have no such rule at all. So the metric's own rule is moved along one direction, which with two
classes is a search for the threshold.
"""

import numpy as np

from bagwise.analysis.losses import Targets
from bagwise.analysis.metrics import Metric
from bagwise.arrays import Array, Bools, Floats

_SHIFTS = np.sinh(np.linspace(-3.2, 3.2, 65))  # Log odds up to ±12, finest near 0.
_SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9


class RuleSearch:
    """The labels of some rows under every candidate rule, from which any part of them can pick."""

    def __init__(self, metric: Metric, proba: Floats, rows: Targets, class_totals: Floats) -> None:
        n_classes = len(class_totals)
        start = metric.decision_rule(class_totals)
        moves = np.exp(np.outer(_SHIFTS, _direction(metric, class_totals)))
        self._rules = moves * (1.0 if start is None else start)
        self._labels = np.array([(proba * rule).argmax(axis=1) for rule in self._rules], np.int16)
        self._metric, self._rows, self._n_classes = metric, rows, n_classes

    def best(self, used: Bools) -> Floats:
        """The rule with the least loss on the `used` rows, if it leads by a standard error."""
        start = len(_SHIFTS) // 2
        y, weights, labels = self._rows.y[used], self._rows.weights[used], self._labels[:, used]
        if not weights.any():
            return self._rules[start]
        shares = weights / weights.sum()
        curve = [(self._losses(y, shares, each) * shares).sum() for each in labels]
        smooth = np.convolve(np.pad(curve, 2, "edge"), _SMOOTHING, "valid").round(12)
        best = np.lexsort((np.abs(_SHIFTS), smooth))[0]
        gains = self._losses(y, shares, labels[start]) - self._losses(y, shares, labels[best])
        gain = (shares * gains).sum()
        error = np.sqrt(((shares * (gains - gain)) ** 2).sum())
        return self._rules[best if gain > error else start]

    def _losses(self, y: Array, shares: Floats, labels: Array) -> Floats:
        """Rows with the same class and label have the same loss, so each pair is scored once."""
        pairs = y * self._n_classes + labels
        totals: Array = np.bincount(pairs, shares)
        seen = np.flatnonzero(totals)
        truth, label = np.divmod(seen, self._n_classes)
        rows = self._rows._replace(y=truth, weights=totals[seen])
        totals[seen] = self._metric.loss(1.0 * (label[:, None] == np.arange(self._n_classes)), rows)
        return totals[pairs]


def _direction(metric: Metric, class_totals: Floats) -> Floats:
    """Towards the positive class, or else the costly classes, or else the rare ones."""
    if metric.positive is not None:
        return 1.0 * (np.arange(len(class_totals)) == metric.positive)
    unequal = metric.costs is not None and len(set(metric.costs)) > 1
    logs = (
        np.log(metric.costs or 1)
        if unequal
        else -np.log(np.maximum(class_totals, 1e-3 * class_totals.max()))
    )
    if not np.ptp(logs):
        return 1.0 * (np.arange(len(class_totals)) == len(class_totals) - 1)
    return (logs - logs.min()) / np.ptp(logs)
