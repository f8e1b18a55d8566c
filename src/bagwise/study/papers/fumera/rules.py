"""Fumera et al.'s claims, and the rules that mark them. The rules were fixed before the first run.

A rule is a function that returns the measurement in words and the mark. One that lacks its data
raises KeyError, and its claim is listed as not tested.
"""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from scipy.stats import spearmanr

from bagwise.analysis.paired_tests import wilcoxon
from bagwise.ensemble.schemes import SCHEMES
from bagwise.study.papers.claims import Claim, Mark, mark, untested
from bagwise.study.papers.fumera.curves import NETWORKS, TREES, Curve, Curves, Series

Finding = tuple[str, Mark]

_NEARLY_ALL, _MOST, _HALF = 0.75, 0.7, 0.5  # Shares of the sets. 0.7 is the paper's 14 of 20.
_EXCEPTIONS = ("Haberman", "Iris")
_SMALLEST = ("Haberman", "Breast cancer", "Iris")
_EVERY_SET = "On every set; partly on three quarters."
_MOST_SETS = "On 70% of the sets; partly on half."


def fumera_claims(curves: Curves) -> list[Claim]:
    claims = []
    for statement, rule, find in _CLAIMS:
        try:
            measured, outcome = find(curves)
            claims.append(Claim(statement, measured, rule, outcome))
        except KeyError:
            claims.append(untested(statement, rule, "The run lacks the data sets that it names."))
    return claims


def _count(passed: Mapping[str, bool], full: float, partly: float) -> Finding:
    hits, misses = sum(passed.values()), [name for name, each in passed.items() if not each]
    words = f"{hits} of {len(passed)} sets" + (f" (not {', '.join(misses)})" if misses else "")
    return f"{words}.", mark(hits / len(passed) >= full, hits / len(passed) >= partly)


def _on_both(
    test: Callable[[Curve], bool], full: float, partly: float, curves: Curves, rule: str = "average"
) -> Finding:
    """Trees and networks get the worse of their two marks."""
    (trees, first), (networks, second) = (
        _count({name: test(each) for name, each in curves.small[series].items()}, full, partly)
        for series in (Series("tree", rule=rule), Series("network", rule=rule))
    )
    outcome = mark(first == second == "reproduced", "not reproduced" not in (first, second))
    return f"Trees: {trees} Networks: {networks}", outcome


def _near_law(beyond: int, full: float, partly: float, curves: Curves) -> Finding:
    deviations = {name: each.deviation(beyond) for name, each in curves.small[TREES].items()}
    words, outcome = _count({name: d < 0.01 for name, d in deviations.items()}, full, partly)
    return f"{words} The largest deviation is {max(deviations.values()):.4f}.", outcome


def _ten_members(series: Series, curves: Curves) -> Finding:
    small = curves.small[series]
    shares = {name: each.share_at_ten for name, each in small.items() if name not in _EXCEPTIONS}
    if not shares:
        raise KeyError(series)
    passed = {name: 0.75 <= round(share, 2) <= 1.08 for name, share in shares.items()}
    words, outcome = _count(passed, 1, _NEARLY_ALL)
    defined = [share for share in shares.values() if not np.isnan(share)]
    if not defined:
        return "No set has a reduction.", outcome
    low, middle, high = np.percentile(defined, [0, 50, 100])
    return f"{low:.0%} to {high:.0%}, median {middle:.0%}. In range on {words}", outcome


def _break_law(series: Series, names: tuple[str, ...], curves: Curves) -> Finding:
    chosen = [curves.small[series][name] for name in names]
    broken = [not each.follows_law or each.best_size <= 10 for each in chosen]
    words = [
        f"{name} {_straying(each)}, and its error is lowest at m = {each.best_size}."
        for name, each in zip(names, chosen, strict=True)
    ]
    return " ".join(words), mark(all(broken), any(broken))


def _straying(curve: Curve) -> str:
    if curve.reduction <= 0:
        return "has no reduction"
    return f"strays by {curve.relative_deviation:.0%} of its reduction"


def _smallest_reductions(curves: Curves) -> Finding:
    reductions = {name: each.reduction for name, each in curves.small[TREES].items()}
    named = ", ".join(f"{name} {reductions[name]:.3f}" for name in _SMALLEST)
    smallest = sorted(reductions, key=reductions.__getitem__)[:3]
    shared = len(set(smallest) & set(_SMALLEST))
    return f"{named}. The smallest are on {', '.join(smallest)}.", mark(shared == 3, shared == 2)


def _networks_fit_better(curves: Curves) -> Finding:
    trees, networks = (
        np.median(
            [(c.deviation(5), c.relative_deviation) for c in curves.small[s].values()], axis=0
        )
        for s in (TREES, NETWORKS)
    )
    words = (
        f"Median deviation: networks {networks[0]:.4f}, trees {trees[0]:.4f}. "
        f"As a share of the reduction: networks {networks[1]:.0%}, trees {trees[1]:.0%}."
    )
    return words, mark((networks < trees).all(), (networks < trees).any())


def _worse_when_small(curves: Curves) -> Finding:
    pairs = [(each.reduction, each.relative_deviation) for each in curves.small[TREES].values()]
    if len(pairs) < 3:
        raise KeyError(TREES)
    rho, p = spearmanr(*zip(*pairs, strict=True))
    return f"Spearman's ρ = {rho:.2f}, p = {p:.2g}.", mark(rho < 0 and p < 0.05, rho < 0)


def _large_follows(curves: Curves) -> Finding:
    trees, networks = curves.large[TREES], curves.large[NETWORKS]
    follow = [trees.follows_law, networks.follows_law]
    words = f"The trees' curve {_straying(trees)}; the networks' {_straying(networks)}."
    return words, mark(all(follow), any(follow))


def _large_gain(series: Series, curves: Curves) -> Finding:
    curve = curves.large[series]
    gain = curve.single - curve.limit
    outcome = mark(gain > 0.005, gain > 0) if series == TREES else mark(gain <= 0, gain <= 0.005)
    return f"Single {curve.single:.4f}, 50 members {curve.limit:.4f}.", outcome


def _large_reductions(curves: Curves) -> Finding:
    trees, networks = curves.large[TREES].reduction, curves.large[NETWORKS].reduction
    return f"E(1) − E(50): networks {networks:.4f}, trees {trees:.4f}.", mark(networks < trees)


def _scheme_follows(scheme: str, curves: Curves) -> Finding:
    small = curves.small[Series("tree", scheme)]
    return _count({name: each.follows_law for name, each in small.items()}, _MOST, _HALF)


def _differ_in_limit(curves: Curves) -> Finding:
    traits = [
        [(c.share_at_ten, c.limit, c.errors[0]) for c in curves.small[Series("tree", s)].values()]
        for s in SCHEMES
    ]
    share, limit, start = np.median(np.nan_to_num(np.ptp(traits, axis=0), nan=np.inf), axis=0)
    words = (
        f"Median range over the four schemes: {100 * share:.0f} points in the share that ten "
        f"members give, {limit:.4f} in E(50), and {start:.4f} in E(1)."
    )
    return words, mark(share <= 0.1 and limit > 0.005, share <= 0.2 and limit > 0.005)


def _weights_do_not_help(curves: Curves) -> Finding:
    weighted = curves.small[Series("tree", rule="weighted")]
    gains = [
        (c.errors - weighted[name].errors)[1:].mean() for name, c in curves.small[TREES].items()
    ]
    test, gain = wilcoxon(gains), float(np.mean(gains))
    words = (
        f"Weights change the error by {-gain:+.4f} on average. They win on {test.wins} sets and "
        f"lose on {test.losses}; Wilcoxon's p = {test.p:.2g}."
    )
    return words, mark(test.p >= 0.05 or test.r_plus < test.r_minus, gain < 0.001)


_CLAIMS: list[tuple[str, str, Callable[[Curves], Finding]]] = [
    (
        "With trees, the deviation from the law is below 0.01 for m > 5 on 14 of 20 sets.",
        _MOST_SETS,
        partial(_near_law, 5, _MOST, _HALF),
    ),
    (
        "With trees, the deviation is below 0.01 for m > 10 on all sets.",
        _EVERY_SET,
        partial(_near_law, 10, 1, _NEARLY_ALL),
    ),
    (
        "Ten trees give 75% to 108% of the reduction, where the law says 90%.",
        "On every set but Haberman and Iris; partly on three quarters.",
        partial(_ten_members, TREES),
    ),
    (
        "Ten networks give a similar share.",
        "75% to 108% on every set but Haberman and Iris; partly on three quarters.",
        partial(_ten_members, NETWORKS),
    ),
    (
        "With trees, Haberman and Iris break the law, with their lowest errors at m = 6 and 7.",
        "Both fail to follow the law or have their lowest error by m = 10; partly if one does.",
        partial(_break_law, TREES, _EXCEPTIONS),
    ),
    (
        "With networks, Haberman breaks it to a lesser extent.",
        "It fails to follow the law, or has its lowest error by m = 10.",
        partial(_break_law, NETWORKS, ("Haberman",)),
    ),
    (
        "With trees, E1 − E∞ is smallest on Haberman (0.015), Breast cancer (0.020) and "
        "Iris (0.025).",
        "These are the three smallest; partly if two of them are.",
        _smallest_reductions,
    ),
    (
        "The error follows the law on most small sets.",
        "On 70% of the sets for both learners; partly on half.",
        partial(_on_both, lambda curve: curve.follows_law, _MOST, _HALF),
    ),
    (
        "The law fits networks better than trees.",
        "The median deviation for m > 5 is smaller, both absolute and relative; partly if one is.",
        _networks_fit_better,
    ),
    (
        "The law fits worse where E1 − E∞ is small.",
        "With trees, the relative deviation falls as the reduction grows, with p < 0.05; "
        "partly with any p.",
        _worse_when_small,
    ),
    (
        "The majority vote follows the law too.",
        "On 70% of the sets for both learners; partly on half.",
        partial(_on_both, lambda curve: curve.follows_law, _MOST, _HALF, rule="vote"),
    ),
    (
        "A bag is no worse than one bootstrap member.",
        "E(50) ≤ E(1) on every set for both learners; partly on three quarters.",
        partial(_on_both, lambda curve: curve.reduction >= 0, 1, _NEARLY_ALL),
    ),
    (
        "Fifty members are close to the limit.",
        "E(25) is within 0.005 of E(50) on every set for both learners; partly on three quarters.",
        partial(
            _on_both, lambda curve: abs(curve.errors[24] - curve.limit) < 0.005, 1, _NEARLY_ALL
        ),
    ),
    (
        "On CoverType, both learners follow the law.",
        "Both do; partly if one does.",
        _large_follows,
    ),
    (
        "On CoverType, bagged trees beat a single tree.",
        "By more than 0.005; partly by less.",
        partial(_large_gain, TREES),
    ),
    (
        "On CoverType, bagged networks do not beat a single network.",
        "They are no better; partly if better by at most 0.005.",
        partial(_large_gain, NETWORKS),
    ),
    (
        "On CoverType, bagging reduces the error of networks less than that of trees.",
        "E(1) − E(50) is smaller for networks.",
        _large_reductions,
    ),
    ("The law holds for random subspaces.", _MOST_SETS, partial(_scheme_follows, "subspace")),
    ("It holds for randomized trees.", _MOST_SETS, partial(_scheme_follows, "randomized-tree")),
    ("It holds for random forests.", _MOST_SETS, partial(_scheme_follows, "forest")),
    (
        "These schemes and bagging differ mainly in their limit.",
        "On the median set, their E(50) span more than 0.005, and the shares that ten members "
        "give span at most 10 points; partly at most 20.",
        _differ_in_limit,
    ),
    (
        "Weighted averaging is no better than simple averaging.",
        "With trees, over m = 2 to 50, weights are not significantly better at 0.05; partly if "
        "they are, but by less than 0.001.",
        _weights_do_not_help,
    ),
]
