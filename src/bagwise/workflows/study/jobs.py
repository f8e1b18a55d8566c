"""A job: one piece of work on a shared table, whose results are a few arrays under keys."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from bagwise.table.table import Table
from bagwise.workflows.study.store import Outcome, pack

_LONGEST_ERROR = 1_000


class Job(NamedTuple):
    """`function(table, *arguments)`. The function is at module level, so that workers find it.

    With one key it returns the arrays, and with a tuple of keys a list of outcomes. A key must
    cover all that its result depends on: see `keys`.
    """

    key: str | tuple[str, ...]
    table: Table
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    seconds: float  # A rough estimate, for the time remaining and the size of a cluster's tasks.
    about: tuple[str, str] | None = None  # The entry and the data set, to name in its warnings.

    @property
    def keys(self) -> tuple[str, ...]:
        return (self.key,) if isinstance(self.key, str) else self.key


def perform(job: Job) -> list[Outcome]:
    started = time.perf_counter()
    try:
        found = job.function(job.table, *job.arguments)
    except (Exception, SystemExit) as error:  # A user's learner may raise anything.
        return [failure(key, error) for key in job.keys]
    if not isinstance(job.key, str):
        return found
    return [Outcome(job.key, pack(found), seconds=time.perf_counter() - started)]


def failure(key: str, error: BaseException) -> Outcome:
    message = f"{type(error).__name__}: {error}"[:_LONGEST_ERROR]
    return Outcome(key, None, message.encode(errors="replace").decode())
