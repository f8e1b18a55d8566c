"""The measurements that Liang et al.'s claims speak of, and changes that make the claims true."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from bagwise.analysis.paired_tests import SignedRanks, wilcoxon
from bagwise.arrays import Floats
from bagwise.learners.registry import TWELVE
from bagwise.workflows.compare.rank_tests import critical_difference, mean_ranks

STABLE = ("naive-bayes", "knn")
LITERAL = "the variance of the error rate"
_RANKED = {
    "bias": "corrected_bias",
    "error": "error",
    "variance": "corrected_variance",
    LITERAL: "error_variance",
    "bagged": "bagged",
}

Values = dict[str, float]  # By learner.


@dataclass(frozen=True, eq=False)
class Evidence:
    """`by_set` holds (data sets, the twelve) arrays: "gain", in points, and several ranks.

    The ranks of the "bagged" run from 1 to 12, and those of the single models from 0 to 1.
    """

    by_set: dict[str, Floats]
    critical_difference: float

    @classmethod
    def of(cls, by_dataset: pd.DataFrame) -> Self:
        frame = by_dataset.pivot(index="dataset", columns="learner")
        by_set = {"gain": 100 * frame["gain"][list(TWELVE)].to_numpy()}
        for by, column in _RANKED.items():
            rows = frame[column][list(TWELVE)].to_numpy()
            ranks = np.array([mean_ranks(row[None]) + 0 * row for row in rows])  # NaN stays NaN.
            by_set[by] = ranks if by == "bagged" else (ranks - 1) / (len(TWELVE) - 1)
        return cls(by_set, critical_difference(len(TWELVE), len(frame), 0.05))

    @cached_property
    def means(self) -> dict[str, Values]:
        means = {by: np.nanmean(each, axis=0).tolist() for by, each in self.by_set.items()}
        return {by: dict(zip(TWELVE, each, strict=True)) for by, each in means.items()}

    @cached_property
    def tests(self) -> dict[str, SignedRanks]:
        return dict(zip(TWELVE, map(wilcoxon, self.by_set["gain"].T / 100), strict=True))

    def order(self, by: str) -> list[str]:
        return sorted(TWELVE, key=self.means[by].__getitem__)

    def resampled(self, rng: np.random.Generator) -> Self:
        """Another choice of data sets, which is what differs most between two such studies."""
        rows = rng.integers(len(self.by_set["gain"]), size=len(self.by_set["gain"]))
        return replace(self, by_set={by: each[rows] for by, each in self.by_set.items()})

    def with_means(self, by: str, means: Mapping[str, float]) -> Self:
        """Move some learners' values. Each keeps its variation over the data sets."""
        shifts = [means.get(name, mean) - mean for name, mean in self.means[by].items()]
        return replace(self, by_set=self.by_set | {by: self.by_set[by] + shifts})

    def with_places(self, by: str, names: Sequence[str], last: bool = False) -> Self:
        """Give these learners the first or the last of the measured means."""
        order = self.order(by)[:: -1 if last else 1]
        changed = [*names, *(name for name in order if name not in names)]
        means = {new: self.means[by][old] for new, old in zip(changed, order, strict=True)}
        return self.with_means(by, means)

    def with_their_gains(self) -> Self:
        """None for naive Bayes and kNN, 5.8 for RandomTree, and for the rest at most p = 0.001."""
        means, n = {}, len(self.by_set["gain"])
        # Wilcoxon's statistic counts the pairs of data sets whose mean gain is positive.
        negative = 0.5 + special.ndtri(0.0005) * np.sqrt((2 * n + 1) / (6 * n * (n + 1)))
        for name, gains in zip(TWELVE, self.by_set["gain"].T, strict=True):
            pairs = np.add.outer(gains, gains)[np.triu_indices(n)] / 2
            to_significance = max(0, -np.quantile(pairs, max(negative, 0)))
            means[name] = gains.mean() + (-np.median(pairs) if name in STABLE else to_significance)
        return self.with_means("gain", means | {"random-tree": 5.8})
