import importlib
import sys
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from bagwise.learners.resolve import as_learner
from bagwise.table.encode import make_table
from bagwise.workflows.study.fits import _Inputs
from bagwise.workflows.study.keys import learner_key, table_key
from tests.tables import mixed_table

MINE = """
from sklearn.dummy import DummyClassifier
LIMIT = 1
def helper(): return LIMIT
class Mine(DummyClassifier):
    depth = 2
    def fit(self, X, y): return super().fit(X[:helper()], y[:3])
"""
EDITS = [
    ("LIMIT = 1", "LIMIT = 2"),
    ("return LIMIT", "return -LIMIT"),
    ("= 2", "= 5"),
    (":3", ":4"),
]


def key_of(estimator):
    return learner_key(as_learner(estimator))


def piped(function=np.abs, **settings):
    return make_pipeline(FunctionTransformer(function), LogisticRegression(**settings))


def test_a_table_is_keyed_by_all_of_its_content():
    table = replace(mixed_table(), source=None)
    nudged = table.values.copy()
    nudged[4, -1] = 1e-9
    others = [
        replace(table, values=nudged),
        replace(table, y=table.y[::-1]),
        replace(table, weights=np.arange(120.0)),
        replace(table, groups=np.arange(120) // 2),
        mixed_table(),
    ]
    assert table_key(table) == table_key(replace(mixed_table(), source=None))
    assert len(set(map(table_key, [table, *others]))) == 6


def test_a_learners_version_and_settings_are_in_its_key(monkeypatch):
    before = key_of("tree")
    assert key_of("tree") == before != key_of("random-tree")
    monkeypatch.setattr(type(as_learner("tree")), "version", 99)
    assert key_of("tree") != before


def test_every_parameter_of_a_pipeline_counts_but_an_earlier_fit_does_not():
    def power(exponent):
        return lambda X: X**exponent

    functions = [np.sin, lambda X: X + 1, lambda X: X + 2, power(2), power(3)]
    functions += [partial(np.round, decimals=1), partial(np.round, decimals=2)]
    functions += [cache(power(4)), cache(power(5))]
    keys = [key_of(each) for each in [piped(), piped(C=2), *map(piped, functions)]]
    assert len(set(keys)) == len(keys)
    assert key_of(piped().fit([[0], [1]], [0, 1])) == keys[0]
    assert key_of(piped(power(2))) == keys[5]


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_to_the_users_file_changes_the_key(tmp_path, edit):
    def key_from(source):
        (tmp_path / "mine.py").write_text(source)
        return key_of(f"{tmp_path}/mine.py:Mine")

    assert key_from(MINE) == key_from(MINE) != key_from(MINE.replace(*edit))


@pytest.mark.parametrize(
    "line",
    ["import my_helpers", "from my_helpers import RATE", "def later():\n    import my_helpers"],
)
def test_an_edit_to_a_module_that_the_user_imports_changes_the_key(tmp_path, monkeypatch, line):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "mine.py").write_text(f"{line}\n{MINE}")
    keys = set()
    for text in ("RATE = 1", "RATE = 20"):
        (tmp_path / "my_helpers.py").write_text(text)
        importlib.invalidate_caches()
        keys.add(key_of(f"{tmp_path}/mine.py:Mine"))
        sys.modules.pop("my_helpers", None)
    assert len(keys) == 2


def test_a_constant_that_is_read_from_elsewhere_changes_the_key(tmp_path, monkeypatch):
    source = MINE.replace("LIMIT = 1", "import os; LIMIT = os.environ['LIMIT']")
    (tmp_path / "mine.py").write_text(source)
    keys = []
    for limit in "112":
        monkeypatch.setenv("LIMIT", limit)
        keys.append(key_of(f"{tmp_path}/mine.py:Mine"))
    assert keys[0] == keys[1] != keys[2]


@pytest.mark.parametrize("edit", EDITS)
def test_in_a_notebook_only_what_the_estimator_uses_counts(edit):
    def key_from(source):
        cells = {"__name__": "__main__"}
        exec(source, cells)
        return key_of(cells["Mine"]())

    assert key_from(f"unrelated = 3\n{MINE}") == key_from(MINE) != key_from(MINE.replace(*edit))


def test_keys_are_the_same_in_every_process_so_that_studies_resume():
    table = make_table(np.array([[1.5, 0], [2, 1]]), ["a", "b"])
    assert table_key(table) == "c23391fc5ed2d4951af76bd7b54a2201"
    assert learner_key(as_learner("c45")) == "fc1b8ddd7789a473f99bfbe82a454808"


def test_the_order_of_a_frames_categories_is_part_of_its_key():
    def key(order):
        X = pd.DataFrame({"size": pd.Categorical(["small", "large"] * 10, order)})
        table = replace(make_table(X, [0, 1] * 10), source=X)
        return table_key(_Inputs(table)._own)

    assert key(["small", "large"]) == key(["small", "large"]) != key(["large", "small"])
