"""Finding which learners are not compiled yet, by running each on a tiny table."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from bagwise.jit.cache import NotCached, is_writable, never_compiling
from bagwise.learners.compiling.workers import Task, run_in_processes
from bagwise.learners.members import Members
from bagwise.learners.protocol import Draws, Learner
from bagwise.learners.registry import registered_name
from bagwise.table.schema import Column, Schema
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress, thread_count

_seen: set[tuple[Learner, str]] = set()


def compile_ahead(
    learners: Iterable[Learner],
    schemas: Iterable[Schema],
    n_jobs: int | None,
    progress: Progress = no_progress,
) -> None:
    """Fill the kernel cache for these learners on such tables, in up to `n_jobs` processes.

    This only saves time. Whatever is left out is compiled on its first use, as it is with one job.
    """
    native, schemas = [each for each in learners if registered_name(each)], list(schemas)
    if thread_count(n_jobs) == 1 or len({each.members_type for each in native}) < 2:
        return
    tiny = dict.fromkeys((each.scaled_down(s), s.task) for each in native for s in schemas)
    # Learners with the same kind of members share most of their kernels, so one process takes all.
    tasks = [
        (each.members_type, partial(exercise, each, tiny_table(task)))
        for each, task in tiny
        if task in each.tasks and (each, task) not in _seen
    ]
    compile_missing(tasks, n_jobs, progress)
    _seen.update(tiny)


def compile_missing(
    tasks: Iterable[tuple[Hashable, Task]], n_jobs: int | None, progress: Progress
) -> None:
    """Run uncached tasks in parallel, one process per key. A single key is left for later."""
    groups: dict[Hashable, list[Task]] = {}
    for key, task in tasks:
        if not is_cached(task):
            groups.setdefault(key, []).append(task)
    if len(groups) > 1 and is_writable():
        joined = [partial(_run_all, group) for group in groups.values()]
        run_in_processes(joined, thread_count(n_jobs), partial(progress, "Compiling kernels"))


def is_cached(task: Task) -> bool:
    """Whether a task runs without compiling. This also loads its kernels from the cache."""
    try:
        with never_compiling():
            task()
    except NotCached:
        return False
    return True


def exercise(learner: Learner, table: Table | None = None) -> Members:
    """Fit and predict, and so load or compile the kernels for both."""
    table = table or tiny_table()
    columns = np.arange(table.schema.n_columns, dtype=np.int32)[None]
    draws = Draws(np.ones((1, table.n_rows), dtype=np.int32), columns, np.zeros(1, np.uint64))
    members = learner.prepare(table)(draws)
    members.proba(table)
    members.total(table, np.ones(1), False)
    return members


@cache
def tiny_table(task: str = "classification") -> Table:
    """A table whose class depends on two columns jointly, so that even an NBTree splits."""
    row = np.arange(48)
    number, code = row // 2 % 4, row % 2
    schema = Schema((Column("number"), Column("category", (0, 1))), (0, 1))
    y = np.where(row < 40, code == (number == 0), number == 0).astype(np.int32)
    table = Table(schema, np.array([number, code], dtype=np.float64), y)
    numeric = replace(table, schema=replace(schema, classes=()), y=y.astype(np.float64))
    return numeric if task == "regression" else table


def _run_all(tasks: list[Task]) -> None:
    for task in tasks:
        task()
