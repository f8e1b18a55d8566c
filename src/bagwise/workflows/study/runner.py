"""Running the jobs that a store lacks, on threads or a cluster, and saving them as they finish."""

import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from queue import SimpleQueue
from typing import Any, NamedTuple, Self

from bagwise.errors import quoted, warn
from bagwise.tasks import Progress, no_progress, run_tasks, thread_count
from bagwise.workflows.study.jobs import Job, perform
from bagwise.workflows.study.store import Outcome, Store

# A commit waits for the disk, which takes longer than many cells do.
_SECONDS_BETWEEN_COMMITS = 0.1
_running = threading.local()

Save = Callable[[list[Outcome], float], None]
"""Takes a job's outcomes and its estimated seconds, from any thread."""


@dataclass
class CellCounts:
    """What became of the cells in one run."""

    reused: int = 0
    computed: int = 0
    failed: int = 0
    first_error: str = ""


class Workload(NamedTuple):
    jobs: Iterator[Job]
    cells: int
    seconds: float  # The sum of the jobs' estimates.
    libraries: Iterable[str] = ()  # Those of which a cluster's workers must have our version.


def run_jobs(
    store: Store, jobs: Sequence[Job], n_jobs: int | None = None, progress: Progress = no_progress
) -> CellCounts:
    """Run, roughly in order, the jobs that have no result yet, including those that failed."""
    lacking = [job for job in jobs if not all(store.has(job.keys))]
    work = Workload(iter(lacking), len(lacking), sum(job.seconds for job in lacking))
    tally = run_workload(store, work, thread_count(n_jobs), None, progress)
    return replace(tally, reused=len(jobs) - len(lacking))


def run_workload(
    store: Store,
    work: Workload,
    threads: int,
    scheduler: str | None,
    progress: Progress,
    predictions: Store | None = None,
) -> CellCounts:
    tally = CellCounts()
    if work.cells == 0:
        return tally

    def show(done: float) -> None:
        progress(f"{tally.computed + tally.failed:,} of {work.cells:,} cells", done, work.seconds)

    with _Writer(store, predictions, tally, show) as writer:
        if scheduler is None:
            _run_on_threads(work.jobs, writer.save, threads)
        else:
            from bagwise.workflows.study.cluster import run_on_cluster

            with closing(run_on_cluster(work.jobs, scheduler, work.libraries)) as finishing:
                for outcomes, seconds in finishing:
                    writer.save(outcomes, seconds)
    return tally


def _run_on_threads(jobs: Iterator[Job], save: Save, threads: int) -> None:
    """Each thread takes the next job when it is free, so a slow job holds up no other."""
    lock = threading.Lock()

    def next_job() -> Job | None:
        with lock:
            return next(jobs, None)

    def work(_: int) -> None:
        while job := next_job():
            _running.about = job.about
            try:
                save(perform(job), job.seconds)
            finally:
                _running.about = None

    with _naming_warnings():
        list(run_tasks(work, range(threads), threads))


@contextmanager
def _naming_warnings() -> Iterator[None]:
    """Hold back the fits' warnings, and then give one of each kind for each entry."""
    show = warnings.showwarning
    held: dict[tuple[str, str], dict[str, str]] = {}

    def hold(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if about := getattr(_running, "about", None):
            held.setdefault((about[0], category.__name__), {}).setdefault(about[1], str(message))
        else:
            show(message, category, *place)

    warnings.showwarning = hold  # type: ignore[assignment]
    try:
        yield
    finally:
        warnings.showwarning = show
    for (entry, kind), by_dataset in sorted(held.items()):
        first = " ".join(by_dataset[min(by_dataset)].split())
        warn(f"{entry!r} on {quoted(sorted(by_dataset))} gave a {kind}: {first}")


class _Writer:
    """A thread that commits whatever has finished, ten times a second and once more at the end."""

    def __init__(
        self,
        store: Store,
        predictions: Store | None,
        tally: CellCounts,
        show: Callable[[float], None],
    ) -> None:
        self._store, self._predictions, self._tally, self._show = store, predictions, tally, show
        self._finished: SimpleQueue[tuple[list[Outcome], float]] = SimpleQueue()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._write, daemon=True)
        self._fault: BaseException | None = None
        self._done = 0.0

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._closing.set()
        while self._thread.is_alive():  # On Windows, Ctrl-C cannot interrupt an endless wait.
            self._thread.join(_SECONDS_BETWEEN_COMMITS)
        if kind is None and self._fault is not None:
            raise self._fault

    def save(self, outcomes: list[Outcome], seconds: float) -> None:
        """Queue outcomes, or raise to stop a caller whose work can no longer be saved."""
        if self._fault is not None or self._closing.is_set():
            raise self._fault or InterruptedError
        self._finished.put((outcomes, seconds))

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
        outcomes = [outcome for of_job, _ in batch for outcome in of_job]
        cells = [each for each in outcomes if not each.is_prediction]
        if self._predictions is not None:  # First, so that no saved cell lacks its predictions.
            self._predictions.add([each for each in outcomes if each.is_prediction])
        self._store.add(cells)
        errors, tally = [each.error for each in cells if each.arrays is None], self._tally
        tally.computed += len(cells) - len(errors)
        tally.failed += len(errors)
        tally.first_error = tally.first_error or "".join(errors[:1])
        self._done += sum(seconds for _, seconds in batch)
        self._show(self._done)
