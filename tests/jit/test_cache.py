"""Kernels compile once, never go stale, and do without a cache if they must."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bagwise.learners.registry import REGISTRY
from tests.tables import fit_bag, mixed_table

ROOT = Path(__file__).parents[2]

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


def small_package(folder, **changes):
    """Write a package whose one kernel depends on other files in every way."""
    parts = {"step": 1, "offset": 10, "weight": 100, "fields": "a b", "note": ""} | changes
    start = "import numpy as np\nfrom bagwise.jit import kernel\n"
    files = {
        "__init__": "from small.helper import add\nOFFSET = {offset}",
        "helper": start + "@kernel\ndef add(x): return x + {step}",
        "pair": "from collections import namedtuple\nPair = namedtuple('Pair', '{fields}')",
        "weights": start + "TABLE = np.zeros(2000)\nTABLE[1000] = {weight}",
        "outer": start + "from small import OFFSET, add, weights\n# {note}\n"
        "@kernel\ndef call(pair): return add(pair.a) + OFFSET + int(weights.TABLE[1000])",
    }
    (folder / "small").mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / "small" / f"{name}.py").write_text(text.format(**parts))
    return folder


def run_small(folder, cache):
    """The kernel's result, and whether it was compiled."""
    code = (
        "from small.outer import call; from small.pair import Pair;"
        "print(call(Pair(0, 1000)), len(call.stats.cache_misses), sep='\\n')"
    )
    result, misses = run_python(code, folder, NUMBA_CACHE_DIR=str(cache))
    return int(result), misses != "0"


@pytest.fixture(scope="module")
def filled_cache(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    assert run_small(small_package(tmp_path_factory.mktemp("first")), cache) == (111, True)
    return cache


def test_a_second_run_compiles_nothing_and_predicts_the_same():
    table = mixed_table()
    here = [fit_bag(name, table, 2).proba(table)[..., 0].sum().item() for name in REGISTRY]
    assert run_python(FIT_ALL_AND_COUNT_COMPILATIONS) == [str(here), "0"]


def test_another_install_of_the_same_kernels_compiles_nothing(tmp_path, filled_cache):
    assert run_small(small_package(tmp_path, note="moved\n\n"), filled_cache) == (111, False)


@pytest.mark.parametrize(
    ("change", "result"),
    [({"step": 2}, 112), ({"offset": 20}, 121), ({"weight": 200}, 211), ({"fields": "b a"}, 1111)],
)
def test_an_edit_in_another_file_reaches_the_kernel(tmp_path, filled_cache, change, result):
    assert run_small(small_package(tmp_path, **change), filled_cache) == (result, True)


def test_damaged_files_are_compiled_and_written_again(tmp_path, filled_cache):
    cache = shutil.copytree(filled_cache, tmp_path / "cache")
    for path in cache.glob("*/*"):
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 1
        path.write_bytes(content if path.name.startswith("call") else content[:100])
    assert run_small(small_package(tmp_path), cache) == (111, True)
    assert run_small(tmp_path, cache) == (111, False)


def test_kernels_run_where_no_cache_folder_can_be_made(tmp_path):
    (tmp_path / "blocked").touch()  # A file in the way stops even the superuser.
    assert run_small(small_package(tmp_path), tmp_path / "blocked") == (111, True)


def test_a_learner_loads_no_other_learner_and_no_scikit_learn():
    code = (
        "import sys; from tests.tables import *; fit_bag('oner', mixed_table());"
        "print(*(name in sys.modules for name in"
        " ['bagwise.learners.one_r', 'bagwise.learners.c45', 'sklearn']))"
    )
    assert run_python(code) == ["True False False"]
