"""Whether probabilities mean what they say."""

from typing import NamedTuple

import numpy as np

from bagwise.analysis.losses import Targets
from bagwise.analysis.ranking import auc
from bagwise.arrays import Array, Bools, Floats

_BINS = 10
_LARGEST_GAP = 0.1
_SMALLEST_AUC = 0.6
_FEWEST_MISTAKES = 10


class Calibration(NamedTuple):
    """For each bin that is not empty: the mean probability, the share that came true, the rows."""

    predicted: Floats
    observed: Floats
    rows: Array

    @property
    def gap(self) -> float:
        """The root mean square gap between the two, less the part that chance explains."""
        noise = self.predicted * (1 - self.predicted) / self.rows
        squares = np.average((self.predicted - self.observed) ** 2 - noise, weights=self.rows)
        return float(np.sqrt(max(0.0, squares)))


def calibration(probability: Array, happened: Bools, weights: Floats) -> Calibration:
    bins = np.minimum((probability * _BINS).astype(np.intp), _BINS - 1)
    rows = np.bincount(bins, weights / weights.mean())
    used = rows > 0
    predicted, observed = (
        np.bincount(bins, each * weights / weights.mean())[used] / rows[used]
        for each in (probability, happened)
    )
    return Calibration(predicted, observed, rows[used])


def probability_fault(confidence: Array, right: Bools, weights: Floats) -> str:
    """Why a model's probabilities cannot be used, or "" if they can.

    `confidence` is each row's largest probability, and `right` whether that class is the true one.
    """
    if len(np.unique(confidence.round(2))) <= 2 and not right.all():
        return (
            "take only one or two values"
            if confidence.mean() < 0.99
            else "are all 0 or 1, or nearly"
        )
    found = calibration(confidence, right, weights)
    if found.gap > _LARGEST_GAP:
        side = "confident" if np.average(confidence - right, weights=weights) > 0 else "cautious"
        return f"are too {side}, by about {100 * found.gap:.0f} points"
    if min(right.sum(), (~right).sum()) >= _FEWEST_MISTAKES:
        rows = Targets(right.astype(np.intp), weights, right)
        if auc(np.column_stack([confidence, confidence]), rows) < _SMALLEST_AUC:
            return "are about as sure of its mistakes as of its right answers"
    return ""
