"""Which of several methods differ, by their scores on several data sets."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bagwise.comparison.rank_tests import (
    Friedman,
    critical_difference,
    friedman,
    mean_ranks,
    pairwise_wilcoxon,
    rank_groups,
)
from bagwise.errors import InputError, check_choice, counted

MAX_METHODS = 200  # 19,900 pairs.


class Pair(NamedTuple):
    """Two methods, of which `a` ranks better. Wins, ties and losses are those of `a`."""

    a: str
    b: str
    wilcoxon_t: float
    wilcoxon_p: float
    holm_p: float
    wins: int
    ties: int
    losses: int


@dataclass(frozen=True, repr=False)
class Comparison:
    """Methods come best first. `groups` feed both the text and the diagram."""

    datasets: int
    higher_is_better: bool
    alpha: float
    mean_ranks: dict[str, float]
    mean_scores: dict[str, float]
    friedman: Friedman
    critical_difference: float
    groups: list[list[str]]
    pairs: list[Pair]
    warnings: list[str]

    def differ(self, a: str, b: str) -> bool:
        """Whether Nemenyi's test tells two methods apart."""
        for name in (a, b):
            check_choice("method", name, self.mean_ranks)
        return a != b and not any(a in group and b in group for group in self.groups)

    def to_frame(self) -> pd.DataFrame:
        """One row a method, best first, with its mean rank and mean score."""
        frame = pd.DataFrame({"mean_rank": self.mean_ranks, "mean_score": self.mean_scores})
        return frame.rename_axis("method").reset_index()

    def to_dict(self) -> dict[str, Any]:
        """The result as plain values, as `--json` prints it."""
        pairs = [pair._asdict() for pair in self.pairs]
        return vars(self) | {"friedman": self.friedman._asdict(), "pairs": pairs}


def compare_scores(
    scores: pd.DataFrame, *, higher_is_better: bool, alpha: float = 0.05
) -> Comparison:
    """Compare the columns of a frame of finite numbers, which has one row a data set."""
    _check(scores, higher_is_better, alpha)
    n_sets, n_methods = scores.shape
    names = [str(name) for name in scores.columns]
    values = scores.to_numpy(np.float64)
    losses = -values if higher_is_better else values
    ranks = mean_ranks(losses)
    # Names settle equal ranks, so that the order of the columns changes nothing.
    order = sorted(range(n_methods), key=lambda column: (ranks[column], names[column]))
    names, ranks = [names[column] for column in order], ranks[order]
    overall = friedman(ranks, n_sets)
    difference = critical_difference(n_methods, n_sets, alpha)
    # Nemenyi's test applies only once Friedman's has found a difference.
    groups = rank_groups(ranks, difference if overall.p < alpha else np.inf)
    pairs = [
        Pair(names[a], names[b], test.t, test.p, holm_p, test.wins, test.ties, test.losses)
        for a, b, test, holm_p in pairwise_wilcoxon(losses[:, order])
    ]
    return Comparison(
        datasets=n_sets,
        higher_is_better=bool(higher_is_better),
        alpha=float(alpha),
        mean_ranks=dict(zip(names, ranks.tolist(), strict=True)),
        mean_scores=dict(zip(names, map(math.fsum, values.T[order] / n_sets), strict=True)),
        friedman=overall,
        critical_difference=difference,
        groups=[names[group.start : group.stop] for group in groups],
        pairs=pairs,
        warnings=_warnings(n_methods, n_sets, difference, alpha),
    )


def _check(scores: pd.DataFrame, higher_is_better: object, alpha: Any) -> None:
    if not isinstance(higher_is_better, bool | np.bool_):
        raise InputError(f"higher_is_better must be True or False, not {higher_is_better!r}.")
    if not isinstance(alpha, Real) or not 0.0001 <= float(alpha) <= 0.5:
        raise InputError(f"alpha must be between 0.0001 and 0.5, such as 0.05, not {alpha!r}.")
    n_sets, n_methods = scores.shape
    if n_sets < 2 or n_methods < 2:
        raise InputError(
            "A comparison needs at least two methods and two data sets; found "
            f"{counted(n_methods, 'method')} on {counted(n_sets, 'data set')}."
        )
    if n_methods > MAX_METHODS:
        raise InputError(
            f"There are {n_methods:,} methods, past the limit of {MAX_METHODS}. "
            "Methods go in columns, and data sets in rows."
        )


def _warnings(n_methods: int, n_sets: int, difference: float, alpha: float) -> list[str]:
    messages = []
    size = f"With {n_methods} methods on only {n_sets} data sets"
    if difference >= n_methods / 2:
        messages.append(
            f"{size}, Nemenyi's test has almost no power: the critical difference is "
            f"{difference:.1f} ranks, on a scale from 1 to {n_methods}. Finding no difference says "
            "little. Add data sets, or compare fewer methods."
        )
    # A method that wins on every one of N data sets has p = 2 / 2^N.
    needed = math.floor(math.log2(2 * math.comb(n_methods, 2) / alpha)) + 1
    if n_sets < needed:
        messages.append(
            f"{size}, no pair can be significant by Wilcoxon's test with Holm's correction, even "
            f"if one method always wins. That takes at least {needed} data sets."
        )
    return messages
