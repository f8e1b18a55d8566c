"""The theory's claims, and the rules that mark them. The rules were fixed before the first run.

The framework assumes one boundary and smooth estimates. A claim is reproduced if it holds for every
learner, and partly if it holds for the two that meet those assumptions.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bagwise.papers.claims import Claim, mark
from bagwise.papers.theory.parts import Parts

SMOOTH = ("naive-bayes", "mlp")
_TOLERANCE = 0.1

Finding = tuple[str, bool]


def theory_claims(learners: Mapping[str, Parts]) -> list[Claim]:
    claims = []
    for statement, rule, quantity, find in _CLAIMS:
        found = {name: find(parts) for name, parts in learners.items()}
        values = ", ".join(f"{name} {words}" for name, (words, _) in found.items())
        holds = {name for name, (_, passed) in found.items() if passed}
        outcome = mark(len(holds) == len(found), holds >= set(SMOOTH))
        claims.append(Claim(statement, f"{quantity}: {values}.", rule, outcome))
    return claims


def _agreement(value: Any, reference: Any) -> Finding:
    gaps = np.asarray(value / reference) - 1
    worst = gaps[np.abs(gaps).argmax()]
    return f"{worst:+z.0%}", abs(worst) <= _TOLERANCE


def _inverse(exponent: float) -> Finding:
    return f"{exponent:.2f}", abs(exponent + 1) <= _TOLERANCE


def _never_worse(parts: Parts) -> Finding:
    first, *others = parts.by_size["exact"]
    return f"{max(others) / first:.2f}", max(others) <= first


def _equal_is_best(parts: Parts) -> Finding:
    exact = parts.by_weighting["exact"]
    excess = exact.drop("equal").min() / exact["equal"] - 1
    return f"{excess:+.1%}", excess > 0


_CLAIMS: list[tuple[str, str, str, Callable[[Parts], Finding]]] = [
    (
        "The added error is the sum of a bias part and a variance part, which come from the shift "
        "of the boundary (equations 1, 5 and 6).",
        "The sum is within 10% of the exact added error at every size.",
        "Largest gap",
        lambda p: _agreement(p.by_size["bias"] + p.by_size["variance"], p.by_size["exact"]),
    ),
    (
        "Averaging m members divides the variance of the estimated posteriors by m (equation 7).",
        "The variance goes as a power of m between −1.1 and −0.9.",
        "Power",
        lambda p: _inverse(p.exponent("estimate_variance")),
    ),
    (
        "The bias part of the added error stays as the bag grows (equations 4 and 8).",
        "At every size it is within 10% of one member's.",
        "Largest change",
        lambda p: _agreement(p.by_size["bias"], p.by_size["bias"][1]),
    ),
    (
        "The variance part of the added error falls as 1/m (equation 8).",
        "It goes as a power of m between −1.1 and −0.9.",
        "Power",
        lambda p: _inverse(p.exponent("variance")),
    ),
    (
        "Single members' bias and variance predict a bag's added error (equation 8).",
        "The prediction is within 10% of the exact added error at every size.",
        "Largest gap",
        lambda p: _agreement(p.by_size["equation_8"], p.by_size["exact"]),
    ),
    (
        "A bag is never worse than one bootstrap member.",
        "No larger size has a higher exact added error.",
        "Highest ratio to one member's",
        _never_worse,
    ),
    (
        "The framework covers correlated members with unequal weights (equation 2).",
        "The prediction is within 10% of the exact added error for every weighting.",
        "Largest gap",
        lambda p: _agreement(p.by_weighting["equation_2"], p.by_weighting["exact"]),
    ),
    (
        "Equal weights are best for a bag.",
        "Both unequal weightings have a higher exact added error.",
        "Excess of the better unequal weighting",
        _equal_is_best,
    ),
]
