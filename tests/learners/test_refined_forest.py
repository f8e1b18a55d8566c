from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression

import bagwise
from bagwise.export.compact_c import footprint
from bagwise.learners.common.float32 import as_singles, last_double, roundest
from bagwise.learners.refined.conditions import TrainingRows, make_features
from bagwise.learners.refined.layout import refined_flash
from bagwise.learners.refined.pool import grow_pool
from bagwise.learners.refined.refit import Ridge, softmax
from bagwise.learners.refined.select import TreeSelector
from bagwise.learners.refined_forest import held_out_splits
from tests.tables import mixed_frame, mixed_table


def grown(table, flash):
    features = make_features(table, np.arange(table.schema.n_columns, dtype=np.int32))
    rows, rng = TrainingRows(features, table.y, np.ones(table.n_rows)), np.random.default_rng(0)
    selection = TreeSelector(grow_pool(rows, 45, rng), rows, table.schema, 0.3, rng)
    selection.grow_to(flash, flash)
    return selection, rows


def test_each_condition_sends_rows_where_their_ranks_say():
    table = mixed_table(400)
    table.values[4] = np.nan_to_num(table.values[4]) + 1e6  # No blanks, and few digits to spare.
    conditions, starts, feature_of, ranks = make_features(table, np.arange(5, dtype=np.int32))
    for index, (column, key, blank_left) in enumerate(zip(*conditions, strict=True)):
        x = as_singles(table.values[column])
        right = x != key if table.schema.arities[column] else x > key
        by_rank = ranks[feature_of[index]] > index - starts[feature_of[index]]
        assert_array_equal(by_rank, np.where(np.isnan(x), not blank_left, right))


def test_thresholds_are_round_and_have_an_exact_twin_in_doubles():
    low, high = np.array([[2.25, 2.75], [-0.8, -0.7], [-1, 3], [1000.1, 1030]]).T
    assert roundest(low, high).tolist() == [2.5, -0.75, 2, 1024]
    thresholds = np.random.default_rng(0).normal(size=200).astype(np.float32)
    last = last_double(thresholds)
    assert (as_singles(last) == thresholds).all()
    assert (as_singles(np.nextafter(last, np.inf)) > thresholds).all()


def test_refitting_is_ridge_logistic_regression_on_the_leaves():
    selection, rows = grown(mixed_table(300, classes=2), 900)
    forest, leaves = selection.forest, selection.leaves
    assert_array_equal(forest.trees.leaves(rows.features), leaves)
    indicators = np.eye(len(forest.values))[leaves + forest.trees.starts[:-1, None]].sum(axis=0)
    theirs = LogisticRegression(C=1 / 3, tol=1e-9).fit(indicators, rows.y).predict_proba(indicators)
    ours = softmax(forest.refitted(leaves, rows, Ridge(3.0), 300).scores(leaves))
    assert_allclose(ours, theirs, atol=0.01)


@pytest.mark.parametrize(("budget", "classes", "columns"), [(900, 2, [0, 2]), (1300, 5, range(5))])
def test_the_learner_counts_the_bytes_that_the_export_does(budget, classes, columns):
    X, y = mixed_frame(500, classes=classes)
    model = bagwise.RefinedForest(max_flash=budget, random_state=0).fit(X.iloc[:, columns], y)
    members, schema = model.ensemble_.members, model.ensemble_.schema
    nodes = [node for tree in members.trees(0) for node in tree if node.link]
    tested, keys, _ = np.transpose(list({node[1:4] for node in nodes}))
    sizes = members.sizes.values.astype(int)
    counted = refined_flash(tested.astype(int), keys.astype("f4"), schema.arities, sizes, classes)
    assert counted == footprint(model.ensemble_).flash <= budget


def test_it_beats_whole_trees_of_its_size_with_probabilities_that_hold():
    (X, y), (X_new, y_new) = mixed_frame(1500), mixed_frame(4000, seed=1)
    model = bagwise.RefinedForest(max_flash="1.5kB", random_state=0).fit(X, y)
    plain = bagwise.BaggingClassifier("reptree", 1, random_state=0).fit(X, y)
    assert footprint(plain.ensemble_).flash > 1300
    assert model.score(X_new, y_new) > plain.score(X_new, y_new) + 0.01
    assert model.predict_proba(X_new).max(axis=1).mean() == pytest.approx(
        model.score(X_new, y_new), abs=0.04
    )


def test_a_blank_can_be_what_matters():
    X = pd.DataFrame({"n": [1.0, 2, np.nan, 3] * 30, "c": pd.Categorical(["a", None, "b"] * 40)})
    y = X.n.isna() | X.c.isna()
    assert bagwise.RefinedForest(max_flash=900, random_state=0).fit(X, y).score(X, y) == 1


def test_the_search_holds_out_whole_groups_or_the_latest_rows():
    table, rng = mixed_table(), np.random.default_rng(0)
    groups = np.arange(120, dtype=np.int32) % 12
    for train, held in held_out_splits(replace(table, groups=groups), rng):
        assert not set(groups[train]) & set(groups[held])
    [(train, held)] = held_out_splits(replace(table, times=np.arange(120.0)), rng)
    assert train.max() < held.min()


@pytest.mark.parametrize(
    ("budget", "message"), [("lots", "positive number"), (300, "at least"), (700, "at least 7")]
)
def test_an_impossible_budget_is_refused(budget, message):
    with pytest.raises(bagwise.InputError, match=message):
        bagwise.RefinedForest(max_flash=budget).fit(*mixed_frame())
