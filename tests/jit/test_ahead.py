"""Compiling ahead, in processes."""

import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from bagwise.learners.compiling import ahead
from bagwise.learners.compiling.workers import run_in_processes
from bagwise.learners.registry import native_learner
from tests.tables import mixed_table

ROOT = Path(__file__).parents[2]
UNGUARDED = """
import bagwise
from numba.core import event
print("started")
bagwise.compile_kernels("oner,naive-bayes", n_jobs=2)
with event.install_recorder("numba:compile") as compilations:
    bagwise.advise([[i, i % 3] for i in range(40)], [0, 1] * 20, learners="oner,naive-bayes")
print(len(compilations.buffer))
"""


def meet(folder, seconds=0):
    """Leave this process's id, and wait until another process has left its own."""
    (folder / str(os.getpid())).touch()
    deadline = time.monotonic() + 120
    while len(list(folder.iterdir())) < 2 and time.monotonic() < deadline:
        time.sleep(0.02)
    time.sleep(seconds)


def fail_in_a_worker(folder, parent):
    meet(folder)
    assert os.getpid() == parent


def is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and status.read_text().rpartition(")")[2].split()[0] != "Z"


def test_a_script_without_a_main_guard_runs_once_and_then_compiles_nothing(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, tmp_path / "script.py"]
    assert subprocess.check_output(command, env=environment, text=True).split() == ["started", "0"]


def test_a_worker_that_fails_holds_nothing_up(tmp_path):
    run_in_processes([partial(fail_in_a_worker, tmp_path, os.getpid())] * 2, 2, lambda *_: None)
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_no_worker_outlives_a_parent_that_is_killed(tmp_path):
    code = (
        "from tests.jit.test_ahead import *;"
        f"run_in_processes([partial(meet, Path({str(tmp_path)!r}), 100)] * 2, 2, lambda *_: None)"
    )
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT) as parent:
        while len(pids := [int(each.name) for each in tmp_path.iterdir()]) < 2:
            assert parent.poll() is None
            time.sleep(0.02)
        parent.kill()
    deadline = time.monotonic() + 20
    while any(map(is_running, pids)):
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(("is_cached", "n_jobs", "n_runs"), [(0, 2, 1), (0, 1, 0), (1, 2, 0)])
def test_processes_start_only_for_missing_kernels_and_several_jobs(
    monkeypatch, is_cached, n_jobs, n_runs
):
    runs = []
    monkeypatch.setattr(ahead, "_seen", set())
    monkeypatch.setattr(ahead, "is_cached", lambda task: is_cached)
    monkeypatch.setattr(ahead, "run_in_processes", lambda tasks, *_: runs.append(len(tasks)))
    learners = map(native_learner, ["c45", "tree", "oner"])
    ahead.compile_ahead(learners, [mixed_table().schema], n_jobs)
    assert runs == [2] * n_runs


def test_the_command_names_the_folder(run_cli):
    found = json.loads(run_cli("compile", "--learners", "OneR", "--json").stdout)
    assert found["learners"] == ["oner"]
    assert any(Path(found["folder"]).iterdir())


def test_the_command_refuses_a_learner_without_kernels(run_cli):
    result = run_cli("compile", "--learners", "sklearn.svm:SVC", status=2)
    assert "'SVC' is not one of bagwise's learners" in result.stderr


def test_the_command_refuses_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "blocked").touch()
    command = [sys.executable, "-m", "bagwise", "compile", "--learners", "oner"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "blocked")}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, "Cannot write to the kernel cache" in done.stderr) == (2, True)
