"""Kernels compile once, never go stale, and do without a cache if they must."""

import os
import subprocess
import sys
from pathlib import Path

import bagwise
from bagwise.learners.registry import REGISTRY
from tests.tables import fit_bag, mixed_table

ROOT = Path(__file__).parent.parent

FIT_ALL_AND_COUNT_COMPILATIONS = """
from numba.core import event
from bagwise.learners.registry import REGISTRY
from tests.tables import fit_bag, mixed_table
table = mixed_table()
with event.install_recorder("numba:compile") as compilations:
    print([fit_bag(name, table, 2).proba(table)[..., 0].sum().item() for name in REGISTRY])
print(len(compilations.buffer))
"""


def run_python(code, cwd=ROOT, **environment):
    command = [sys.executable, "-B", "-c", code]
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def small_package(folder, increment):
    """A copy of the decorator, with one kernel that calls another in a second module."""
    package = folder / "bagwise"
    package.mkdir(exist_ok=True)
    (package / "__init__.py").touch()
    (package / "jit.py").write_text((Path(bagwise.__file__).parent / "jit.py").read_text())
    start = "from bagwise.jit import kernel\n"
    (package / "inner.py").write_text(f"{start}@kernel\ndef add(x): return x + {increment}\n")
    (package / "outer.py").write_text(
        f"{start}from bagwise.inner import add\n@kernel\ndef call(x): return add(x)\n"
    )
    return "from bagwise.outer import call; print(call(1))"


def test_a_second_run_compiles_nothing_and_predicts_the_same():
    table = mixed_table()
    here = [fit_bag(name, table, 2).proba(table)[..., 0].sum().item() for name in REGISTRY]
    assert run_python(FIT_ALL_AND_COUNT_COMPILATIONS) == [str(here), "0"]


def test_editing_a_helper_in_another_module_reaches_its_caller(tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    assert run_python(small_package(tmp_path, 1), tmp_path, **cache) == ["2"]
    assert run_python(small_package(tmp_path, 5), tmp_path, **cache) == ["6"]


def test_kernels_run_where_no_cache_folder_can_be_made(tmp_path):
    code = small_package(tmp_path, 1)
    blocked = tmp_path / "bagwise" / "__pycache__"
    blocked.touch()  # A file in the way stops even the superuser.
    places = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"], str(blocked))
    assert run_python(code, tmp_path, **places) == ["2"]
    assert not list(tmp_path.rglob("*.nbi"))


def test_a_learner_loads_no_other_learner_and_no_scikit_learn():
    code = (
        "import sys; from tests.tables import *; fit_bag('oner', mixed_table());"
        "print(*(name in sys.modules for name in"
        " ['bagwise.learners.one_r', 'bagwise.learners.c45', 'sklearn']))"
    )
    assert run_python(code) == ["True False False"]
