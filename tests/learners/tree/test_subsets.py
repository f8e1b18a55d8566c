"""Two-way splits on categories."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bagwise.ensemble.sampling import Sampler, Sampling
from bagwise.learners.registry import native_learner, registered_name
from bagwise.table.schema import Column, Schema
from bagwise.table.table import Table
from tests.naive import binary_trees as naive
from tests.tables import fit_bag, fit_single, towns_table


def one_column(codes, y):
    schema = Schema((Column("code", tuple(range(codes.max() + 1))),), tuple(range(y.max() + 1)))
    return Table(schema, codes[None].astype(float), y.astype(np.int32))


def error(members, table):
    return np.mean(members.proba(table).sum(axis=0).argmax(axis=1) != table.y)


@pytest.mark.parametrize("classes", [0, 2, 5])
@pytest.mark.parametrize(("towns", "blank"), [(9, 0), (9, 0.1), (25, 0)])
def test_the_tree_equals_its_twin(classes, towns, blank):
    table = towns_table(200, towns, blank=blank, classes=classes)
    draws = Sampler(table, Sampling(), seed=1).draws([0])
    members = native_learner("tree", random_ties=False).prepare(table)(draws)
    members.check(table.schema)
    rows, targets = draws.rows(0), np.eye(classes)[table.y] if classes else table.y[:, None]
    twin = naive.grow(table.values[:, rows], targets[rows], np.ones(200), table.schema.arities)
    assert_allclose(members.proba(table)[0], [twin(row) for row in table.values.T], atol=1e-6)


def test_with_two_classes_the_root_has_the_best_of_all_subsets():
    rng = np.random.default_rng(0)
    codes = rng.integers(8, size=2000)
    table = one_column(codes, (rng.random(2000) < rng.random(8)[codes]).astype(int))
    known, targets = np.ones(2000, bool), np.eye(2)[table.y]

    def gain(subset):
        return naive.gain(np.isin(codes, subset), known, targets, np.ones(2000))

    best = max(gain(each) for size in range(1, 5) for each in combinations(range(8), size))
    root = fit_single("tree", table).nodes(0, table.schema)[0]
    assert gain(root.categories) == pytest.approx(best)


def test_thousands_of_categories_tell_many_classes_in_a_shallow_tree():
    codes = np.arange(30_000) % 3000
    table = one_column(codes, np.random.default_rng(0).integers(40, size=3000)[codes])
    members = fit_single("tree", table)
    assert error(members, table) == 0
    assert len(members.nodes(0, table.schema)) == 2 * 40 - 1


@pytest.mark.parametrize("rows_each", [1, 3, 10])
def test_small_categories_that_tell_nothing_are_not_memorised(rows_each):
    rng = np.random.default_rng(0)
    codes = np.arange(6000) // rows_each
    table = one_column(codes, (rng.random(6000) < 0.3).astype(int))
    assert error(fit_bag("tree", table), table) > 0.25
    assert error(fit_bag("random-tree", table), table) < 0.3 - 0.02 / rows_each


def test_an_unseen_category_takes_the_heavier_branch_and_a_blank_both():
    codes = np.repeat([0, 1, 2, 3, 5], [10, 10, 10, 10, 60])
    table = one_column(codes, (codes == 5).astype(int))
    new = replace(table, values=np.array([[4, np.nan]]))
    assert_allclose(fit_single("tree", table).proba(new)[0], [[0, 1], [0.4, 0.6]])


def test_importances_count_a_subset_as_one_split():
    table = towns_table(blank=0, classes=2)
    table = replace(table, y=(table.values[0] % 3 == 0).astype(np.int32))
    assert_array_equal(fit_bag("tree", table, 2).importances(table.schema), [[1, 0, 0, 0, 0]] * 2)


@pytest.mark.parametrize("settings", [{"n_best_splits": 20}, {"max_features": 1}])
def test_randomized_trees_split_in_two_as_well(settings):
    table = towns_table()
    members = fit_bag(native_learner("tree", **settings), table)
    members.check(table.schema)
    assert {len(set(getattr(n, "children", ()))) for n in members.nodes(0, table.schema)} == {0, 2}
    multiway = fit_bag(native_learner("tree", binary_splits=False, **settings), table)
    assert error(members, towns_table(seed=1)) < error(multiway, towns_table(seed=1)) + 0.05


def test_a_tree_with_a_branch_for_each_category_keeps_its_name():
    assert registered_name(native_learner("tree", binary_splits=False, blank_pieces=1)) == "tree"
