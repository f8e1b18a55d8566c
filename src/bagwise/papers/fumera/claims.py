"""Fumera et al.'s claims and the rules that mark them, which were fixed before the first run."""

from collections.abc import Callable
from functools import partial

from bagwise.papers.claims import Claim, untested
from bagwise.papers.fumera import findings
from bagwise.papers.fumera.curves import NETWORKS, TREES, Curves
from bagwise.papers.fumera.findings import EXCEPTIONS, HALF, MOST, NEARLY_ALL, Finding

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


_CLAIMS: list[tuple[str, str, Callable[[Curves], Finding]]] = [
    (
        "With trees, the deviation from the law is below 0.01 for m > 5 on 14 of 20 sets.",
        _MOST_SETS,
        partial(findings.near_law, 5, MOST, HALF),
    ),
    (
        "With trees, the deviation is below 0.01 for m > 10 on all sets.",
        _EVERY_SET,
        partial(findings.near_law, 10, 1, NEARLY_ALL),
    ),
    (
        "Ten trees give 75% to 108% of the reduction, where the law says 90%.",
        "On every set but Haberman and Iris; partly on three quarters.",
        partial(findings.ten_members, TREES),
    ),
    (
        "Ten networks give a similar share.",
        "75% to 108% on every set but Haberman and Iris; partly on three quarters.",
        partial(findings.ten_members, NETWORKS),
    ),
    (
        "With trees, Haberman and Iris break the law, with their lowest errors at m = 6 and 7.",
        "Both fail to follow the law or have their lowest error by m = 10; partly if one does.",
        partial(findings.break_law, TREES, EXCEPTIONS),
    ),
    (
        "With networks, Haberman breaks it to a lesser extent.",
        "It fails to follow the law, or has its lowest error by m = 10.",
        partial(findings.break_law, NETWORKS, ("Haberman",)),
    ),
    (
        "With trees, E1 − E∞ is smallest on Haberman (0.015), Breast cancer (0.020) and "
        "Iris (0.025).",
        "These are the three smallest; partly if two of them are.",
        findings.smallest_reductions,
    ),
    (
        "The error follows the law on most small sets.",
        "On 70% of the sets for both learners; partly on half.",
        partial(findings.on_both, lambda curve: curve.follows_law, MOST, HALF),
    ),
    (
        "The law fits networks better than trees.",
        "The median deviation for m > 5 is smaller, both absolute and relative; partly if one is.",
        findings.networks_fit_better,
    ),
    (
        "The law fits worse where E1 − E∞ is small.",
        "With trees, the relative deviation falls as the reduction grows, with p < 0.05; "
        "partly with any p.",
        findings.worse_when_small,
    ),
    (
        "The majority vote follows the law too.",
        "On 70% of the sets for both learners; partly on half.",
        partial(findings.on_both, lambda curve: curve.follows_law, MOST, HALF, rule="vote"),
    ),
    (
        "A bag is no worse than one bootstrap member.",
        "E(50) ≤ E(1) on every set for both learners; partly on three quarters.",
        partial(findings.on_both, lambda curve: curve.reduction >= 0, 1, NEARLY_ALL),
    ),
    (
        "Fifty members are close to the limit.",
        "E(25) is within 0.005 of E(50) on every set for both learners; partly on three quarters.",
        partial(
            findings.on_both,
            lambda curve: abs(curve.errors[24] - curve.limit) < 0.005,
            1,
            NEARLY_ALL,
        ),
    ),
    (
        "On CoverType, both learners follow the law.",
        "Both do; partly if one does.",
        findings.large_follows,
    ),
    (
        "On CoverType, bagged trees beat a single tree.",
        "By more than 0.005; partly by less.",
        partial(findings.large_gain, TREES),
    ),
    (
        "On CoverType, bagged networks do not beat a single network.",
        "They are no better; partly if better by at most 0.005.",
        partial(findings.large_gain, NETWORKS),
    ),
    (
        "On CoverType, bagging reduces the error of networks less than that of trees.",
        "E(1) − E(50) is smaller for networks.",
        findings.large_reductions,
    ),
    (
        "The law holds for random subspaces.",
        _MOST_SETS,
        partial(findings.scheme_follows, "subspace"),
    ),
    (
        "It holds for randomized trees.",
        _MOST_SETS,
        partial(findings.scheme_follows, "randomized-tree"),
    ),
    ("It holds for random forests.", _MOST_SETS, partial(findings.scheme_follows, "forest")),
    (
        "These schemes and bagging differ mainly in their limit.",
        "On the median set, their E(50) span more than 0.005, and the shares that ten members "
        "give span at most 10 points; partly at most 20.",
        findings.differ_in_limit,
    ),
    (
        "Weighted averaging is no better than simple averaging.",
        "With trees, over m = 2 to 50, weights are not significantly better at 0.05; partly if "
        "they are, but by less than 0.001.",
        findings.weights_do_not_help,
    ),
]
