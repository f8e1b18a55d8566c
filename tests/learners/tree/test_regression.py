"""Trees for a numeric target. Their twin is in test_subsets.py."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.ensemble import BaggingRegressor, ExtraTreesRegressor, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from bagwise.estimators.from_sklearn import native_forest
from bagwise.learners.registry import native_learner
from bagwise.table.schema import Column, Schema
from bagwise.table.table import Table
from tests.tables import fit_bag, fit_single, towns_table


def numeric_table(X, y):
    schema = Schema(tuple(Column(f"x{index}") for index in range(X.shape[1])), ())
    return Table(schema, np.ascontiguousarray(X.T, dtype=float), np.asarray(y, dtype=float))


def test_a_shallow_tree_and_its_importances_equal_scikit_learns():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(n, size=3000) for n in (2, 10, 300, 10**5)])
    y = (X / X.max(axis=0)) @ [1, 2, 3, 4] + rng.normal(size=3000)
    table, theirs = numeric_table(X, y), DecisionTreeRegressor(max_depth=4).fit(X, y)
    ours = fit_single(native_learner("tree", max_depth=4), table)
    assert_allclose(ours.proba(table)[0, :, 0], theirs.predict(X))
    assert_allclose(ours.importances(table.schema)[0], theirs.feature_importances_)


@pytest.mark.parametrize("name", ["tree", "forest-tree"])
@pytest.mark.parametrize(
    ("scale", "offset"), [(1e9, 0), (1e-9, 0), (1, 1e9), (1e306, 0), (1e-300, 0)]
)
def test_the_targets_unit_and_offset_change_no_split(name, scale, offset):
    table = towns_table(1500, classes=0)
    table = replace(table, y=table.y.round(1))  # So that many gains tie.
    plain, moved = (
        fit_bag(name, replace(table, y=y), 3) for y in (table.y, table.y * scale + offset)
    )
    for part in "columns", "keys", "links":
        assert_array_equal(getattr(moved, part).values, getattr(plain, part).values)
    assert_allclose((moved.proba(table) - offset) / scale, plain.proba(table), atol=1e-5)
    assert_allclose(moved.importances(table.schema), plain.importances(table.schema), atol=1e-5)


def test_an_outlier_does_not_hide_the_other_targets():
    x = np.arange(200.0)
    table = numeric_table(x[:, None], np.where(x == 77, 1e30, np.sin(x)))
    assert_array_equal(fit_single("tree", table).proba(table)[0, :, 0], table.y)


def test_a_constant_target_gives_one_leaf():
    table = numeric_table(np.arange(20)[:, None], np.full(20, 0.1))
    assert fit_single("tree", table).describe(0, table.schema) == "always: 0.1 (weight 20)"


def test_a_whole_weight_is_a_repeated_row():
    table, counts = towns_table(300, classes=0), np.arange(300) % 3 + 1
    weighted = fit_single("tree", replace(table, weights=counts.astype(float)))
    repeated = fit_single("tree", table.take(np.repeat(np.arange(300), counts)))
    assert_allclose(weighted.proba(table), repeated.proba(table), atol=1e-9)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_leaf_without_a_finite_value_is_refused(value):
    table = towns_table(50, classes=0)
    members = fit_single("tree", table)
    members.leaves.values[0] = value
    with pytest.raises(ValueError, match="no value"):
        members.check(table.schema)


@pytest.mark.parametrize("kind", [RandomForestRegressor, ExtraTreesRegressor, BaggingRegressor])
def test_a_forest_of_scikit_learns_converts_with_its_predictions(kind):
    table = towns_table(100, classes=0)
    theirs = kind(n_estimators=3, max_features=0.8, random_state=0).fit(table.values.T, table.y > 0)
    ours, new = native_forest(theirs), towns_table(200, classes=0, seed=1).values
    ours.members.check(ours.schema)
    assert_allclose(ours.predict(Table(ours.schema, new)), theirs.predict(new.T))


def test_a_sparse_matrix_gives_the_dense_tables_trees():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 30)).round(1) * (rng.random((300, 30)) < 0.2)
    dense = numeric_table(X, X[:, :5].sum(axis=1) + rng.normal(size=300))
    sparse = replace(dense, values=dense.values[:0], source=csr_array(X))
    assert_allclose(
        fit_bag("tree", sparse, 3).proba(sparse), fit_bag("tree", dense, 3).proba(dense)
    )
