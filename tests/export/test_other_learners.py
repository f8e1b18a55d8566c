"""The learners that are not plain trees, in exact C, compact C and ONNX."""

from dataclasses import replace

import numpy as np
import onnx
import pandas as pd
import pytest

from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.sampling import Sampling
from bagwise.ensemble.schemes import Recipe
from bagwise.errors import InputError
from bagwise.export import exporting
from bagwise.export.c_compiler import find_compiler
from bagwise.export.compact_c import footprint
from bagwise.export.exporting import export_ensemble
from bagwise.table.encode import make_table
from tests.export.ensembles import STRICT, awkward_rows, fit, mixed_model
from tests.tables import mixed_table, quick_learner

BAGGED = ["logistic", "svm", "mlp", "naive-bayes"]


@pytest.fixture
def assert_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "_SECONDS_OF_TIMING", 1e-9)
    monkeypatch.setenv("CC", " ".join([*find_compiler(), *STRICT]))

    def check(model, rows):
        for name, compact in (("m.c", False), ("m.onnx", False), ("m.c", True)):
            export = export_ensemble(model, tmp_path / name, verify=rows, compact=compact)
            assert export.changed_labels <= export.allowed_changes
            assert export.largest_difference < (1e-3 if compact else 1e-9)
        onnx.checker.check_model(tmp_path / "m.onnx", full_check=True)

    return check


@pytest.mark.parametrize("learner", BAGGED)
def test_a_bag_keeps_blanks_repeated_columns_weights_and_an_unseen_class(learner, assert_kept):
    table = mixed_table()
    table = table.take(np.flatnonzero((table.y != 0) | (np.cumsum(table.y == 0) == 1)))
    sampling = Sampling(max_features=4, bootstrap_features=True)
    model = fit_ensemble(Recipe(quick_learner(learner), sampling, combine="weighted"), table, 6, 0)
    assert not getattr(model.members, "seen", np.array(False)).all()
    assert_kept(replace(model, class_weights=np.array([9, 1, 1.7])), awkward_rows(300))


def test_votes_of_two_classes_keep_their_ties(assert_kept):
    table = mixed_table(classes=2)
    assert_kept(fit("logistic", table, 4, combine="vote"), table)


def test_naive_bayes_keeps_its_tails(assert_kept):
    rng = np.random.default_rng(0)
    y = np.arange(600) % 2
    X = np.column_stack([rng.normal(y, 1 + y), rng.poisson(1 + y)])
    rows = make_table(X * [[8, 1]] + np.arange(600)[:, None] % 30 * [[0, 1]], y)
    model = fit("naive-bayes", make_table(X, y), 1)
    tails = rows.take(np.flatnonzero(np.abs(np.abs(rows.values[0]) - 12) > 7.5))
    assert_kept(model, tails)


def test_a_refined_forest_keeps_its_labels_beside_every_threshold(assert_kept):
    model, rows = mixed_model("refined-forest", 1), awkward_rows(1000)
    near = model.members.keys.values * (1 + np.array([[-1e-7], [0], [3e-8], [6e-8], [2e-7]]))
    rows.values[[0, 2], 500:] = np.random.default_rng(0).choice(near.ravel(), (2, 500))
    assert_kept(replace(model, class_weights=np.array([1, 2.5, 0.7])), rows)


@pytest.mark.parametrize("learner", ["refined-forest", "svm", "naive-bayes"])
def test_a_model_that_learnt_nothing_exports(learner, assert_kept):
    table = make_table(pd.DataFrame({"a": pd.Categorical(["x"] * 12)}), ["only"] * 12)
    assert_kept(fit(learner, table, 1), table)


def test_another_linear_member_takes_at_most_a_float_for_each_weight():
    table = make_table(np.random.default_rng(0).normal(size=(100, 30)), np.arange(100) % 2)
    bag = fit("logistic", table, 22)
    assert footprint(bag).flash - footprint(bag.take([0, 1])).flash <= 20 * 4 * (30 + 2)


def test_a_bag_of_refined_forests_is_refused(tmp_path):
    with pytest.raises(InputError, match="fit it as a single model"):
        export_ensemble(mixed_model("refined-forest"), tmp_path / "m.c")


@pytest.mark.parametrize("scale", [1e300, 1e-300])
def test_weights_beyond_a_float_are_refused_in_compact_c(scale):
    table = make_table(scale * np.arange(20.0)[:, None], np.arange(20) < 10)
    with pytest.raises(InputError, match="Rescale the columns"):
        footprint(fit("logistic", table, 1))
