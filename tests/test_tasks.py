import os
import threading
import time

import pytest

from bagwise.tasks import run_tasks, stop_if_abandoned, thread_count


def test_results_come_in_order_and_few_wait():
    started = []
    results = run_tasks(lambda item: started.append(item) or item, range(100), 2, ahead=2)
    assert next(results) == 0
    assert len(started) <= 4
    assert list(results) == list(range(1, 100))


def test_a_long_task_ends_when_nobody_waits_for_it():
    running, ended = threading.Event(), threading.Event()

    def task(item):
        if item == 0:
            running.wait(10)
            raise KeyboardInterrupt
        running.set()
        try:
            for _ in range(6000):
                time.sleep(0.01)
                stop_if_abandoned()
        finally:
            ended.set()

    with pytest.raises(KeyboardInterrupt):
        list(run_tasks(task, range(2), 2))
    assert ended.wait(10)


def test_a_tasks_own_time_out_is_raised_not_waited_out():
    def task(item):
        time.sleep(0.15)
        raise TimeoutError

    with pytest.raises(TimeoutError):
        list(run_tasks(task, range(2), 2))


def test_all_cores_are_those_that_the_process_may_use(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # joblib reads it with a container's quota.
    assert (thread_count(-1), thread_count(-2), thread_count(3)) == (1, 1, 3)
