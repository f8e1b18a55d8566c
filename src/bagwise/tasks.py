"""Running short tasks on threads, in a way that Ctrl-C can stop."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from numbers import Integral
from typing import Any, TypeVar

from bagwise.errors import InputError

Item = TypeVar("Item")
Output = TypeVar("Output")

Progress = Callable[[str, float, float], None]
"""Told what is being worked on, how much is done and how much there is in all."""

Advance = Callable[[float], None]

_worker = threading.local()


def no_progress(label: str, done: float, total: float) -> None:
    """A Progress callback that does nothing."""


class Tally:
    """Reports progress for work that is counted in estimated seconds."""

    def __init__(self, progress: Progress, total: float) -> None:
        self._progress, self._total, self._done = progress, total, 0.0

    def expect(self, seconds_left: float) -> None:
        self._total = self._done + seconds_left

    def of(self, label: str) -> Advance:
        def advance(seconds: float) -> None:
            self._done = min(self._total, self._done + seconds)
            self._progress(label, self._done, self._total)

        advance(0)
        return advance


def thread_count(n_jobs: int | None) -> int:
    """Read `n_jobs` as scikit-learn does: None is one, -1 all cores, -2 all but one."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs must be a number of threads or -1 for all cores, not {n_jobs!r}.")
    if n_jobs > 0:
        return n_jobs
    from joblib import cpu_count  # It heeds a container's quota. Its import is slow.

    return max(1, cpu_count() + 1 + n_jobs)


def run_tasks(
    task: Callable[[Item], Output], items: Iterable[Item], n_jobs: int | None, *, ahead: int = 4
) -> Iterator[Output]:
    """Yield `task(item)` in the items' order.

    At most `ahead` results per thread are buffered, so memory does not grow with the items.
    """
    threads = thread_count(n_jobs)
    if threads == 1:
        yield from map(task, items)
        return
    abandoned = threading.Event()
    pool = ThreadPoolExecutor(threads, "bagwise", _start_thread, (abandoned, sklearn_config()))
    waiting: deque[Future[Output]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(task, item))
            if len(waiting) >= threads * ahead:
                yield _result(waiting.popleft())
        while waiting:
            yield _result(waiting.popleft())
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)


def sklearn_config() -> dict[str, Any]:
    """scikit-learn's thread-local settings, if it is loaded. Importing it would take a second."""
    return getattr(sys.modules.get("sklearn"), "get_config", dict)()


def use_sklearn_config(config: dict[str, Any]) -> None:
    """Apply scikit-learn settings from another thread or process, skipping unknown keys."""
    if known := config.keys() & sklearn_config().keys():
        sys.modules["sklearn"].set_config(**{name: config[name] for name in known})


def _start_thread(abandoned: threading.Event, config: dict[str, Any]) -> None:
    _worker.abandoned = abandoned
    use_sklearn_config(config)


def _result(future: Future[Output]) -> Output:
    while not future.done():
        wait([future], timeout=0.1)  # On Windows, Ctrl-C cannot end a wait with no time-out.
    return future.result()


def stop_if_abandoned() -> None:
    """End the current task if its caller has stopped waiting. Call this between kernels."""
    abandoned = getattr(_worker, "abandoned", None)
    if abandoned is not None and abandoned.is_set():
        raise CancelledError
