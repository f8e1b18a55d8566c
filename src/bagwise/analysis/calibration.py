"""Whether probabilities mean what they say, and a correction for those that do not.

The correction passes every class's probability p through the same rising function,

    a + b·p/(p + 0.001) + c·p + d·p² + e·p⁴

and divides by the sum. The first two terms soften, and the last two sharpen. The classes keep their
order, and exported code needs no library to compute it.
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Bools, Floats

Coefficients = tuple[float, ...]

KNEE = 0.001
_BINS = 10
_UNUSABLE_GAP = 0.1
_GAP_TO_CORRECT, _BIAS_TO_CORRECT = 0.05, 0.02
_STEPS, _MOST_ROWS = 200, 5_000
_LEAST_SLOPE = 1e-3  # Keeps the function strictly rising in floating point.


class Reliability(NamedTuple):
    """For each bin that is not empty: the mean probability, the share that came true, the rows."""

    predicted: Floats
    observed: Floats
    rows: Array

    @property
    def bias(self) -> float:
        """The mean probability less the share that came true."""
        return float(np.average(self.predicted - self.observed, weights=self.rows))

    @property
    def gap(self) -> float:
        """The root mean square gap between the two, less the part that chance explains."""
        noise = self.predicted * (1 - self.predicted) / self.rows
        squares = np.average((self.predicted - self.observed) ** 2 - noise, weights=self.rows)
        return float(np.sqrt(max(0.0, squares)))


def reliability(probability: Array, happened: Bools, weights: Floats) -> Reliability:
    bins = np.minimum((probability * _BINS).astype(np.intp), _BINS - 1)
    rows = np.bincount(bins, weights / weights.mean())
    used = rows > 0
    predicted, observed = (
        np.bincount(bins, each * weights / weights.mean())[used] / rows[used]
        for each in (probability, happened)
    )
    return Reliability(predicted, observed, rows[used])


def probability_fault(proba: Array, y: Array, weights: Floats | None) -> str:
    """Why a model's (rows, classes) probabilities cannot be used, or "" if they can."""
    found = _of_likeliest(proba, y, weights)
    if proba.max(axis=1).min() > 0.995 and found.bias > _BIAS_TO_CORRECT:
        return "are all 0 or 1, or nearly"
    if found.gap > _UNUSABLE_GAP:
        side = "confident" if found.bias > 0 else "cautious"
        return f"are too {side}, by about {100 * found.gap:.0f} points"
    return ""


def needed_calibration(proba: Array, y: Array, weights: Floats | None) -> Coefficients | None:
    """A correction from held-out probabilities, unless they are about right as they are."""
    found = _of_likeliest(proba, y, weights)
    variance = np.average(found.predicted * (1 - found.predicted), weights=found.rows)
    is_unbiased = abs(found.bias) <= max(_BIAS_TO_CORRECT, np.sqrt(variance / len(y)))
    return (
        None if is_unbiased and found.gap <= _GAP_TO_CORRECT else fit_calibration(proba, y, weights)
    )


def fit_calibration(
    proba: Array, y: Array, weights: Floats | None, quick: bool = False
) -> Coefficients:
    """Maximise the likelihood by multiplicative updates, which keep the coefficients positive."""
    rows = np.random.default_rng(0).permutation(len(y))[: _MOST_ROWS // (1 + 3 * quick)]
    shares = np.ones(len(rows)) if weights is None else weights[rows]
    proba = proba[rows].astype(np.float64)
    of_truth = np.array(_terms(proba[np.arange(len(rows)), y[rows]]))
    of_all = np.array([each.sum(axis=1) for each in _terms(proba)])
    found = np.array([0.01, 0.01, 1, 1, 1])
    for _ in range(_STEPS // (1 + 3 * quick)):
        up, down = (
            np.einsum("tr,r->t", each, shares / np.einsum("t,tr->r", found, each))
            for each in (of_truth, of_all)
        )
        found *= up / down
        found = np.maximum(found / found.sum(), [1e-9, 0, _LEAST_SLOPE, 0, 0])
    return tuple(found.round(9).tolist())


def calibrated(proba: Floats, coefficients: Coefficients | None) -> Floats:
    if coefficients is None:
        return proba
    raised = _raised(proba, coefficients)
    return raised / raised.sum(axis=-1, keepdims=True)


def rule_after(rule: Floats | None, coefficients: Coefficients | None) -> Floats | None:
    """The decision rule for corrected probabilities under which the same row is a tie of all.

    Of two classes, that gives the same labels.
    """
    if rule is None or coefficients is None:
        return rule
    tie = _inverse(rule)
    raised = _raised(tie / tie.sum(axis=-1, keepdims=True), coefficients)
    return raised.max(axis=-1, keepdims=True) / raised * (rule > 0)


def rule_before(rule: Floats | None, coefficients: Coefficients | None) -> Floats | None:
    """The inverse of `rule_after`."""
    if rule is None or coefficients is None:
        return rule
    grid = np.append(0, np.geomspace(1e-9, 1, 4_000))
    raised = _raised(grid, coefficients)
    ties = np.interp(np.outer(raised, _inverse(rule) * rule[rule > 0].min()), raised, grid)
    tie = np.array([np.interp(1, ties.sum(axis=1), each) for each in ties.T]).clip(1e-12)
    return tie.max() / tie * (rule > 0)


def _terms(p: Floats) -> list[Floats]:
    square = p * p
    return [np.ones_like(p), p / (p + KNEE), p, square, square * square]


def _raised(p: Floats, coefficients: Coefficients) -> Floats:
    a, b, c, d, e = coefficients
    return a + p * (b / (p + KNEE) + c + p * (d + p * p * e))


def _inverse(values: Floats) -> Floats:
    return np.divide(1.0, values, out=np.zeros(values.shape), where=values > 0)


def _of_likeliest(proba: Array, y: Array, weights: Floats | None) -> Reliability:
    weights = np.ones(len(y)) if weights is None else weights
    return reliability(proba.max(axis=1), proba.argmax(axis=1) == y, weights)
