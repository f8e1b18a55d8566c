"""A study gives the same bytes however it is run, and whatever befalls it on the way."""

import json
import logging
import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from types import SimpleNamespace

import pytest

import bagwise
from bagwise import InputError
from bagwise.workflows.study import cluster
from bagwise.workflows.study.folder import DATABASE
from bagwise.workflows.study.results import read_results
from tests.workflows.study.studies import csv_of

STUDY = ["study", "iris", "wine", "--learners", "tree", "--methods", "stump(members=2)"]
STUDY += ["--metric", "error,auc", "--members", "2,3", "--cv", "2x5"]
CELLS = 160
SLOWED = """
import time
from bagwise.cli.main import main
from bagwise.workflows.study import fits
real = fits.run_cells
fits.run_cells = lambda *arguments: time.sleep(0.1) or real(*arguments)
main()
"""
ONE_BY_ONE = """
import time
from bagwise.cli.main import main
from bagwise.workflows.study import cluster
cluster._batches = lambda jobs: (time.sleep(0.1) or [job] for job in jobs)
main()
"""
# The first worker to fit this estimator dies, taking its copy of the table with it.
FATAL = """
import contextlib, os
from sklearn.tree import DecisionTreeClassifier
class Fatal(DecisionTreeClassifier):
    def fit(self, X, y):
        with contextlib.suppress(KeyError, FileExistsError):
            os.mkdir(os.environ["GRAVE"])
            os._exit(9)
        return super().fit(X, y)
"""


@pytest.fixture
def scores(run_cli):
    def finish(out, *options):
        run_cli(*STUDY, "--out", out, *options)
        return csv_of(out)

    return finish


@pytest.fixture
def start():
    """Start Python in a process that is gone when the test ends."""
    with ExitStack() as stack:

        def started(*arguments, **options):
            process = subprocess.Popen([sys.executable, *map(str, arguments)], **options)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield started


def wait_for(condition):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with suppress(InputError, OSError, json.JSONDecodeError):
            if found := condition():
                return found
        time.sleep(0.05)
    pytest.fail("Timed out.")


def is_intact(folder):
    with closing(sqlite3.connect(folder / DATABASE)) as connection:
        return connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_two_threads_give_the_scores_of_one(tmp_path, scores):
    assert scores(tmp_path / "one", "--jobs", 1) == scores(tmp_path / "two", "--jobs", 2)


def test_three_kills_and_a_second_process_lose_nothing(tmp_path, scores, start, run_cli):
    expected, out, finished = scores(tmp_path / "whole"), tmp_path / "killed", 0
    for _ in range(3):
        process = start("-c", SLOWED, *STUDY, "--out", out, "--jobs", 2)
        wait_for(lambda before=finished: read_results(out).finished > before)
        assert "Another run is writing" in run_cli(*STUDY, "--out", out, status=2).stderr
        seen = read_results(out).finished
        process.kill()
        process.wait()
        finished = read_results(out).finished
        assert seen <= finished < CELLS
        assert is_intact(out)
    resumed = json.loads(run_cli(*STUDY, "--out", out, "--json").stdout)
    assert (resumed["reused"], resumed["computed"]) == (finished, CELLS - finished)
    assert scores(out) == expected


def test_a_full_disk_stops_the_run_and_keeps_what_was_saved(tmp_path, scores, run_cli):
    resource = pytest.importorskip("resource")
    expected, out = scores(tmp_path / "whole"), tmp_path / "full"
    run_cli(*STUDY[:-1], "1x5", "--out", out)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, ((out / DATABASE).stat().st_size + 8192, limits[1]))
    try:
        stopped = run_cli(*STUDY, "--out", out, status=2)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "Is the disk full" in stopped.stderr
    assert is_intact(out)
    results = read_results(out)
    assert results.partial
    assert results.finished >= CELLS / 2
    assert scores(out) == expected


@pytest.fixture
def dask(tmp_path, start):
    """A scheduler on loopback, which gives up on a task once it has killed two workers."""
    pytest.importorskip("distributed")
    (tmp_path / "fatal.py").write_text(FATAL)
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    card = tmp_path / "scheduler.json"
    scheduler = start(
        *["-m", "dask", "scheduler", *loopback, "--port", 0, "--scheduler-file", card],
        env=os.environ | {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1"},
    )
    address = wait_for(lambda: json.loads(card.read_text())["address"])

    def add_worker(grave, **variables):
        return start(
            *["-m", "dask", "worker", address, *loopback, "--no-nanny", "--nthreads", 1],
            *["--local-directory", tmp_path],
            env=os.environ | {"GRAVE": str(tmp_path / grave), **variables},
        )

    return SimpleNamespace(scheduler=scheduler, address=address, add_worker=add_worker)


def test_a_cluster_that_loses_a_worker_or_its_client_gives_the_scores_of_threads(
    tmp_path, scores, dask, start, monkeypatch
):
    from distributed import Client

    workers = [dask.add_worker("one grave for both") for _ in range(2)]
    mine, remote = ["--learners", f"{tmp_path}/fatal.py:Fatal"], ["--scheduler", dask.address]
    expected = scores(tmp_path / "threads", *mine)
    with Client(dask.address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)

    sent, send = [], cluster._Tasks._send
    monkeypatch.setattr(cluster._Tasks, "_send", lambda *task: sent.append(task[1]) or send(*task))
    assert scores(tmp_path / "cluster", *mine, *remote) == expected
    assert {each.poll() for each in workers} == {9, None}
    assert sent.count("table") == 2 * 2  # Each data set, encoded and as the method's array.

    # The command is killed as soon as a cell is saved. A batch a fit keeps it from finishing first.
    out = tmp_path / "killed"
    process = start("-c", ONE_BY_ONE, *STUDY, *mine, *remote, "--out", out)
    wait_for(lambda: read_results(out).finished)
    process.kill()
    process.wait()
    assert read_results(out).partial
    assert scores(out, *mine, *remote) == expected


def test_a_worker_with_another_bagwise_is_named(tmp_path, dask, run_cli):
    (tmp_path / "other/bagwise").mkdir(parents=True)
    (tmp_path / "other/bagwise/__init__.py").write_text(f"__version__ = '{bagwise.__version__}'")
    dask.add_worker("unused", PYTHONPATH=str(tmp_path / "other"))
    said = run_cli(*STUDY, "--out", tmp_path / "run", "--scheduler", dask.address, status=2).stderr
    assert re.search(r"A worker has bagwise \S+ \(source \w+\), and this machine has bagwise", said)
    assert not read_results(tmp_path / "run").failures


def test_late_workers_get_work_and_each_loss_ends_in_one_message(
    tmp_path, dask, run_cli, monkeypatch, caplog
):
    def after_submitting(event):
        monkeypatch.setattr(cluster._Tasks, "_submit", lambda *task: (submit(*task), event()))

    submit = cluster._Tasks._submit
    study = ["study", "iris", "--learners", f"{tmp_path}/fatal.py:Fatal", "--cv", 2]
    study += ["--members", 1, "--out", tmp_path / "run"]
    after_submitting(lambda: [dask.add_worker(grave) for grave in "ab"])
    failed = run_cli(*study, "--scheduler", dask.address, status=1)
    assert "no workers yet" in failed.stderr
    assert "Fatal on iris, 4 cells: KilledWorker" in failed.stderr

    after_submitting(dask.scheduler.kill)
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 3)
    monkeypatch.setattr(logging.getLogger("distributed"), "handlers", [caplog.handler])
    lost = run_cli(*study, "--scheduler", dask.address, status=2)
    assert "The scheduler must stay up" in lost.stderr
    assert "Traceback" not in caplog.text
    assert "Computed 4 cells" in run_cli(*study).stdout


def test_a_write_to_a_closed_connection_logs_no_traceback(dask, monkeypatch, caplog):
    from distributed import Client

    def write_after_closing(stream):
        stream.next_deadline = None  # So the write comes before the client sees the loss.
        stream.send({"op": "heartbeat-client"})
        stream.comm.abort()

    def logged_by_a_write():
        caplog.clear()
        with Client(dask.address, set_as_default=False) as client:
            stream = client.scheduler_comm
            client.loop.add_callback(write_after_closing, stream)
            wait_for(stream.stopped.is_set)
        return caplog.text

    monkeypatch.setattr(logging.getLogger("distributed"), "handlers", [caplog.handler])
    assert "Traceback" in logged_by_a_write()
    with cluster._without_tracebacks():
        assert "Traceback" not in logged_by_a_write()
