"""What a model predicted for the scored rows, and what that says beyond its score."""

from typing import NamedTuple

import numpy as np

from bagwise.analysis.combine import decide
from bagwise.analysis.prediction_intervals import Intervals, fit_intervals
from bagwise.arrays import Floats, Indices, Singles
from bagwise.table.limits import MIN_ROWS
from bagwise.table.table import Table
from bagwise.validation.resampling import Resampling
from bagwise.validation.rules import DecisionRules

_SIZES_KEPT = (3, 5, 7, 10, 15, 20, 30)


class HeldOut(NamedTuple):
    """For a numeric target, `proba` holds residuals, and `spread` that of so many `members`."""

    proba: Singles  # (scored rows, outputs)
    rules: DecisionRules
    spread: Floats | None = None
    members: int = 1

    @property
    def labels(self) -> Indices:
        return decide(self.proba.astype(np.float64), self.rules.by_row)

    def intervals(self, rows: Table) -> Intervals | None:
        """For a numeric target, from its scored `rows`."""
        if self.spread is None or rows.n_rows < MIN_ROWS:
            return None
        predicted = rows.y + self.proba[:, 0].astype(np.float64)
        return fit_intervals(rows.y, predicted, self.spread, rows.weights, self.members)

    def recall(self, cv: Resampling) -> Floats:
        """By class code, with NaN for a class that was never tested."""
        if cv.table.schema.is_regression:
            return np.empty(0)
        y, n_classes = cv.scored_table.y, cv.table.schema.n_classes
        found, tested = (
            np.bincount(y, cv.shares * each, n_classes) for each in (self.labels == y, 1)
        )
        return np.divide(found, tested, out=np.full(n_classes, np.nan), where=tested > 0)


def sums_by_size(pool: Singles) -> dict[int, Singles]:
    """The sums of the first members, at a few sizes: all of them would take as much as the pool."""
    sizes = [size for size in _SIZES_KEPT if size < pool.shape[1]] + [pool.shape[1]]
    return {size: np.einsum("rmk->rk", pool[:, :size]) for size in sizes}
