"""The measurements behind the rules: each gives its result in words, and the mark.

One that lacks its data raises KeyError.
"""

from collections.abc import Callable, Mapping

import numpy as np
from scipy.stats import spearmanr

from bagwise.analysis.paired_tests import wilcoxon
from bagwise.ensemble.schemes import SCHEMES
from bagwise.papers.claims import Mark, mark
from bagwise.papers.fumera.curves import NETWORKS, TREES, Curve, Curves, Series

Finding = tuple[str, Mark]

NEARLY_ALL, MOST, HALF = 0.75, 0.7, 0.5  # Shares of the sets. 0.7 is the paper's 14 of 20.
EXCEPTIONS = ("Haberman", "Iris")
_SMALLEST = ("Haberman", "Breast cancer", "Iris")


def _count(passed: Mapping[str, bool], full: float, partly: float) -> Finding:
    hits, misses = sum(passed.values()), [name for name, each in passed.items() if not each]
    words = f"{hits} of {len(passed)} sets" + (f" (not {', '.join(misses)})" if misses else "")
    return f"{words}.", mark(hits / len(passed) >= full, hits / len(passed) >= partly)


def on_both(
    test: Callable[[Curve], bool], full: float, partly: float, curves: Curves, rule: str = "average"
) -> Finding:
    """Trees and networks get the worse of their two marks."""
    (trees, first), (networks, second) = (
        _count({name: test(each) for name, each in curves.small[series].items()}, full, partly)
        for series in (Series("tree", rule=rule), Series("network", rule=rule))
    )
    outcome = mark(first == second == "reproduced", "not reproduced" not in (first, second))
    return f"Trees: {trees} Networks: {networks}", outcome


def near_law(beyond: int, full: float, partly: float, curves: Curves) -> Finding:
    deviations = {name: each.deviation(beyond) for name, each in curves.small[TREES].items()}
    words, outcome = _count({name: d < 0.01 for name, d in deviations.items()}, full, partly)
    return f"{words} The largest deviation is {max(deviations.values()):.4f}.", outcome


def ten_members(series: Series, curves: Curves) -> Finding:
    small = curves.small[series]
    shares = {name: each.share_at_ten for name, each in small.items() if name not in EXCEPTIONS}
    if not shares:
        raise KeyError(series)
    passed = {name: 0.75 <= round(share, 2) <= 1.08 for name, share in shares.items()}
    words, outcome = _count(passed, 1, NEARLY_ALL)
    defined = [share for share in shares.values() if not np.isnan(share)]
    if not defined:
        return "No set has a reduction.", outcome
    low, middle, high = np.percentile(defined, [0, 50, 100])
    return f"{low:.0%} to {high:.0%}, median {middle:.0%}. In range on {words}", outcome


def break_law(series: Series, names: tuple[str, ...], curves: Curves) -> Finding:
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


def smallest_reductions(curves: Curves) -> Finding:
    reductions = {name: each.reduction for name, each in curves.small[TREES].items()}
    named = ", ".join(f"{name} {reductions[name]:.3f}" for name in _SMALLEST)
    smallest = sorted(reductions, key=reductions.__getitem__)[:3]
    shared = len(set(smallest) & set(_SMALLEST))
    return f"{named}. The smallest are on {', '.join(smallest)}.", mark(shared == 3, shared == 2)


def networks_fit_better(curves: Curves) -> Finding:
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


def worse_when_small(curves: Curves) -> Finding:
    pairs = [(each.reduction, each.relative_deviation) for each in curves.small[TREES].values()]
    if len(pairs) < 3:
        raise KeyError(TREES)
    rho, p = spearmanr(*zip(*pairs, strict=True))
    return f"Spearman's ρ = {rho:.2f}, p = {p:.2g}.", mark(rho < 0 and p < 0.05, rho < 0)


def large_follows(curves: Curves) -> Finding:
    trees, networks = curves.large[TREES], curves.large[NETWORKS]
    follow = [trees.follows_law, networks.follows_law]
    words = f"The trees' curve {_straying(trees)}; the networks' {_straying(networks)}."
    return words, mark(all(follow), any(follow))


def large_gain(series: Series, curves: Curves) -> Finding:
    curve = curves.large[series]
    gain = curve.single - curve.limit
    outcome = mark(gain > 0.005, gain > 0) if series == TREES else mark(gain <= 0, gain <= 0.005)
    return f"Single {curve.single:.4f}, 50 members {curve.limit:.4f}.", outcome


def large_reductions(curves: Curves) -> Finding:
    trees, networks = curves.large[TREES].reduction, curves.large[NETWORKS].reduction
    return f"E(1) − E(50): networks {networks:.4f}, trees {trees:.4f}.", mark(networks < trees)


def scheme_follows(scheme: str, curves: Curves) -> Finding:
    small = curves.small[Series("tree", scheme)]
    return _count({name: each.follows_law for name, each in small.items()}, MOST, HALF)


def differ_in_limit(curves: Curves) -> Finding:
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


def weights_do_not_help(curves: Curves) -> Finding:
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
