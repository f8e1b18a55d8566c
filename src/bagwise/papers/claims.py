"""A paper's claims, each with the rule that marks it."""

from collections.abc import Callable
from typing import Generic, Literal, NamedTuple, TypeVar

Mark = Literal["reproduced", "partly", "not reproduced", "not tested"]
Finding = tuple[str, Mark]  # The measurement in words, and its mark.
Results = TypeVar("Results")
Test = Callable[[Results], Finding]


class Claim(NamedTuple):
    """What the paper says, what we found, what each mark takes, and the mark that follows."""

    statement: str
    measured: str
    rule: str
    mark: Mark


class NotTested(Exception):
    """The run lacks the results that a claim is about. The message says which."""


class ClaimRules(Generic[Results]):
    """A paper's claims, in the order in which they are added."""

    def __init__(self) -> None:
        self._tests: list[tuple[str, str, Test[Results]]] = []

    def add(self, statement: str, rule: str) -> Callable[[Test[Results]], None]:
        """Decorate the function that applies `rule`."""
        return lambda test: self._tests.append((statement, rule, test))

    def check(self, results: Results) -> list[Claim]:
        claims = []
        for statement, rule, test in self._tests:
            try:
                measured, outcome = test(results)
            except NotTested as reason:
                measured, outcome = str(reason), "not tested"
            claims.append(Claim(statement, measured, rule, outcome))
        return claims

    def not_tested(self, reason: str) -> list[Claim]:
        return [Claim(statement, reason, rule, "not tested") for statement, rule, _ in self._tests]


def mark(full: object, partly: object = False) -> Mark:
    return "reproduced" if full else "partly" if partly else "not reproduced"
