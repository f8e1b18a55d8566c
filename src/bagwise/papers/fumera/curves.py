"""A measured curve of error against size, and its deviation from the law."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bagwise.analysis.size_law import FUMERA, Law
from bagwise.arrays import Floats
from bagwise.papers.exponent import Exponent, exponent_of, fit_with_limit

FOLLOWING = 0.2  # The share of the reduction by which a curve may deviate and still follow the law.
EXPONENTS = 2**-0.5, 2**0.5  # Nearer to 1 than to 1/2 or to 2, by ratio.


class Series(NamedTuple):
    """A kind of ensemble. The base is "tree" or "network"."""

    base: str
    scheme: str = "bagging"
    rule: str = "average"


TREES, NETWORKS = Series("tree"), Series("network")


@dataclass(frozen=True, eq=False)
class Curve:
    """`by_training_set` is (training sets, sizes): E(1), E(2), ..., averaged over the ensembles."""

    by_training_set: Floats
    single: float
    ensembles: int = 1
    hidden_units: list[int] = field(default_factory=list)  # As chosen on each training set.

    @cached_property
    def errors(self) -> Floats:
        return self.by_training_set.mean(axis=0)

    @cached_property
    def exponent(self) -> Exponent:
        return exponent_of(self.by_training_set, fit_with_limit)

    @property
    def exponent_from_two(self) -> float:
        """Leaves out m = 1, since two members with 0/1 probabilities tie when they disagree."""
        return fit_with_limit(self.errors, first=2)

    @property
    def sizes(self) -> Floats:
        return np.arange(1.0, len(self.errors) + 1)

    @property
    def limit(self) -> float:
        return float(self.errors[-1])

    @property
    def reduction(self) -> float:
        return float(self.errors[0]) - self.limit

    @property
    def law(self) -> Floats:
        """The paper takes the last error for E∞, so its law ends a little above the curve."""
        return Law(self.limit, self.reduction, FUMERA)(self.sizes)

    @property
    def best_size(self) -> int:
        return int(self.errors.argmin()) + 1

    @property
    def share_at_ten(self) -> float:
        """The share of the reduction that ten members give; the law says 0.9."""
        gained = float(self.errors[0] - self.errors[9])
        return gained / self.reduction if self.reduction > 0 else np.nan

    @property
    def relative_deviation(self) -> float:
        return self.deviation(5) / self.reduction if self.reduction > 0 else np.inf

    @property
    def is_near_law(self) -> bool:
        """Any curve that has mostly fallen by m = 6 is near, so this alone does not test 1/m."""
        return self.relative_deviation <= FOLLOWING

    @property
    def follows_law(self) -> bool:
        value, low, high = self.exponent
        return self.is_near_law and EXPONENTS[0] <= value <= EXPONENTS[1] and low > 0.5 and high < 2

    def deviation(self, beyond: int) -> float:
        """The largest distance from the law at any size above `beyond`."""
        return float(np.abs(self.errors - self.law)[beyond:].max())


Curves = dict[Series, dict[str, Curve]]  # By the paper's name for the data set.


def small_sets(curves: Curves, series: Series) -> dict[str, Curve]:
    return {name: each for name, each in curves.get(series, {}).items() if name != "CoverType"}
