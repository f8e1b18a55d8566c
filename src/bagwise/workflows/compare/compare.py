"""Which of several methods differ, by their scores on several data sets."""

import math
from dataclasses import dataclass, field
from itertools import combinations
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from bagwise.analysis.paired_tests import fewest_datasets, holm, paired_t_test, wilcoxon
from bagwise.arrays import Bools, Floats
from bagwise.errors import InputError, check_choice, counted, quoted
from bagwise.files import PathLike
from bagwise.records import Result
from bagwise.workflows.compare.bayesian import signed_rank_posterior
from bagwise.workflows.compare.rank_tests import (
    MOST_GROUPS,
    Friedman,
    consecutive_groups,
    critical_difference,
    friedman,
    largest_groups,
    mean_ranks,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

POST_HOC_TESTS = ("nemenyi", "holm")
MAX_METHODS = 200  # 19,900 pairs.
MAX_BAYESIAN_DIFFERENCES = 100_000  # Pairs times data sets.
_DISAGREEMENTS_NAMED = 6


class Pair(NamedTuple):
    """Wilcoxon's test of two methods. Wins, ties and losses are those of `a`."""

    a: str
    b: str
    wilcoxon_t: float
    wilcoxon_p: float
    holm_p: float
    wins: int
    ties: int
    losses: int


class Difference(NamedTuple):
    """The mean by which `a` is better than `b`. An interval that cannot be given is infinite."""

    a: str
    b: str
    gain: float
    gain_interval: tuple[float, float]


class Posterior(NamedTuple):
    """The probabilities that `a` is better than `b` by more than the rope, within it, or worse."""

    a: str
    b: str
    better: float
    equivalent: float
    worse: float


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """The result of `compare`. Print it for the verdict and the tables.

    Attributes
    ----------
    mean_ranks, mean_scores : dict
        By method, best rank first.
    friedman : named tuple
        `chi2`, Iman and Davenport's `f`, and the `p` of the second.
    critical_difference : float
        Nemenyi's, at the level `alpha`.
    groups : list of lists
        Two or more methods that do not differ by the test `post_hoc`. Groups may overlap.
    pairs : list of named tuples
        `a`, `b`, `wilcoxon_t`, `wilcoxon_p`, `holm_p`, and the `wins`, `ties` and `losses` of `a`,
        which ranks better.
    against_control : list of named tuples
        The same with the control as `a`, and Holm's correction over these pairs alone.
    differences : list of named tuples
        `a`, `b`, the mean `gain` of `a` and its `gain_interval`, which is infinite if the gain is
        the same on every data set. With a control, only its pairs.
    bayesian : list of named tuples
        With a rope: `a`, `b`, and the probabilities that `a` is `better`, `equivalent` or `worse`.
    notes : list of str
        The pairs on which Nemenyi's test and Holm's correction disagree.
    scores : DataFrame
        Data sets by methods, as they were compared.
    """

    datasets: int
    higher_is_better: bool
    alpha: float
    post_hoc: str
    control: str | None
    rope: float | None
    mean_ranks: dict[str, float]
    mean_scores: dict[str, float]
    friedman: Friedman
    critical_difference: float
    groups: list[list[str]]
    pairs: list[Pair]
    against_control: list[Pair]
    differences: list[Difference]
    bayesian: list[Posterior]
    notes: list[str]
    warnings: list[str]
    scores: pd.DataFrame = field(compare=False, repr=False)
    _alike: Bools = field(compare=False, repr=False)

    def differ(self, a: str, b: str) -> bool:
        """Whether the post-hoc test tells two methods apart."""
        for name in (a, b):
            check_choice("method", name, self.mean_ranks)
        names = list(self.mean_ranks)
        return not self._alike[names.index(a), names.index(b)]

    def to_frame(self) -> pd.DataFrame:
        """One row a method, best first, with its mean rank and mean score."""
        frame = pd.DataFrame({"mean_rank": self.mean_ranks, "mean_score": self.mean_scores})
        return frame.rename_axis("method").reset_index()

    def plot(
        self, path: PathLike | None = None, *, kind: str = "diagram", ax: "Axes | None" = None
    ) -> "Figure":
        """Draw Demšar's "diagram" or the mean ranks as "bars", and save to `path` if given.

        With `ax`, it draws on those matplotlib axes and returns their figure.
        """
        check_choice("kind of plot", kind, ("diagram", "bars"))
        return self._plot("critical-difference" if kind == "diagram" else "ranks", path, ax)

    def to_latex(self, folder: PathLike) -> list[Path]:
        """Write each table as a .tex file and the diagram as a PDF, and return their paths."""
        return self._write_latex(folder, "tab:compare-")


def compare_scores(
    scores: pd.DataFrame,
    *,
    higher_is_better: bool,
    alpha: float = 0.05,
    post_hoc: str = "nemenyi",
    control: str | None = None,
    rope: float | None = None,
) -> Comparison:
    """Compare the columns of a frame of finite numbers, which has one row a data set."""
    scores = scores.astype(np.float64).rename(columns=str)
    _check(scores, higher_is_better, alpha, post_hoc, control, rope)
    n_sets, n_methods = scores.shape
    sign = -1 if higher_is_better else 1
    by_name = dict(zip(scores, mean_ranks(sign * scores.to_numpy()).tolist(), strict=True))
    # Names settle equal ranks, so that the order of the columns changes nothing.
    names = sorted(scores.columns, key=lambda name: (by_name[name], name))
    ranks = np.array([by_name[name] for name in names])
    losses = {name: sign * scores[name].to_numpy() for name in names}
    overall = friedman(ranks, n_sets)
    distance = critical_difference(n_methods, n_sets, alpha)
    pairs = pairwise_wilcoxon(losses, list(combinations(names, 2)))

    # Nemenyi's test applies only once Friedman's has found a difference. Holm's needs no such step.
    apart = {"nemenyi": (np.abs(ranks[:, None] - ranks) >= distance) & (overall.p < alpha)}
    apart["holm"] = np.zeros((n_methods, n_methods), dtype=bool)
    apart["holm"][np.triu_indices(n_methods, 1)] = [pair.holm_p < alpha for pair in pairs]
    alike = ~(apart[post_hoc] | apart[post_hoc].T)
    warnings = _power_warnings(n_methods, n_sets, distance, alpha, post_hoc)
    if (groups := largest_groups(alike)) is None:
        groups = consecutive_groups(alike)
        warnings.append(
            f"The methods form over {MOST_GROUPS} groups, so only those of neighbours in rank are "
            "shown. Two methods may share none and still not differ: see their pair."
        )
    if rope is not None and rope > np.ptp(scores.to_numpy()):
        warnings.append(
            f"The rope, {rope:g}, is wider than the whole range of the scores. It is in their "
            "units, and 50% is read as 0.5."
        )

    chosen = [(pair.a, pair.b) for pair in pairs]
    if control is not None:
        chosen = [(control, name) for name in names if name != control]
    return Comparison(
        datasets=n_sets,
        higher_is_better=bool(higher_is_better),
        alpha=float(alpha),
        post_hoc=post_hoc,
        control=control,
        rope=None if rope is None else float(rope),
        mean_ranks={name: by_name[name] for name in names},
        mean_scores={name: math.fsum(scores[name] / n_sets) for name in names},
        friedman=overall,
        critical_difference=distance,
        groups=[[names[each] for each in group] for group in groups],
        pairs=pairs,
        against_control=[] if control is None else pairwise_wilcoxon(losses, chosen),
        differences=[_difference(losses, a, b, alpha) for a, b in chosen],
        bayesian=[] if rope is None else _posteriors(losses, chosen, rope),
        notes=_disagreements(pairs, apart["nemenyi"][np.triu_indices(n_methods, 1)], alpha),
        warnings=warnings,
        scores=scores,
        _alike=alike,
    )


def pairwise_wilcoxon(losses: dict[str, Floats], pairs: list[tuple[str, str]]) -> list[Pair]:
    """Test these pairs, with Holm's correction over them."""
    tests = [
        wilcoxon(losses[b] - losses[a], scale=np.maximum(abs(losses[a]), abs(losses[b])))
        for a, b in pairs
    ]
    adjusted = holm([test.p for test in tests]).tolist()
    return [
        Pair(a, b, test.t, test.p, holm_p, test.wins, test.ties, test.losses)
        for (a, b), test, holm_p in zip(pairs, tests, adjusted, strict=True)
    ]


def _difference(losses: dict[str, Floats], a: str, b: str, alpha: float) -> Difference:
    # A power of two scales exactly, and sorting makes the sum the same in any order of the rows.
    unit = 2.0 ** (math.frexp(max(abs(losses[a]).max(), abs(losses[b]).max()))[1] - 1)
    test = paired_t_test(np.sort(losses[b] / unit - losses[a] / unit), confidence=1 - alpha)
    return Difference(a, b, test.mean * unit, (test.low * unit, test.high * unit))


def _posteriors(
    losses: dict[str, Floats], pairs: list[tuple[str, str]], rope: float
) -> list[Posterior]:
    gains = np.array([losses[b] - losses[a] for a, b in pairs])
    found = signed_rank_posterior(gains, rope, float(np.median(np.abs([*losses.values()]))) or 1)
    return [Posterior(*pair, *each) for pair, each in zip(pairs, found.tolist(), strict=True)]


def _disagreements(pairs: list[Pair], by_nemenyi: Bools, alpha: float) -> list[str]:
    notes = []
    for nemenyi, lead in [
        (False, "Wilcoxon's test with Holm's correction separates {} that Nemenyi's does not"),
        (True, "Nemenyi's test separates {} that Wilcoxon's with Holm's correction does not"),
    ]:
        found = [
            f"{pair.a} and {pair.b} (Holm p = {pair.holm_p:.2g})"
            for pair, apart in sorted(
                zip(pairs, by_nemenyi, strict=True), key=lambda e: e[0].holm_p
            )
            if apart == nemenyi != (pair.holm_p < alpha)
        ]
        if found:
            named = "; ".join(found[:_DISAGREEMENTS_NAMED])
            among = ", among them" if len(found) > _DISAGREEMENTS_NAMED else ":"
            notes.append(f"{lead.format(counted(len(found), 'pair'))}{among} {named}.")
    return notes


def _check(
    scores: pd.DataFrame, higher: object, alpha: Any, post_hoc: str, control: Any, rope: Any
) -> None:
    if not isinstance(higher, bool | np.bool_):
        raise InputError(f"higher_is_better must be True or False, not {higher!r}.")
    if not isinstance(alpha, Real) or not 0.0001 <= float(alpha) <= 0.5:
        raise InputError(f"alpha must be between 0.0001 and 0.5, such as 0.05, not {alpha!r}.")
    check_choice("post-hoc test", post_hoc, POST_HOC_TESTS)
    n_sets, n_methods = scores.shape
    if n_sets < 2 or n_methods < 2:
        found = f" ({quoted(scores.columns)})" if n_methods == 1 else ""
        raise InputError(
            "A comparison needs at least two methods and two data sets; found "
            f"{counted(n_methods, 'method')}{found} on {counted(n_sets, 'data set')}."
        )
    if n_methods > MAX_METHODS:
        raise InputError(
            f"There are {n_methods:,} methods, past the limit of {MAX_METHODS}. "
            "Methods go in columns, and data sets in rows."
        )
    if control is not None:
        check_choice("method", control, scores.columns)
    if rope is None:
        return
    if isinstance(rope, bool) or not isinstance(rope, Real) or not 0 <= float(rope) < math.inf:
        raise InputError(f"rope must be a number of at least 0, such as 0.01, not {rope!r}.")
    n_pairs = math.comb(n_methods, 2) if control is None else n_methods - 1
    if n_pairs * n_sets > MAX_BAYESIAN_DIFFERENCES:
        raise InputError(
            f"The Bayesian test of {counted(n_pairs, 'pair')} on {n_sets:,} data sets is past its "
            f"limit of {MAX_BAYESIAN_DIFFERENCES:,} differences. Name a --control, or ignore some "
            "methods."
        )


def _power_warnings(
    n_methods: int, n_sets: int, distance: float, alpha: float, post_hoc: str
) -> list[str]:
    messages = []
    size = f"With {n_methods} methods on only {n_sets} data sets"
    if post_hoc == "nemenyi" and distance >= n_methods / 2:
        messages.append(
            f"{size}, Nemenyi's test has almost no power: the critical difference is "
            f"{distance:.1f} ranks, on a scale from 1 to {n_methods}. Finding no difference says "
            "little. Add data sets, or compare fewer methods."
        )
    if n_sets < (needed := fewest_datasets(math.comb(n_methods, 2), alpha)):
        messages.append(
            f"{size}, no pair can be significant by Wilcoxon's test with Holm's correction over "
            f"all pairs, even if one method always wins. That takes at least {needed} data sets."
        )
    return messages
