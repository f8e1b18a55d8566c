"""Fumera et al.'s claims, and the rules that mark them."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from scipy.stats import spearmanr

from bagwise.analysis.paired_tests import wilcoxon
from bagwise.papers.claims import ClaimRules, Finding, NotTested, mark
from bagwise.papers.fumera.cell import SCHEMES
from bagwise.papers.fumera.curves import NETWORKS, TREES, Curve, Curves, Series, small_sets

RULES = ClaimRules[Curves]()
# The shares of the sets that give "reproduced" and "partly". 0.7 is the paper's 14 of 20.
_EVERY, _MOST = (1, 0.75), (0.7, 0.5)
_ON_MOST = "On 70% of the sets; partly on half."
_ON_MOST_FOR_BOTH = "On 70% of the sets for both learners; partly on half."
_EXCEPTIONS = {"Haberman": 6, "Iris": 7}  # With the size at which the error is lowest.
_LACKING = "The run lacks the data sets that it names."


@RULES.add(
    "With trees, the deviation from the law is below 0.01 for m > 5 on 14 of 20 sets.", _ON_MOST
)
def _near_beyond_five(curves: Curves) -> Finding:
    return _near_law(curves, 5, _MOST)


@RULES.add(
    "With trees, the deviation is below 0.01 for m > 10 on all sets.",
    "On every set; partly on three quarters.",
)
def _near_beyond_ten(curves: Curves) -> Finding:
    return _near_law(curves, 10, _EVERY)


@RULES.add(
    "Ten trees give 75% to 108% of the reduction, where the law says 90%.",
    "On every set but Haberman and Iris; partly on three quarters.",
)
def _ten_trees(curves: Curves) -> Finding:
    return _ten_members(_small(curves, TREES))


@RULES.add(
    "Ten networks give a similar share.",
    "75% to 108% on every set but Haberman and Iris; partly on three quarters.",
)
def _ten_networks(curves: Curves) -> Finding:
    return _ten_members(_small(curves, NETWORKS))


@RULES.add(
    "With trees, Haberman and Iris break the law, with their lowest errors at m = 6 and 7.",
    "Neither is near the law, and each has its lowest error within one member of that size; partly "
    "if neither is near it.",
)
def _tree_exceptions(curves: Curves) -> Finding:
    sets = _small(curves, TREES, *_EXCEPTIONS)
    broken = not any(sets[name].is_near_law for name in _EXCEPTIONS)
    as_said = all(abs(sets[name].best_size - size) <= 1 for name, size in _EXCEPTIONS.items())
    words = [
        f"{name} {_deviation(sets[name])}, and its error is lowest at m = {sets[name].best_size}."
        for name in _EXCEPTIONS
    ]
    return " ".join(words), mark(broken and as_said, broken)


@RULES.add(
    "With networks, Haberman breaks it to a lesser extent.",
    "It is not near the law, but nearer than with trees; partly if it is not near it.",
)
def _network_exception(curves: Curves) -> Finding:
    trees, networks = (_small(curves, each, "Haberman")["Haberman"] for each in (TREES, NETWORKS))
    broken, lesser = (
        not networks.is_near_law,
        networks.relative_deviation < trees.relative_deviation,
    )
    words = f"With networks it {_deviation(networks)}; with trees it {_deviation(trees)}."
    return words, mark(broken and lesser, broken)


@RULES.add(
    "With trees, E1 − E∞ is smallest on Haberman (0.015), Breast cancer (0.020) and Iris (0.025).",
    "These are the three smallest, each within 0.005 of that figure; partly if two are among them.",
)
def _smallest_reductions(curves: Curves) -> Finding:
    theirs = {"Haberman": 0.015, "Breast cancer": 0.020, "Iris": 0.025}
    reductions = {name: each.reduction for name, each in _small(curves, TREES, *theirs).items()}
    named = ", ".join(f"{name} {reductions[name]:.3f}" for name in theirs)
    smallest = sorted(reductions, key=reductions.__getitem__)[:3]
    shared = len(set(smallest) & set(theirs))
    as_said = all(abs(reductions[name] - each) <= 0.005 for name, each in theirs.items())
    words = f"{named}. The smallest are on {', '.join(smallest)}."
    return words, mark(shared == 3 and as_said, shared >= 2)


@RULES.add("The error follows the law on most small sets.", _ON_MOST_FOR_BOTH)
def _follows(curves: Curves) -> Finding:
    return _on_both(curves, _follow)


@RULES.add(
    "The law fits networks better than trees.",
    "The median deviation for m > 5 is smaller, both absolute and relative; partly if one is.",
)
def _networks_fit_better(curves: Curves) -> Finding:
    trees, networks = (
        np.median([(c.deviation(5), c.relative_deviation) for c in _small(curves, s).values()], 0)
        for s in (TREES, NETWORKS)
    )
    words = (
        f"Median deviation: networks {networks[0]:.4f}, trees {trees[0]:.4f}. "
        f"As a share of the reduction: networks {networks[1]:.0%}, trees {trees[1]:.0%}."
    )
    return words, mark((networks < trees).all(), (networks < trees).any())


@RULES.add(
    "The law fits worse where E1 − E∞ is small.",
    "With trees, the relative deviation falls as the reduction grows, with p < 0.05; "
    "partly if Spearman's ρ is at most −0.3.",
)
def _worse_when_small(curves: Curves) -> Finding:
    pairs = [(each.reduction, each.relative_deviation) for each in _small(curves, TREES).values()]
    if len(pairs) < 3:
        raise NotTested(_LACKING)
    rho, p = spearmanr(*zip(*pairs, strict=True))
    return f"Spearman's ρ = {rho:.2f}, p = {p:.2g}.", mark(rho < 0 and p < 0.05, rho <= -0.3)


@RULES.add("The majority vote follows the law too.", _ON_MOST_FOR_BOTH)
def _vote_follows(curves: Curves) -> Finding:
    return _on_both(curves, _follow, rule="vote")


@RULES.add(
    "A bag is no worse than one bootstrap member.",
    "E(50) ≤ E(1), and no size is over 0.005 above E(1), on every set for both learners; partly on "
    "three quarters.",
)
def _no_worse(curves: Curves) -> Finding:
    def holds(curve: Curve) -> bool:
        return curve.reduction >= 0 and curve.errors.max() <= curve.errors[0] + 0.005

    return _on_both(curves, lambda sets: _count(sets, holds, _EVERY))


@RULES.add(
    "Fifty members are close to the limit.",
    "From m = 25 the error stays within 0.005 of E(50), and falls by at most a fifth of the "
    "reduction, on every set for both learners; partly on three quarters.",
)
def _fifty_suffice(curves: Curves) -> Finding:
    def holds(curve: Curve) -> bool:
        above = curve.errors[24:] - curve.limit
        return np.abs(above).max() < 0.005 and above[0] <= max(0, curve.reduction / 5)

    return _on_both(curves, lambda sets: _count(sets, holds, _EVERY))


@RULES.add("On CoverType, both learners follow the law.", "Both do; partly if one does.")
def _large_follows(curves: Curves) -> Finding:
    trees, networks = _large(curves, TREES), _large(curves, NETWORKS)
    follow = [trees.follows_law, networks.follows_law]
    words = " ".join(
        f"The {name}' curve {_deviation(curve)}, and its exponent is {curve.exponent}."
        for name, curve in [("trees", trees), ("networks", networks)]
    )
    return words, mark(all(follow), any(follow))


@RULES.add("On CoverType, bagged trees beat a single tree.", "By more than 0.005; partly by less.")
def _large_trees_gain(curves: Curves) -> Finding:
    words, gain = _gain(_large(curves, TREES))
    return words, mark(gain > 0.005, gain > 0)


@RULES.add(
    "On CoverType, bagged networks do not beat a single network.",
    "They are no better; partly if better by at most 0.005.",
)
def _large_networks_gain(curves: Curves) -> Finding:
    words, gain = _gain(_large(curves, NETWORKS))
    return words, mark(gain <= 0, gain <= 0.005)


@RULES.add(
    "On CoverType, bagging reduces the error of networks less than that of trees.",
    "E(1) − E(50) is smaller for networks, and above 0 for both.",
)
def _large_reductions(curves: Curves) -> Finding:
    trees, networks = _large(curves, TREES).reduction, _large(curves, NETWORKS).reduction
    words = f"E(1) − E(50): networks {networks:.4f}, trees {trees:.4f}."
    return words, mark(0 < networks < trees)


def _scheme_follows(scheme: str, curves: Curves) -> Finding:
    return _follow(_small(curves, Series("tree", scheme)))


RULES.add("The law holds for random subspaces.", _ON_MOST)(partial(_scheme_follows, "subspace"))
RULES.add("It holds for randomized trees.", _ON_MOST)(partial(_scheme_follows, "randomized-tree"))
RULES.add("It holds for random forests.", _ON_MOST)(partial(_scheme_follows, "forest"))


@RULES.add(
    "These schemes and bagging differ mainly in their limit.",
    "On the median set, their E(50) span more than 0.005 and more than their reductions do, and "
    "the shares that ten members give span at most 10 points; partly if the E(50) span more than "
    "0.005 and the shares at most 20.",
)
def _differ_in_limit(curves: Curves) -> Finding:
    traits = [
        [(c.share_at_ten, c.limit, c.reduction) for c in _small(curves, Series("tree", s)).values()]
        for s in SCHEMES
    ]
    share, limit, reduction = np.median(np.nan_to_num(np.ptp(traits, axis=0), nan=np.inf), axis=0)
    words = (
        f"Median range over the four schemes: {100 * share:.0f} points in the share that ten "
        f"members give, {limit:.4f} in E(50), and {reduction:.4f} in the reduction."
    )
    partly = share <= 0.2 and limit > 0.005
    return words, mark(partly and share <= 0.1 and limit > reduction, partly)


@RULES.add(
    "Weighted averaging is no better than simple averaging.",
    "With trees, over m = 2 to 50, weights gain less than 0.001 on average and are not "
    "significantly better at 0.05; partly if they are, but gain less than that.",
)
def _weights_do_not_help(curves: Curves) -> Finding:
    simple, weighted = _small(curves, TREES), _small(curves, Series("tree", rule="weighted"))
    gains = [(simple[name].errors - weighted[name].errors)[1:].mean() for name in simple]
    test, gain = wilcoxon(gains), float(np.mean(gains))
    significant = test.p < 0.05 and test.r_plus > test.r_minus
    words = (
        f"Weights change the error by {-gain:+.4f} on average. They win on {test.wins} sets and "
        f"lose on {test.losses}; Wilcoxon's p = {test.p:.2g}."
    )
    return words, mark(gain < 0.001 and not significant, gain < 0.001)


def _small(curves: Curves, series: Series, *needed: str) -> dict[str, Curve]:
    if not (sets := small_sets(curves, series)) or not set(needed) <= sets.keys():
        raise NotTested(_LACKING)
    return sets


def _large(curves: Curves, series: Series) -> Curve:
    if "CoverType" not in curves.get(series, {}):
        raise NotTested(_LACKING)
    return curves[series]["CoverType"]


def _count(
    sets: Mapping[str, Curve], test: Callable[[Curve], bool], shares: tuple[float, float]
) -> Finding:
    misses = [name for name, curve in sets.items() if not test(curve)]
    hits = len(sets) - len(misses)
    words = f"{hits} of {len(sets)} sets" + (f" (not {', '.join(misses)})" if misses else "")
    return f"{words}.", mark(*(hits / len(sets) >= share for share in shares))


def _follow(sets: Mapping[str, Curve]) -> Finding:
    hits = sum(curve.follows_law for curve in sets.values())
    near = sum(curve.is_near_law for curve in sets.values())
    words = f"{hits} of {len(sets)} sets follow it, and {near} are near it."
    exponents = np.array([(each.exponent.value, each.exponent_from_two) for each in sets.values()])
    if len(fitted := exponents[~np.isnan(exponents).any(axis=1)]):
        words += " The median exponent is {:.2f}, or {:.2f} from m = 2.".format(
            *np.median(fitted, 0)
        )
    return words, mark(*(hits / len(sets) >= share for share in _MOST))


def _on_both(
    curves: Curves, find: Callable[[Mapping[str, Curve]], Finding], rule: str = "average"
) -> Finding:
    """Trees and networks get the worse of their two marks."""
    (trees, first), (networks, second) = (
        find(_small(curves, Series(base, rule=rule))) for base in ("tree", "network")
    )
    outcome = mark(first == second == "reproduced", "not reproduced" not in (first, second))
    return f"Trees: {trees} Networks: {networks}", outcome


def _near_law(curves: Curves, beyond: int, shares: tuple[float, float]) -> Finding:
    sets = _small(curves, TREES)
    words, outcome = _count(sets, lambda curve: curve.deviation(beyond) < 0.01, shares)
    largest = max(curve.deviation(beyond) for curve in sets.values())
    return f"{words} The largest deviation is {largest:.4f}.", outcome


def _ten_members(small: Mapping[str, Curve]) -> Finding:
    sets = {name: curve for name, curve in small.items() if name not in _EXCEPTIONS}
    if not sets:
        raise NotTested(_LACKING)
    words, outcome = _count(sets, lambda c: 0.75 <= round(c.share_at_ten, 2) <= 1.08, _EVERY)
    shares = [curve.share_at_ten for curve in sets.values() if curve.reduction > 0]
    if not shares:
        return "No set has a reduction.", outcome
    low, middle, high = np.percentile(shares, [0, 50, 100])
    return f"{low:.0%} to {high:.0%}, median {middle:.0%}. In range on {words}", outcome


def _deviation(curve: Curve) -> str:
    if curve.reduction <= 0:
        return "has no reduction"
    return f"deviates by {curve.relative_deviation:.0%} of its reduction"


def _gain(curve: Curve) -> tuple[str, float]:
    return f"Single {curve.single:.4f}, 50 members {curve.limit:.4f}.", curve.single - curve.limit
