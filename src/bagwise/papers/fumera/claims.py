"""Fumera et al.'s claims, each marked by the criterion that the paper gives.

Where the paper says only that curves follow the law "quite well", the rule is the one measure that
it gives for those words: within 0.01 for m > 5, on 14 of 20 sets.
"""

from collections.abc import Callable, Mapping

import numpy as np

from bagwise.analysis.paired_tests import wilcoxon
from bagwise.papers.claims import ClaimRules, Finding, NotTested, mark
from bagwise.papers.fumera import simulation
from bagwise.papers.fumera.curves import LARGE, NETWORKS, TREES, Curve, Curves, Series, small_sets
from bagwise.papers.fumera.simulation import THEIR_MINIMA, THEIR_REDUCTIONS

RULES = ClaimRules[Curves](simulation.add_noise, simulation.as_in_paper)
# The shares of the sets that give "reproduced" and "partly". 0.7 is the paper's 14 of 20.
_EVERY, _MOST = (1, 0.75), (0.7, 0.5)
_FOLLOWS = "Within 0.01 for m > 5 on 70% of the sets; partly on half."
_LACKING = "The run lacks the data sets that it names."


@RULES.add("Trees are within 0.01 of the law for m > 5 on 14 of 20 sets.", _FOLLOWS, theirs=True)
def _trees_follow(curves: Curves) -> Finding:
    return _near_law(_small(curves, TREES))


@RULES.add("For m > 10, they are on all sets.", "On all; partly on three quarters.", theirs=True)
def _near_beyond_ten(curves: Curves) -> Finding:
    return _near_law(_small(curves, TREES), 10, _EVERY)


@RULES.add("Networks follow the law on most sets.", _FOLLOWS)
def _networks_follow(curves: Curves) -> Finding:
    return _near_law(_small(curves, NETWORKS))


@RULES.add(
    "They follow it better than trees.",
    "Their median deviation is smaller.",
    simulation.with_slower_trees,
)
def _networks_fit_better(curves: Curves) -> Finding:
    trees, networks = (
        np.median([each.deviation(5) for each in _small(curves, series).values()])
        for series in (TREES, NETWORKS)
    )
    return f"Networks {networks:.4f}, trees {trees:.4f}.", mark(networks < trees)


@RULES.add("The majority vote follows it too.", "The same, for trees and for networks.")
def _vote_follows(curves: Curves) -> Finding:
    (trees, first), (networks, second) = (
        _near_law(_small(curves, each._replace(rule="vote"))) for each in (TREES, NETWORKS)
    )
    worse = mark(first == second == "reproduced", "not reproduced" not in (first, second))
    return f"Trees: {trees} Networks: {networks}", worse


@RULES.add("So do random subspaces.", _FOLLOWS)
def _subspaces_follow(curves: Curves) -> Finding:
    return _near_law(_small(curves, Series("tree", "subspace")))


@RULES.add(
    "Ten trees give 75% to 108% of the reduction, where the law says 90%.",
    "On every set but Haberman and Iris; partly on three quarters.",
    theirs=True,
)
def _ten_trees(curves: Curves) -> Finding:
    return _ten_members(_small(curves, TREES), _EVERY)


@RULES.add("Ten networks give similar shares.", "On 70% of those sets; partly on half.")
def _ten_networks(curves: Curves) -> Finding:
    return _ten_members(_small(curves, NETWORKS), _MOST)


@RULES.add(
    "With trees, Haberman and Iris depart significantly from the law at several sizes.",
    "Each departs at three sizes; inconclusive if not by three standard errors.",
)
def _tree_exceptions(curves: Curves) -> Finding:
    sets = _small(curves, TREES, *THEIR_MINIMA)
    return _departures({name: sets[name] for name in THEIR_MINIMA})


@RULES.add(
    "So does Haberman with networks, to a lesser extent.",
    "It departs in the same way, with a smaller deviation; partly if larger.",
)
def _network_exception(curves: Curves) -> Finding:
    trees, networks = (_small(curves, each, "Haberman")["Haberman"] for each in (TREES, NETWORKS))
    words, outcome = _departures({"Haberman": networks})
    is_larger = networks.deviation(5) > trees.deviation(5)
    return words, "partly" if outcome == "reproduced" and is_larger else outcome


@RULES.add(
    "With trees, those two are lowest at a small size, 6 and 7.",
    "Both at m ≤ 10; partly if one is.",
)
def _early_minima(curves: Curves) -> Finding:
    sets = _small(curves, TREES, *THEIR_MINIMA)
    early = [sets[name].best_size <= 10 for name in THEIR_MINIMA]
    words = ", ".join(f"{name} at {sets[name].best_size}" for name in THEIR_MINIMA)
    return f"{words}.", mark(all(early), any(early))


@RULES.add(
    "With trees, the reduction is smallest on Haberman, Breast cancer and Iris.",
    "These are the three smallest; partly if two are.",
    simulation.with_larger_reductions,
)
def _smallest_reductions(curves: Curves) -> Finding:
    sets = _small(curves, TREES, *THEIR_REDUCTIONS)
    smallest = sorted(sets, key=lambda name: sets[name].reduction)[:3]
    shared = len(THEIR_REDUCTIONS.keys() & smallest)
    words = ", ".join(f"{name} {sets[name].reduction:.3f}" for name in smallest)
    return f"{words}.", mark(shared == 3, shared == 2)


@RULES.add(
    "The law can fit worse where the reduction is small, but that is not a general trend.",
    "With trees, the third of the sets with the smallest reductions holds the worst relative fit, "
    "and one that is better than the median.",
)
def _worse_when_small(curves: Curves) -> Finding:
    ordered = sorted(_small(curves, TREES).values(), key=lambda curve: curve.reduction)
    if len(ordered) < 6:
        raise NotTested(_LACKING)
    shares = [curve.relative_deviation for curve in ordered]
    small, median = shares[: len(shares) // 3], np.median(shares)
    words = (
        f"There the deviation is {min(small):.0%} to {max(small):.0%} of the reduction; over all "
        f"sets the median is {median:.0%}."
    )
    return words, mark(max(small) == max(shares) and min(small) < median)


@RULES.add(
    "A bag is no worse than one bootstrap member.",
    "No size is 0.01 above E(1), on every curve; partly on three quarters.",
)
def _no_worse(curves: Curves) -> Finding:
    return _count(_both(curves), lambda curve: curve.errors.max() < curve.errors[0] + 0.01, _EVERY)


@RULES.add(
    "E(50) is a good approximation of the limit.",
    "E(25) is within 0.01 of E(50), on every curve; partly on three quarters.",
)
def _fifty_suffice(curves: Curves) -> Finding:
    # Under the law, E(25) is as far above E(50) as E(50) is above the limit.
    return _count(_both(curves), lambda curve: abs(curve.errors[24] - curve.limit) < 0.01, _EVERY)


@RULES.add(
    "Weighted averaging is no better than simple averaging.",
    "With trees, weights gain under 0.001 on average, and not significantly; partly if the former.",
)
def _weights_do_not_help(curves: Curves) -> Finding:
    simple, weighted = _small(curves, TREES), _small(curves, Series("tree", rule="weighted"))
    gains = [(simple[name].errors - weighted[name].errors)[1:].mean() for name in simple]
    test, gain = wilcoxon(gains), float(np.mean(gains))
    significant = test.p < 0.05 and test.r_plus > test.r_minus
    words = f"They change the error by {-gain:+z.4f}; Wilcoxon's p = {test.p:.2g}."
    return words, mark(gain < 0.001 and not significant, gain < 0.001)


@RULES.add(
    "On CoverType, both learners follow the law.",
    "Within 0.01 for m > 5, and ten give 75% to 108%; partly for one learner.",
)
def _large_follows(curves: Curves) -> Finding:
    both = {"Trees": _large(curves, TREES), "Networks": _large(curves, NETWORKS)}
    follow = [each.deviation(5) < 0.01 and _in_range(each) for each in both.values()]
    words = (f"{name}: {c.deviation(5):.4f} and {c.share(10):.0%}." for name, c in both.items())
    return " ".join(words), mark(all(follow), any(follow))


@RULES.add("On CoverType, bagged trees beat a single tree.", "E(50) is lower.")
def _large_trees_gain(curves: Curves) -> Finding:
    curve = _large(curves, TREES)
    return f"Single {curve.single:.4f}, bag {curve.limit:.4f}.", mark(curve.limit < curve.single)


@RULES.add("On CoverType, a single network slightly beats the bag.", "E(50) is higher.")
def _large_networks_lose(curves: Curves) -> Finding:
    curve = _large(curves, NETWORKS)
    return f"Single {curve.single:.4f}, bag {curve.limit:.4f}.", mark(curve.limit > curve.single)


@RULES.add("On CoverType, networks have a smaller reduction than trees.", "Smaller, and above 0.")
def _large_reductions(curves: Curves) -> Finding:
    trees, networks = _large(curves, TREES).reduction, _large(curves, NETWORKS).reduction
    return f"Networks {networks:.4f}, trees {trees:.4f}.", mark(0 < networks < trees)


def _small(curves: Curves, series: Series, *needed: str) -> dict[str, Curve]:
    if not (sets := small_sets(curves, series)) or not set(needed) <= sets.keys():
        raise NotTested(_LACKING)
    return sets


def _both(curves: Curves) -> dict[str, Curve]:
    return {
        f"{name} with {base}s": curve
        for base in ("tree", "network")
        for name, curve in _small(curves, Series(base)).items()
    }


def _large(curves: Curves, series: Series) -> Curve:
    if LARGE not in curves.get(series, {}):
        raise NotTested(_LACKING)
    return curves[series][LARGE]


def _count(
    sets: Mapping[str, Curve], test: Callable[[Curve], bool], shares: tuple[float, float]
) -> Finding:
    misses = [name for name, curve in sets.items() if not test(curve)]
    hits = len(sets) - len(misses)
    but = f" (not {', '.join(misses)})" if 0 < len(misses) <= 6 else ""
    return f"{hits} of {len(sets)}{but}.", mark(*(hits / len(sets) >= share for share in shares))


def _near_law(
    sets: Mapping[str, Curve], beyond: int = 5, shares: tuple[float, float] = _MOST
) -> Finding:
    words, outcome = _count(sets, lambda curve: curve.deviation(beyond) < 0.01, shares)
    return f"{words} At most {max(each.deviation(beyond) for each in sets.values()):.4f}.", outcome


def _in_range(curve: Curve) -> bool:
    return 0.75 <= round(curve.share(10), 2) <= 1.08


def _ten_members(small: Mapping[str, Curve], shares: tuple[float, float]) -> Finding:
    if not (sets := {name: curve for name, curve in small.items() if name not in THEIR_MINIMA}):
        raise NotTested(_LACKING)
    words, outcome = _count(sets, _in_range, shares)
    found = [curve.share(10) for curve in sets.values() if curve.reduction > 0] or [np.nan]
    return f"{words} From {min(found):.0%} to {max(found):.0%}.", outcome


def _departures(sets: Mapping[str, Curve]) -> Finding:
    counts = {name: (curve.departures(0), curve.departures(3)) for name, curve in sets.items()}
    words = " ".join(f"{name} at {a} sizes, {b} beyond noise." for name, (a, b) in counts.items())
    departs, is_clear = np.min(list(counts.values()), axis=0) >= 3
    return words, "inconclusive" if departs and not is_clear else mark(departs)
