"""A paper's claim beside our measurement, marked by a rule that was fixed before the run."""

from typing import Literal, NamedTuple

Mark = Literal["reproduced", "partly", "not reproduced", "not tested"]


class Claim(NamedTuple):
    """What the paper says, what we found, what each mark takes, and the mark that follows."""

    statement: str
    measured: str
    rule: str
    mark: Mark


def mark(full: object, partly: object = False) -> Mark:
    return "reproduced" if full else "partly" if partly else "not reproduced"


def untested(statement: str, rule: str, why: str) -> Claim:
    """A claim about data that the run did not have. It is still listed."""
    return Claim(statement, why, rule, "not tested")
