"""Where predictions differ from the first release's on purpose, and so a study's keys do too."""

from pathlib import Path

import numpy as np
import pytest

import bagwise
from bagwise.learners.registry import REGISTRY, native_learner
from bagwise.table.encode import make_table
from tests.tables import mixed_frame, mixed_table

TINY = Path(__file__).with_name("tiny-values.csv")


def corrected(table):
    return {name for name in REGISTRY if native_learner(name).corrections(table)}


@pytest.mark.parametrize("name", ["c45", "part"])
def test_a_column_of_tiny_values_is_used_even_beside_an_outlier(name):
    X, y = bagwise.read_data(TINY)
    usual = bagwise.make_learner(name).fit(X * 1e9, y).score(X * 1e9, y)
    assert bagwise.make_learner(name).fit(X, y).score(X, y) == usual > 0.9
    X.iloc[0] = -999
    assert bagwise.make_learner(name).fit(X, y).score(X, y) == usual


def test_only_the_learners_that_a_table_affects_are_corrected():
    assert corrected(mixed_table()) == corrected(mixed_table(2000, blank=0)) == set()
    assert corrected(mixed_table(2000)) == {"tree", "random-tree", "reptree"}
    X, y = mixed_frame()
    assert corrected(make_table(X.assign(length=X.length * 1e-9), y)) == {"c45", "part", "nbtree"}
    assert corrected(make_table(X.assign(seldom=np.arange(120) // 118 * 5.0), y)) == {"mlp"}


@pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")
def test_a_study_computes_corrected_cells_again(tmp_path, monkeypatch):
    def study():
        options = {"cv": "1x2", "members": 2, "out": tmp_path}
        return bagwise.run_study({"tiny": bagwise.read_data(TINY)}, "c45,stump", **options)

    with monkeypatch.context() as released:
        released.setattr(type(native_learner("c45")), "corrections", lambda *_: [])
        study()
    assert study().computed == 4  # c45, single and bagged, on two folds
