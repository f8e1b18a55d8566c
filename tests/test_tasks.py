import threading
import time

import pytest

from bagwise.tasks import run_tasks, stop_if_abandoned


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
