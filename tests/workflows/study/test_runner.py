import sys
import threading
import tracemalloc

import numpy as np
import pytest

from bagwise.workflows.study.folder import open_store
from bagwise.workflows.study.jobs import Job
from bagwise.workflows.study.runner import run_jobs


@pytest.fixture
def store(tmp_path):
    with open_store(tmp_path, write=True) as opened:
        yield opened


def jobs_of(function, count):
    return [Job(str(number), None, function, (number,), 1.0) for number in range(count)]


def square(table, number):
    return {"square": np.array(number**2)}


def test_only_jobs_without_a_result_run_and_failures_are_tried_again(store):
    def fussy(table, number):
        return sys.exit("no threes") if number == 3 else square(table, number)

    first = run_jobs(store, jobs_of(fussy, 5), n_jobs=2)
    assert (first.computed, first.failed, store.errors(["3"])["3"]) == (
        4,
        1,
        "SystemExit: no threes",
    )
    second = run_jobs(store, jobs_of(square, 7))
    assert (second.reused, second.computed, second.failed) == (4, 3, 0)
    assert [store.get(str(n))["square"] for n in range(7)] == [n**2 for n in range(7)]


def test_a_slow_job_holds_up_neither_the_others_nor_their_saving(store):
    others_saved = threading.Event()

    def first_waits(table, number):
        assert number > 0 or others_saved.wait(20)
        return square(table, number)

    def progress(label, done, total):
        if done == total - 1:
            others_saved.set()

    assert run_jobs(store, jobs_of(first_waits, 200), n_jobs=2, progress=progress).failed == 0


def test_ctrl_c_keeps_what_had_finished(store):
    def interrupted(table, number):
        if number == 4:
            raise KeyboardInterrupt
        return square(table, number)

    with pytest.raises(KeyboardInterrupt):
        run_jobs(store, jobs_of(interrupted, 9))
    assert store.has([str(number) for number in range(9)]) == [True] * 4 + [False] * 5


def test_finished_results_are_not_held_in_memory(store):
    count, size = 400, 50_000
    saved, traced = threading.Event(), []

    def large(table, number):
        if number == count:
            assert saved.wait(20)
            threading.Event().wait(0.2)  # The writer lets go of its batch after reporting it.
            traced.append(tracemalloc.get_traced_memory()[0])
        return {"cells": np.zeros(size, dtype=np.uint8)}

    tracemalloc.start()
    try:
        run_jobs(
            store, jobs_of(large, count + 1), progress=lambda _, n, __: n < count or saved.set()
        )
    finally:
        tracemalloc.stop()
    assert traced[0] < count * size / 10
