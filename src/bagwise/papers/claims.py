"""A paper's claims, each with the rule that marks it.

A rule is only as good as its chance of passing a true claim. To measure that, the results are
changed so that the claim holds, the run's own noise is added many times, and the rule is applied
to each. A miss is *inconclusive* if the rule often misses a true claim too, and the same noise can
turn our own results into a pass. A miss by a criterion that the paper itself gives stays a miss.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Generic, Literal, NamedTuple, TypeVar

import numpy as np

Mark = Literal["reproduced", "partly", "not reproduced", "inconclusive", "not tested"]
Finding = tuple[str, Mark]  # The measurement in words, and its mark.
Measured = TypeVar("Measured")
Test = Callable[[Measured], Finding]
Change = Callable[[Measured], Measured]

SIMULATIONS = 200
_ENOUGH_POWER, _WITHIN_NOISE = 0.8, 0.05


class Claim(NamedTuple):
    """What the paper says, what we found, what each mark takes, and the mark that follows."""

    statement: str
    measured: str
    rule: str
    mark: Mark
    power: float | None = None  # How often the rule passes a true claim, with this run's noise.


class NotTested(Exception):
    """The run lacks the results that a claim is about. The message says which."""


class ClaimRules(Generic[Measured]):
    """A paper's claims, in the order in which they are added.

    `add_noise` simulates another run. `make_true` changes results so that the claims hold, and a
    claim may bring its own.
    """

    def __init__(
        self,
        add_noise: Callable[[Measured, np.random.Generator], Measured] | None = None,
        make_true: Change[Measured] | None = None,
    ) -> None:
        self._add_noise, self._make_true = add_noise, make_true
        self.tests: list[tuple[str, str, Test[Measured], Change[Measured] | None, bool]] = []

    def add(
        self,
        statement: str,
        rule: str,
        make_true: Change[Measured] | None = None,
        *,
        theirs: bool = False,
    ) -> Callable[[Test[Measured]], None]:
        """Decorate the function that applies `rule`, which is `theirs` if the paper gives it."""
        make_true = make_true or self._make_true
        return lambda test: self.tests.append((statement, rule, test, make_true, theirs))

    def check(self, results: Measured) -> list[Claim]:
        runs = cache(lambda change: self.simulate(change(results) if change else results))
        claims = []
        for statement, rule, test, make_true, theirs in self.tests:
            try:
                measured, outcome = test(results)
            except NotTested as reason:
                claims.append(Claim(statement, str(reason), rule, "not tested"))
                continue
            power = pass_rate(test, runs(make_true)) if make_true else None
            is_unsure = outcome != "reproduced" and power is not None and power < _ENOUGH_POWER
            if is_unsure and not theirs and pass_rate(test, runs(None)) >= _WITHIN_NOISE:
                outcome = "inconclusive"
            claims.append(Claim(statement, measured, rule, outcome, power))
        return claims

    def simulate(self, results: Measured) -> list[Measured]:
        assert self._add_noise is not None
        rng = np.random.default_rng(0)
        return [self._add_noise(results, rng) for _ in range(SIMULATIONS)]

    def not_tested(self, reason: str) -> list[Claim]:
        return [Claim(statement, reason, rule, "not tested") for statement, rule, *_ in self.tests]


def pass_rate(test: Test[Measured], runs: Sequence[Measured]) -> float:
    return sum(test(each)[1] == "reproduced" for each in runs) / len(runs)


def mark(full: object, partly: object = False) -> Mark:
    return "reproduced" if full else "partly" if partly else "not reproduced"
