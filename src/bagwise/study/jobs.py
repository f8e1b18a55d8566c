"""A job: one keyed piece of work on a shared table, whose result is a few arrays."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from bagwise.study.store import Arrays, Outcome, pack
from bagwise.table.table import Table

_LONGEST_ERROR = 1_000


class Job(NamedTuple):
    """`function(table, *arguments)`. The function is at module level, so that workers find it.

    The key must cover all that the result depends on: see `keys`.
    """

    key: str
    table: Table
    function: Callable[..., Arrays]
    arguments: tuple[Any, ...]
    seconds: float  # A rough estimate, for the time remaining and the size of a cluster's tasks.


def perform(job: Job) -> Outcome:
    started = time.perf_counter()
    try:
        arrays = job.function(job.table, *job.arguments)
    except (Exception, SystemExit) as error:  # A user's learner may raise anything.
        return failure(job.key, error)
    seconds = time.perf_counter() - started
    return Outcome(job.key, pack(arrays), seconds=seconds)


def failure(key: str, error: BaseException) -> Outcome:
    message = f"{type(error).__name__}: {error}"[:_LONGEST_ERROR]
    return Outcome(key, None, message.encode(errors="replace").decode())
