"""The theory's claims, and the rules that mark them.

The framework assumes one boundary and smooth estimates. A claim is reproduced if it holds for every
learner, and partly if it holds for the two that meet those assumptions.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bagwise.papers.claims import ClaimRules, Finding, mark
from bagwise.papers.theory.protocol import SMOOTH, AddedErrors

RULES = ClaimRules[Mapping[str, AddedErrors]]()
_TOLERANCE = 0.1
_AS_INVERSE = "It is within 25% of a fitted b/m^p at every size, and p is from 0.9 to 1.1."

Outcome = tuple[str, bool]  # One learner's measurement, and whether it meets the rule.


def _claim(
    statement: str, rule: str, quantity: str, test: Callable[[AddedErrors], Outcome]
) -> None:
    @RULES.add(statement, rule)
    def _on_each(learners: Mapping[str, AddedErrors]) -> Finding:
        found = {name: test(errors) for name, errors in learners.items()}
        values = ", ".join(f"{name} {words}" for name, (words, _) in found.items())
        holds = {name for name, (_, passed) in found.items() if passed}
        return f"{quantity}: {values}.", mark(len(holds) == len(found), holds >= set(SMOOTH))


def _agreement(value: Any, reference: Any) -> Outcome:
    gaps = np.asarray(value / reference) - 1
    worst = gaps[np.abs(gaps).argmax()]
    return f"{worst:+z.0%}", abs(worst) <= _TOLERANCE


def _inverse(errors: AddedErrors, part: str) -> Outcome:
    exponent, variances = errors.exponents[part], errors.by_size[part]
    residuals = np.log(variances * variances.index**exponent.value)
    is_power = np.abs(residuals - residuals.mean()).max() <= np.log(1.25)
    words = f"{exponent}{'' if is_power else ' but not a power'}"
    return words, is_power and abs(exponent.value - 1) <= _TOLERANCE


def _never_worse(errors: AddedErrors) -> Outcome:
    first, *others = errors.by_size["exact"]
    return f"{max(others) / first:.2f}", max(others) <= first


def _equal_is_best(errors: AddedErrors) -> Outcome:
    exact = errors.by_weighting["exact"]
    excess = exact.drop("equal").min() / exact["equal"] - 1
    return f"{excess:+.1%}", excess > 0


_claim(
    "The added error is the sum of a bias part and a variance part, which come from the shift "
    "of the boundary (equations 1, 5 and 6).",
    "The sum is within 10% of the exact added error at every size.",
    "Largest gap",
    lambda e: _agreement(e.by_size["bias"] + e.by_size["variance"], e.by_size["exact"]),
)
_claim(
    "Averaging m members divides the variance of the estimated posteriors by m (equation 7).",
    _AS_INVERSE,
    "Exponent",
    lambda e: _inverse(e, "estimate_variance"),
)
_claim(
    "The bias part of the added error stays as the bag grows (equations 4 and 8).",
    "At every size it is within 10% of one member's.",
    "Largest change",
    lambda e: _agreement(e.by_size["bias"], e.by_size["bias"][1]),
)
_claim(
    "The variance part of the added error falls as 1/m (equation 8).",
    _AS_INVERSE,
    "Exponent",
    lambda e: _inverse(e, "variance"),
)
_claim(
    "Single members' bias and variance predict a bag's added error (equation 8).",
    "The prediction is within 10% of the exact added error at every size.",
    "Largest gap",
    lambda e: _agreement(e.by_size["equation_8"], e.by_size["exact"]),
)
_claim(
    "A bag is never worse than one bootstrap member.",
    "No larger size has a higher exact added error.",
    "Highest ratio to one member's",
    _never_worse,
)
_claim(
    "The framework covers correlated members with unequal weights (equation 2).",
    "The prediction is within 10% of the exact added error for every weighting.",
    "Largest gap",
    lambda e: _agreement(e.by_weighting["equation_2"], e.by_weighting["exact"]),
)
_claim(
    "Equal weights are best for a bag.",
    "Both unequal weightings have a higher exact added error.",
    "Excess of the better unequal weighting",
    _equal_is_best,
)
