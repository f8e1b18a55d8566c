"""The compiled trees against their slow twins, on tables that reach every way of binning."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from bagwise.ensemble.sampling import Sampler, Sampling
from bagwise.learners.registry import native_learner
from bagwise.learners.tree.builder import make_builder
from bagwise.learners.tree.histogram import make_workspace
from bagwise.learners.tree.ranks import rank_table
from bagwise.learners.tree.root import start_tree
from bagwise.learners.tree.search import make_search
from bagwise.table.encode import make_table
from tests.naive import trees as naive
from tests.tables import mixed_frame


def blanks(seed):
    return mixed_frame(260, seed=seed, blank=0.15)


def many_values(seed):
    """Ranks too wide for a byte, and enough rows for two passes of the radix sort."""
    X, y = mixed_frame(460, seed=seed, blank=0, classes=2)
    return X[["length", "rooms"]], y


def binary_columns(seed):
    """One-hot columns, one that is mostly 1, and blanks that make the weights fractional."""
    X, y = mixed_frame(260, seed=seed)
    codes = np.random.default_rng(seed).integers(12, size=len(y))
    one_hot = pd.get_dummies(codes, prefix="is", dtype=float)
    return one_hot.assign(usual=X.colour != "red", rooms=X.rooms), y


def many_categories(seed):
    X, y = mixed_frame(260, seed=seed, classes=5)
    rng = np.random.default_rng(seed)
    town = pd.Categorical.from_codes(rng.integers(-1, 14, size=len(y)), range(16))
    street = pd.Categorical.from_codes(rng.integers(300, size=len(y)), range(300))
    return X.assign(town=town, street=street), y


@pytest.fixture(params=[blanks, many_values, binary_columns, many_categories])
def case(request):
    """A table, one bootstrap draw from its leading rows, and those rows repeated."""
    table = make_table(*request.param(0))
    draws = Sampler(table, Sampling(), seed=1).draws([0])
    draws.counts[:, -60:] = 0
    return table, draws, naive.Rows.of(table, draws.rows(0))


def assert_predicts_like(twin, learner, table, draws):
    members = learner.prepare(table)(draws)
    members.check(table.schema)
    expected = [twin.proba(row) for row in table.values.T]
    assert_allclose(members.proba(table)[0], expected, atol=1e-6)


def test_the_unpruned_tree_equals_its_twin(case):
    table, draws, rows = case
    learner = native_learner("random-tree", max_features=None)
    assert_predicts_like(naive.gain_tree(rows), learner, table, draws)


def test_c45_equals_its_twin_before_and_after_pruning(case):
    table, draws, rows = case
    grown = naive.collapsed(naive.c45_grown(rows, rows))
    assert_predicts_like(grown, native_learner("c45", prune=False), table, draws)
    assert_predicts_like(naive.c45_pruned(grown, rows, []), native_learner("c45"), table, draws)


def test_laplaces_correction_adds_a_row_of_each_class_to_every_leaf(case):
    table, draws, rows = case
    twin = naive.laplace_corrected(naive.collapsed(naive.c45_grown(rows, rows)))
    assert_predicts_like(twin, native_learner("c45", prune=False, laplace=True), table, draws)


@pytest.mark.parametrize("blank", [0, 0.15])
def test_c45_raises_subtrees_as_its_twin_does(blank):
    raisings = []
    for seed in range(6):
        X, y = mixed_frame(260, seed=seed, blank=blank)
        table = make_table(X.round(0), y)
        draws = Sampler(table, Sampling(), seed).draws([0])
        rows = naive.Rows.of(table, draws.rows(0))
        twin = naive.c45_pruned(naive.collapsed(naive.c45_grown(rows, rows)), rows, raisings)
        assert_predicts_like(twin, native_learner("c45"), table, draws)
    assert len(raisings) >= 3


def test_reptree_holds_out_a_stratified_third_and_equals_its_twin(case):
    table, draws, rows = case
    learner, ranked = native_learner("reptree"), rank_table(table)
    rules, pruning = learner.plan(table.schema, table.schema.n_columns)
    tree = make_builder(ranked, 2 * table.n_rows, table.schema.n_classes)
    work = make_workspace(2 * table.n_rows, table.schema.n_classes)
    search = make_search(ranked, rules, table.schema.n_columns)
    start_tree(ranked, work, search, tree, pruning, draws, draws.weights(table))
    drawn, weights = (each[: tree.nodes[0]["stop"]] for each in (tree.rows, tree.weights))
    growing, held_out = (
        naive.Rows.of(table, drawn[part], abs(weights[part])) for part in (weights > 0, weights < 0)
    )
    assert_allclose(growing.totals() + held_out.totals(), rows.totals())
    assert_allclose(held_out.totals(), rows.totals() / 3, atol=0.7)
    assert_predicts_like(naive.rep_tree(growing, held_out), learner, table, draws)


def test_the_stump_equals_its_twin(case):
    table, draws, rows = case
    members = native_learner("stump").prepare(table)(draws)
    members.check(table.schema)
    assert_allclose(members.proba(table)[0], naive.stump_proba(rows, table.values))
