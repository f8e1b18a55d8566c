"""Running tasks in this process and in others, since a process compiles one kernel at a time.

`multiprocessing` will not do: its spawned workers run the user's script again, forking is unsafe
beside threads, and its workers outlive a parent that is killed. These start from a fixed command,
and end when their standard input closes, however that comes about.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import IO, cast

from bagwise.jit.cache import cache_folder

Task = Callable[[], object]
_START = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as workers; workers.serve()"


def run_in_processes(
    tasks: Sequence[Task], n_processes: int, progress: Callable[[float, float], None]
) -> None:
    """Run tasks for their effect on the kernel cache. One that fails in a worker is left undone."""
    waiting, ended = SimpleQueue[Task](), list[Task]()
    for task in tasks:
        waiting.put(task)
    with ExitStack() as stack:
        can_start = sys.executable and not getattr(sys, "frozen", False)
        for _ in range(min(n_processes, len(tasks)) - 1 if can_start else 0):
            with suppress(OSError):
                worker = _start_worker()
                stack.callback(_stop, worker)
                threading.Thread(target=_feed, args=(worker, waiting, ended), daemon=True).start()
        while len(ended) < len(tasks):
            progress(len(ended), len(tasks))
            try:
                task = waiting.get_nowait()
            except Empty:
                time.sleep(0.05)
            else:
                task()
                ended.append(task)


def serve() -> None:
    """The worker's loop: signal readiness on stdout, then run a task from stdin."""
    tasks = SimpleQueue[Task]()

    def read() -> None:
        try:
            while True:
                tasks.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=read).start()
    try:
        while True:
            print(flush=True)
            tasks.get()()
    finally:
        os._exit(1)


def _start_worker() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-c", _START, *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        env=os.environ | {"NUMBA_CACHE_DIR": str(cache_folder().parent)},
    )


def _feed(worker: "subprocess.Popen[bytes]", waiting: SimpleQueue[Task], ended: list[Task]) -> None:
    requests, answers = cast(IO[bytes], worker.stdin), cast(IO[bytes], worker.stdout)
    with requests, answers, suppress(Empty, OSError):
        is_alive = answers.readline()  # A worker gets a task only once it is ready.
        while is_alive:
            task = waiting.get_nowait()
            try:
                requests.write(pickle.dumps(task))
                is_alive = answers.readline()
            finally:
                ended.append(task)


def _stop(worker: "subprocess.Popen[bytes]") -> None:
    worker.kill()
    worker.wait()
