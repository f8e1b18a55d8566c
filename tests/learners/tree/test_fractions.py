"""Trees on many rows with missing values."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bagwise.ensemble.sampling import SINGLE, Sampler
from bagwise.learners.registry import native_learner
from bagwise.learners.tree import fractions
from bagwise.table.encode import make_table
from tests.tables import fit_bag, fit_single, mixed_table


def error(members, test):
    return np.mean(members.proba(test).sum(axis=0).argmax(axis=1) != test.y)


@pytest.mark.parametrize(("fit", "least"), [(fit_bag, 1 / 2), (fit_single, 1 / 16)])
@pytest.mark.parametrize("name", ["tree", "reptree"])
def test_bounded_trees_keep_all_weight_and_err_as_exact_ones_do(name, fit, least, monkeypatch):
    train, test = mixed_table(3000, blank=1 / 3), mixed_table(3000, blank=1 / 3, seed=1)
    learner = native_learner(name, binary_splits=False) if name == "tree" else name
    bounded = fit(learner, train)
    bounded.check(train.schema)
    weights, is_leaf = bounded.weights.part(0), bounded.widths.part(0) == 0
    assert_array_equal(weights % least, 0)
    assert weights[is_leaf].sum() == weights[0] == (3000 if name == "tree" else 2000)
    monkeypatch.setattr(fractions, "MOST_EXACT_WEIGHT", np.inf)
    assert error(bounded, test) < error(fit(learner, train), test) + 0.02


def test_a_rows_pieces_are_apportioned_by_the_branches_shares():
    x = np.repeat([0, 1, np.nan], [900, 300, 100])
    members = fit_single("tree", make_table(x[:, None], np.repeat([0, 1, 0], [900, 300, 100])))
    assert members.weights.values.tolist() == [1300, 975, 325]


@pytest.mark.parametrize(
    ("name", "n_right", "share"), [("tree", 900, 0.5), ("tree", 300, 0), ("random-tree", 900, 0)]
)
def test_in_a_bag_a_row_is_halved_only_at_a_balanced_split(name, n_right, share):
    sizes = [1000, n_right, 100]
    table = make_table(np.repeat([0, 1, np.nan], sizes)[:, None], np.repeat([0, 1, 0], sizes))
    draws = Sampler(table, SINGLE, seed=0).draws([0])._replace(shuffled=True)
    members = native_learner(name).prepare(table)(draws)
    assert members.weights.values[2] == n_right + 100 * share


def test_a_whole_weight_is_still_a_repeated_row():
    table, counts = mixed_table(800, blank=1 / 3), np.arange(800) % 3 + 1
    weighted = fit_single("tree", replace(table, weights=counts.astype(float)))
    repeated = fit_single("tree", table.take(np.repeat(np.arange(800), counts)))
    assert_allclose(weighted.proba(table), repeated.proba(table))
