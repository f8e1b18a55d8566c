"""A measured curve of error against size, and its deviation from the law."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from bagwise.analysis.size_law import FUMERA, Law
from bagwise.arrays import Floats
from bagwise.papers.exponent import Exponent, exponent_of, fit_with_limit

LARGE = "CoverType"
_DEPARTURE = 0.18  # Of the reduction. The paper calls 108% "quite close" to the law's 90%.


class Series(NamedTuple):
    """A kind of ensemble. The base is "tree", "raw-tree" (no Laplace correction) or "network"."""

    base: str
    scheme: str = "bagging"
    rule: str = "average"


TREES, NETWORKS = Series("tree"), Series("network")


@dataclass(frozen=True, eq=False)
class Curve:
    """`by_training_set` is (training sets, sizes): E(1), E(2), ..., averaged over the ensembles."""

    by_training_set: Floats
    singles: Floats  # The single model's error on each training set.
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
    def single(self) -> float:
        return float(self.singles.mean())

    @property
    def sizes(self) -> Floats:
        return np.arange(1.0, len(self.errors) + 1)

    @property
    def limit(self) -> float:
        return float(self.errors[-1])

    @property
    def reduction(self) -> float:
        return float(self.errors[0]) - self.limit

    @cached_property
    def law(self) -> Floats:
        """The paper takes the last error for E∞, so its law ends a little above the curve."""
        return Law(self.limit, self.reduction, FUMERA)(self.sizes)

    @property
    def best_size(self) -> int:
        return int(self.errors.argmin()) + 1

    @property
    def relative_deviation(self) -> float:
        return self.deviation(5) / self.reduction if self.reduction > 0 else np.inf

    def share(self, members: int) -> float:
        """The share of the reduction that so many members give. The law says 1 − 1/members."""
        gained = float(self.errors[0] - self.errors[members - 1])
        return gained / self.reduction if self.reduction > 0 else np.nan

    def deviation(self, beyond: int) -> float:
        """The largest distance from the law at any size above `beyond`."""
        return float(np.abs(self.errors - self.law)[beyond:].max())

    def departures(self, standard_errors: float) -> int:
        """At how many sizes the curve is further from the law than the paper and noise allow."""
        each = self.by_training_set
        residuals = each - each[:, -1:] - (each[:, :1] - each[:, -1:]) / self.sizes
        noise = standard_errors * residuals.std(axis=0) / np.sqrt(max(len(each) - 1, 1))
        allowed = np.maximum(_DEPARTURE * abs(self.reduction), noise)
        return int((np.abs(self.errors - self.law) > allowed)[1:-1].sum())

    def moved_to(self, errors: Floats) -> Self:
        """Another mean, with the same variation between the training sets."""
        return replace(self, by_training_set=self.by_training_set - self.errors + errors)

    def with_noise(self, multipliers: Floats) -> Self:
        """Move the means by as much as they vary between runs, given standard normal numbers."""
        n = len(self.singles)
        weights = (multipliers[:n] - multipliers[:n].mean()) / np.sqrt(max(n * (n - 1), 1))
        each, singles = self.by_training_set, self.singles
        return type(self)(each + weights @ each, singles + weights @ singles)


Curves = dict[Series, dict[str, Curve]]  # By the paper's name for the data set.


def small_sets(curves: Curves, series: Series) -> dict[str, Curve]:
    return {name: each for name, each in curves.get(series, {}).items() if name != LARGE}
