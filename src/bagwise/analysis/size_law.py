"""How the expected score of an ensemble depends on its number of members, m.

Fumera, Roli and Serrau (2008) derive E(m) = E∞ + (E1 − E∞)/m. That is exact for the Brier score.
The error rate falls more slowly at first, and follows E(m) = E∞ + b/(m + 1) better. Both are

    E(m) = limit + slope / (m + shift)

with a shift of 0 for Fumera's law and 1 for the shifted one. Fumera's is also exact for the mean
squared error of a numeric target.
"""

from typing import Any, NamedTuple

import numpy as np

FUMERA = 0.0
SHIFTED = 1.0


class Law(NamedTuple):
    """One curve, or many if `limit` and `slope` are arrays. Call it with a size or with sizes."""

    limit: Any
    slope: Any
    shift: float

    def __call__(self, members: Any) -> Any:
        return self.limit + self.slope / (members + self.shift)

    def members_within(self, tolerance: Any) -> Any:
        """The size, not rounded and at least 1, from which a loss is this near to its limit."""
        return np.maximum(1.0, self.slope / tolerance - self.shift)


class RootLaw(Law):
    """The RMSE, whose square follows the law: E(m)² = limit² + slope / (m + shift)."""

    @classmethod
    def of_squares(cls, law: Law) -> "RootLaw":
        return cls(np.sqrt(np.maximum(law.limit, 0)), law.slope, law.shift)

    def __call__(self, members: Any) -> Any:
        return np.sqrt(np.maximum(self.limit**2 + self.slope / (members + self.shift), 0))

    def members_within(self, tolerance: Any) -> Any:
        return super().members_within(tolerance * (2 * self.limit + tolerance))


def law_through(
    small: float, score_small: Any, large: float, score_large: Any, *, shift: float = SHIFTED
) -> Law:
    """The law that passes through the scores at two sizes."""
    slope = (score_small - score_large) / (1 / (small + shift) - 1 / (large + shift))
    return Law(score_large - slope / (large + shift), slope, shift)
