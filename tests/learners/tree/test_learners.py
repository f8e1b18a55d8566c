"""The tree learners' settings, and the tables that strain them."""

import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import bagwise
from bagwise import BaggingClassifier
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.schemes import single_recipe
from bagwise.errors import InputError
from bagwise.learners.registry import native_learner
from bagwise.learners.tree import grow
from bagwise.learners.tree.view import Split
from bagwise.table.encode import make_table
from tests.tables import fit_bag, fit_single, mixed_frame, mixed_table

TREES = ["tree", "random-tree", "c45", "reptree", "stump"]


def roots(table, name, members=400, **settings):
    """The first split of trees that differ only in their seeds."""
    if name == "c45":
        settings["prune"] = False  # Raising would put another split first.
    fitted = Trainer(single_recipe(native_learner(name, **settings)), table, 0).fit(range(members))
    return [fitted.nodes(member, table.schema)[0] for member in range(members)]


def depth_of(members, schema):
    depths = Counter()
    for index, node in enumerate(members.nodes(0, schema)):
        for child in node.children if isinstance(node, Split) else ():
            depths[child] = depths[index] + 1
    return max(depths.values(), default=0)


def graded_table(n_columns=9):
    """Each column tells the class less well than the one before."""
    y = np.arange(400) % 2
    X = np.array([y ^ (np.arange(400) < 10 * (1 + column)) for column in range(n_columns)]).T
    return make_table(X, y)


@pytest.mark.parametrize(
    ("max_features", "n_searched"), [(None, 9), ("log2", 4), ("sqrt", 3), (2, 2), (0.7, 6), (50, 9)]
)
@pytest.mark.parametrize("name", ["tree", "c45", "stump"])
def test_a_node_sees_max_features_columns(name, max_features, n_searched):
    chosen = [root.column for root in roots(graded_table(), name, max_features=max_features)]
    assert chosen.count(0) / len(chosen) == pytest.approx(n_searched / 9, abs=0.07)
    assert max(chosen) <= 9 - n_searched


def test_columns_are_drawn_until_one_has_a_gain():
    y = np.arange(40) % 2
    table = make_table(np.column_stack([np.zeros((40, 20)), np.arange(40) // 20, y]), y)
    assert {root.column for root in roots(table, "random-tree", 30, max_features=1)} == {21}


@pytest.mark.parametrize("name", ["tree", "c45", "stump"])
def test_with_skip_constant_only_columns_that_vary_count_as_drawn(name):
    graded = graded_table()
    table = make_table(np.column_stack([graded.values.T, np.zeros((400, 27))]), graded.y)
    for skip_constant, low, high in (True, 0.26, 0.4), (False, 0.07, 0.2):
        chosen = roots(table, name, max_features=3, skip_constant=skip_constant)
        assert low < np.mean([root.column == 0 for root in chosen]) < high


def test_a_forest_skips_constant_columns():
    assert (
        BaggingClassifier("tree", 2, scheme="forest").fit(*mixed_frame()).estimator_.skip_constant
    )


def test_laplaces_correction_is_saved_and_exported(tmp_path):
    X, y = mixed_frame()
    bag = BaggingClassifier("c45(laplace=True)", 3, random_state=0).fit(X, y)
    assert bag.predict_proba(X).min() > 0
    bagwise.save_model(bag, tmp_path / "model")
    loaded = bagwise.load_model(tmp_path / "model")
    assert loaded.estimator_.laplace
    assert_array_equal(loaded.predict_proba(X), bag.predict_proba(X))
    bagwise.export_model(loaded, tmp_path / "model.onnx", verify=X)


def test_ties_between_columns_go_to_the_first_or_follow_the_seed():
    y = np.arange(40) % 2
    table = make_table(np.column_stack([y, y, y]), y)
    assert {root.column for root in roots(table, "tree", 30, random_ties=False)} == {0}
    counts = Counter(root.column for root in roots(table, "tree", 300))
    assert_allclose([counts[column] for column in range(3)], 100, atol=25)


@pytest.mark.parametrize("name", ["tree", "c45", "stump"])
def test_randomization_picks_uniformly_among_the_best_splits(name):
    counts = Counter(root.column for root in roots(graded_table(), name, n_best_splits=4))
    assert sorted(counts) == [0, 1, 2, 3]
    assert_allclose(list(counts.values()), 100, atol=30)


def test_every_threshold_is_a_candidate_for_randomization():
    table = make_table(np.arange(100.0)[:, None], np.arange(100) >= 50)
    thresholds = {root.threshold for root in roots(table, "stump", 100, n_best_splits=3)}
    assert thresholds == {48.5, 49.5, 50.5}


@pytest.mark.parametrize("name", ["tree", "reptree"])
def test_max_depth_limits_the_depth(name):
    table = mixed_table(2000)
    assert depth_of(fit_single(name, table), table.schema) > 2
    assert depth_of(fit_single(native_learner(name, max_depth=2), table), table.schema) == 2


@pytest.mark.parametrize(
    ("name", "smaller"),
    [
        ("c45", {"confidence": 0.001}),
        ("c45", {"min_leaf_weight": 30}),
        ("reptree", {"min_leaf_weight": 60}),
        ("reptree", {"n_folds": 50}),
    ],
)
def test_stricter_settings_give_smaller_trees(name, smaller):
    usual, strict = (
        fit_bag(native_learner(name, **settings), mixed_table(600)) for settings in ({}, smaller)
    )
    assert strict.nbytes < 0.8 * usual.nbytes


@pytest.mark.parametrize(
    ("name", "setting", "values"),
    [
        ("stump", "max_features", [0, 1.5, -1, "auto", True, np.nan]),
        ("tree", "n_best_splits", [0, 2.5, 10**9]),
        ("tree", "max_depth", [0, 1.5, "deep"]),
        ("tree", "random_ties", ["yes", None]),
        ("tree", "binary_splits", ["yes"]),
        ("tree", "blank_pieces", [0, 1.5, 17]),
        ("stump", "skip_constant", ["yes"]),
        ("c45", "confidence", [0, 0.6, "low", np.nan]),
        ("c45", "prune", ["no"]),
        ("c45", "laplace", ["no"]),
        ("c45", "min_leaf_weight", [0, -1, np.inf, None]),
        ("reptree", "n_folds", [1, 2.5]),
    ],
)
def test_a_bad_setting_is_named(name, setting, values):
    for value in values:
        with pytest.raises(InputError, match=setting):
            native_learner(name, **{setting: value})


@pytest.mark.parametrize("n_blank", [0, 200])
def test_a_tree_thousands_of_levels_deep_fits_predicts_loads_and_prints(n_blank):
    x = np.append(np.arange(2500.0), np.full(n_blank, np.nan))
    table = make_table(x[:, None], np.arange(len(x)) % 2)
    members = fit_single("tree", table)
    assert depth_of(members, table.schema) > 2000
    members = type(members).from_arrays(members.to_arrays(), table.schema)
    proba = members.proba(table)[0]
    assert_array_equal(proba[:2500].argmax(axis=1), table.y[:2500])
    assert_allclose(proba.sum(axis=1), 1)
    assert len(members.describe(0, table.schema)) < 2_000_000


@pytest.mark.parametrize("name", TREES)
def test_a_trees_size_follows_its_rows_and_not_the_categories(name):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            column: pd.Categorical.from_codes(rng.integers(used, size=6000), range(5000))
            for column, used in (("a", 1000), ("b", 900))
        }
    )
    table = make_table(X, rng.integers(2, size=6000))
    members = fit_single(name, table)
    members.check(table.schema)
    assert len(members.widths.values) < 2 * table.n_rows


def test_fractional_rows_may_make_more_nodes_than_are_allocated_at_first(monkeypatch):
    enlarged, doubled = set(), grow._doubled
    monkeypatch.setattr(grow, "_doubled", lambda old: enlarged.add(old.ndim) or doubled(old))
    table = mixed_table(400, blank=0.4)
    table = replace(table, weights=np.full(400, 50.0))
    members = fit_single("tree", table)
    assert enlarged == {1, 2}
    members.check(table.schema)


@pytest.mark.parametrize("name", TREES)
def test_neighbouring_floats_are_told_apart(name):
    low = np.array([1e12, -1.7e308, 1.7e308])
    for pair in zip(low, np.nextafter(low, np.inf), strict=True):
        table = make_table(np.tile(pair, 10)[:, None], [0, 1] * 10)
        assert_array_equal(fit_single(name, table).proba(table)[0].argmax(axis=1), table.y)


@pytest.mark.parametrize("scale", [1e-300, 1e-7, 1e40, 1e300])
@pytest.mark.parametrize("name", TREES)
def test_extreme_row_weights_give_valid_trees(name, scale):
    table = mixed_table(40)
    for weights in np.full(40, scale), np.where(np.arange(40) % 2, scale, 1.0):
        members = fit_single(name, replace(table, weights=weights))
        members.check(table.schema)
        assert_allclose(members.proba(table).sum(axis=2), 1)


def for_dense_tables(kernel):
    """Count the signatures for classes. A table with numeric targets ends in their array."""
    others = "Sparse(", "none, array(float64, 1d, C))"
    return sum(not any(part in str(each) for part in others) for each in kernel.signatures)


def test_each_kernel_is_compiled_for_one_signature():
    for name in TREES:
        for table in mixed_table(300), graded_table(1), mixed_table().take(slice(0, 1)):
            members = fit_bag(name, table, 2)
            members.proba(table), members.total(table, np.ones(2), True)
    signatures = {
        name: max(for_dense_tables(value), for_dense_tables(value._callee))
        for module in list(sys.modules)
        if module.startswith(("bagwise.learners.tree.", "bagwise.learners.stump"))
        for name, value in vars(sys.modules[module]).items()
        if hasattr(value, "py_func")
    }
    assert signatures.pop("_from_histogram") <= 4  # Ranks from two places, two kinds of target.
    for name in "label_targets", "scan_targets":
        assert signatures.pop(name) <= 2
    for name in "_grow", "start_tree", "traverse":  # With pruning and without.
        assert signatures.pop(name) <= 2
    assert max(signatures.values()) == 1, signatures
