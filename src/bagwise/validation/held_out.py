"""What a learner predicted for the test rows, and what that says beyond its score."""

from typing import NamedTuple, Self

import numpy as np

from bagwise.analysis.calibration import probability_fault
from bagwise.analysis.combine import decide
from bagwise.arrays import Array, Bools, Floats, Singles
from bagwise.validation.resampling import Resampling
from bagwise.validation.rules import DecisionRules


class HeldOut(NamedTuple):
    """The predictions of the first 1, 2, ... members, shaped (sizes, scored rows), or of one."""

    labels: Array  # after the decision rule
    confidence: Singles  # the largest probability
    right: Bools  # whether that is the true class's
    rules: DecisionRules

    def of_size(self, members: int) -> Self:
        at = members - 1
        return self._replace(
            labels=self.labels[at], confidence=self.confidence[at], right=self.right[at]
        )

    def recall(self, cv: Resampling) -> Floats:
        """By class code, with NaN for a class that was never tested."""
        y, n_classes = cv.table.y[cv.scored], cv.table.schema.n_classes
        found, tested = (
            np.bincount(y, cv.shares * each, n_classes) for each in (self.labels == y, 1)
        )
        return np.divide(found, tested, out=np.full(n_classes, np.nan), where=tested > 0)

    def probability_fault(self, cv: Resampling) -> str:
        weights = np.ones(cv.table.n_rows) if cv.table.weights is None else cv.table.weights
        return probability_fault(self.confidence, self.right, weights[cv.scored])


def held_out(pool: Singles, rules: DecisionRules, cv: Resampling) -> HeldOut:
    n_rows, n_members, n_classes = pool.shape
    shape, y, total = (n_members, n_rows), cv.table.y[cv.scored], np.zeros((n_rows, n_classes))
    labels = np.empty(shape, dtype=np.int16)
    confidence, right = np.empty(shape, dtype=np.float32), np.empty(shape, dtype=np.bool_)
    for member in range(n_members):
        total += pool[:, member]
        likeliest = total.argmax(axis=1)
        labels[member] = likeliest if rules.by_row is None else decide(total, rules.by_row)
        confidence[member] = total[np.arange(n_rows), likeliest] / np.einsum("rk->r", total)
        right[member] = likeliest == y
    return HeldOut(labels, confidence, right, rules)
