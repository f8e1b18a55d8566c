"""Running the jobs that a store lacks, on threads or a cluster, and saving them as they finish."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import compress
from queue import SimpleQueue
from typing import Self

from bagwise.study.jobs import Job, perform
from bagwise.study.store import Outcome, Store
from bagwise.tasks import Progress, no_progress, run_tasks, thread_count

# A commit waits for the disk, which takes longer than many cells do.
_SECONDS_BETWEEN_COMMITS = 0.1

Save = Callable[[Outcome, float], None]
"""Takes a job's outcome and its estimated seconds, from any thread."""


@dataclass
class Tally:
    """What one run did. `seconds` were spent inside the jobs that it computed."""

    reused: int = 0
    computed: int = 0
    failed: int = 0
    first_error: str = ""
    seconds: float = 0.0


def run_jobs(
    store: Store,
    jobs: Callable[[], Iterable[Job]],
    *,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Tally:
    """Run, roughly in order, the jobs that have no result yet, including those that failed before.

    `jobs` is called twice and must give the same jobs each time, so that they need not be held.
    """
    threads = thread_count(n_jobs)
    lacking, work = bytearray(), 0.0
    for job in jobs():
        lacking.append(job.key not in store)
        work += job.seconds * lacking[-1]
    tally, count = Tally(reused=lacking.count(0)), lacking.count(1)
    if count == 0:
        return tally

    def show(done: float) -> None:
        progress(f"{tally.computed + tally.failed:,} of {count:,} cells", done, work)

    with _Writer(store, tally, show) as writer:
        if scheduler is None:
            _run_on_threads(compress(jobs(), lacking), writer.save, threads)
        else:
            from bagwise.study.cluster import run_on_cluster

            with closing(run_on_cluster(compress(jobs(), lacking), scheduler)) as finishing:
                for outcome, seconds in finishing:
                    writer.save(outcome, seconds)
    return tally


def _run_on_threads(jobs: Iterator[Job], save: Save, threads: int) -> None:
    """Each thread takes the next job when it is free, so a slow job holds up no other."""
    lock = threading.Lock()

    def next_job() -> Job | None:
        with lock:
            return next(jobs, None)

    def work(_: int) -> None:
        while job := next_job():
            save(perform(job), job.seconds)

    list(run_tasks(work, range(threads), threads))


class _Writer:
    """A thread that commits whatever has finished, ten times a second and once more at the end."""

    def __init__(self, store: Store, tally: Tally, show: Callable[[float], None]) -> None:
        self._store, self._tally, self._show = store, tally, show
        self._finished: SimpleQueue[tuple[Outcome, float]] = SimpleQueue()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._write, daemon=True)
        self._fault: BaseException | None = None
        self._done = 0.0

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._closing.set()
        self._thread.join()
        if kind is None and self._fault is not None:
            raise self._fault

    def save(self, outcome: Outcome, seconds: float) -> None:
        """Queue an outcome, or raise to stop a caller whose work can no longer be saved."""
        if self._fault is not None or self._closing.is_set():
            raise self._fault or InterruptedError
        self._finished.put((outcome, seconds))

    def _write(self) -> None:
        try:
            while not self._closing.wait(_SECONDS_BETWEEN_COMMITS):
                self._commit()
            self._commit()
        except BaseException as fault:
            self._fault = fault

    def _commit(self) -> None:
        batch = [self._finished.get() for _ in range(self._finished.qsize())]
        if not batch:
            return
        self._store.add([outcome for outcome, _ in batch])
        tally = self._tally
        for outcome, estimate in batch:
            self._done += estimate
            tally.seconds += outcome.seconds
            tally.computed += outcome.arrays is not None
            tally.failed += outcome.arrays is None
            tally.first_error = tally.first_error or outcome.error
        self._show(self._done)
