"""Running jobs on a dask.distributed cluster."""

import hashlib
import importlib
import logging
import pickle
import time
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from bagwise.errors import InputError, warn
from bagwise.learners.resolve import user_modules
from bagwise.table.table import Table
from bagwise.tasks import sklearn_config, use_sklearn_config
from bagwise.workflows.study.jobs import Job, failure, perform
from bagwise.workflows.study.store import Outcome

_SECONDS_PER_TASK = 0.25  # Dask spends a few milliseconds on each task, as many jobs do.
_MOST_JOBS_PER_TASK = 64
_TASKS_PER_THREAD = 4
_SECONDS_BETWEEN_COUNTS = 5
_SECONDS_TO_CONNECT = 10

Finished = tuple[list[Outcome], float]


def run_on_cluster(
    jobs: Iterable[Job], address: str, libraries: Iterable[str]
) -> Generator[Finished, None, None]:
    """Yield each job's outcomes and estimated seconds, in the order in which they finish."""
    try:
        import dask.config
        import distributed
    except ImportError as error:
        raise InputError("A scheduler needs Dask. Try: pip install distributed") from error
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address!r}: {error}") from error
    large_tables = {"distributed.admin.large-graph-warning-threshold": "1 TB"}
    with _without_tracebacks(), client, dask.config.set(large_tables):
        try:
            if not client.nthreads():
                warn(f"The scheduler at {address!r} has no workers yet. Waiting for one.")
            finishing = distributed.as_completed(loop=client.loop)
            yield from _Tasks(client, finishing, _checked_call(libraries)).run(jobs)
        except Exception as error:  # A learner's own errors come back as outcomes.
            raise InputError(
                f"The cluster cannot run the study: {type(error).__name__}: {error}\n"
                "The scheduler must stay up, and the workers need the same bagwise and estimators "
                "as this machine. Finished cells are saved, and the same command resumes."
            ) from error


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    """Dask's client logs each fault that it also raises, such as a lost scheduler."""

    def is_plain(record: logging.LogRecord) -> bool:
        return not record.exc_info

    # A lost connection is logged by whichever meets it first, a read or a batched write.
    loggers = [logging.getLogger(f"distributed.{name}") for name in ("client", "batched")]
    for logger in loggers:
        logger.addFilter(is_plain)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(is_plain)


class _Tasks:
    """The batches that are on the cluster: enough to keep it busy, and no more."""

    def __init__(self, client: Any, finishing: Any, call: Callable[..., Any]) -> None:
        self._client, self._finishing, self._call = client, finishing, call
        self._sent: dict[Any, list[Job]] = {}
        self._tables: dict[Table, Any] = {}
        self._threads, self._counted = 1, -float("inf")

    def run(self, jobs: Iterable[Job]) -> Iterator[Finished]:
        for batch in _batches(jobs):
            while self._is_full():
                yield from self._collect()
            self._submit(batch)
        while self._sent:
            yield from self._collect()

    def _is_full(self) -> bool:
        if time.monotonic() - self._counted > _SECONDS_BETWEEN_COUNTS:  # Workers come and go.
            self._threads = max(1, sum(self._client.nthreads().values()))
            self._counted = time.monotonic()
        return len(self._sent) >= self._threads * _TASKS_PER_THREAD

    def _submit(self, batch: list[Job]) -> None:
        table = batch[0].table
        if table not in self._tables:
            # A scattered table would be lost with its worker. The scheduler can run a task again.
            self._tables[table] = self._send("table", partial(replace, table))
        calls = [(job.key, job.function, job.arguments) for job in batch]
        future = self._send(
            "cells", partial(perform_all, calls, sklearn_config()), self._tables[table]
        )
        self._sent[future] = batch
        self._finishing.add(future)

    def _collect(self) -> Iterator[Finished]:
        from distributed import KilledWorker

        future = next(self._finishing)
        batch = self._sent.pop(future)
        try:
            outcomes = future.result()
        except KilledWorker as error:
            outcomes = [[failure(key, error) for key in job.keys] for job in batch]
        return zip(outcomes, (job.seconds for job in batch), strict=True)

    def _send(self, kind: str, function: Callable[..., Any], *futures: Any) -> Any:
        key = f"bagwise-{kind}-{uuid.uuid4().hex}"
        return self._client.submit(self._call, _pickled(function), *futures, key=key)


def perform_all(
    calls: list[tuple[Any, ...]], config: dict[str, Any], table: Table
) -> list[list[Outcome]]:
    """One task, on a worker."""
    use_sklearn_config(config)
    return [perform(Job(key, table, function, args, 0.0)) for key, function, args in calls]


def _batches(jobs: Iterable[Job]) -> Iterator[list[Job]]:
    batch: list[Job] = []
    for job in jobs:
        seconds = job.seconds + sum(each.seconds for each in batch)
        full = seconds > _SECONDS_PER_TASK or len(batch) == _MOST_JOBS_PER_TASK
        if batch and (full or job.table is not batch[0].table):
            yield batch
            batch = []
        batch.append(job)
    if batch:
        yield batch


def _checked_call(libraries: Iterable[str]) -> Callable[..., Any]:
    """A function that checks a worker's versions, and only then unpickles and calls a function.

    The functions are nested, so Dask sends their code and not their names. They use only the
    standard library, and so run on a worker or a scheduler with any bagwise or none.
    """

    def installed(name: str) -> str:
        try:
            package = importlib.import_module(name)
        except ImportError:
            return f"no {name}"
        if name == "bagwise" and not hasattr(package, "_source_digest"):
            # Two checkouts between releases have the same version number.
            folder = Path(str(package.__file__)).parent
            texts = sorted(path.read_text("utf-8") for path in folder.rglob("*.py"))
            vars(package)["_source_digest"] = hashlib.sha256("".join(texts).encode()).hexdigest()
        code = f" (source {package._source_digest[:8]})" if name == "bagwise" else ""
        return f"{name} {getattr(package, '__version__', '')}{code}"

    here = {name: installed(name) for name in ["bagwise", *libraries]}

    def call(function: bytes, *arguments: Any) -> Any:
        for name, wanted in here.items():
            if (found := installed(name)) != wanted:
                raise ImportError(f"A worker has {found}, and this machine has {wanted}.")
        return pickle.loads(function)(*arguments)

    return call


def _pickled(value: Any) -> bytes:
    """Pickle for a worker, which has no copy of the files that `file.py:Name` loaded."""
    import cloudpickle

    for module in user_modules():
        cloudpickle.register_pickle_by_value(module)
    return cloudpickle.dumps(value)
