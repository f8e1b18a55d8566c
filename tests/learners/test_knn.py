from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.sampling import Sampling
from bagwise.ensemble.schemes import Recipe
from bagwise.errors import InputError
from bagwise.learners.knn import KnnLearner
from bagwise.table.encode import make_table
from tests.naive import knn as naive
from tests.tables import fit_bag, fit_single, mixed_table


def assert_members_match_twins(table, new_rows, n_neighbors=1, **sampling):
    recipe = Recipe(KnnLearner(n_neighbors=n_neighbors), Sampling(**sampling))
    draws, members = Trainer(recipe, table, seed=0).fit_batch(range(4))
    for member, proba in enumerate(members.proba(new_rows)):
        assert_allclose(proba, naive.proba(table.take(draws.rows(member)), new_rows, n_neighbors))


@pytest.mark.parametrize("n_neighbors", [1, 2, 7, 1000])
@pytest.mark.parametrize("blank", [0, 0.3])
def test_members_match_their_slow_twins(n_neighbors, blank):
    new_rows = mixed_table(50, seed=1, blank=blank)
    assert_members_match_twins(mixed_table(blank=blank), new_rows, n_neighbors)


@pytest.mark.parametrize("max_samples", [1, 3, 20])
def test_the_shared_search_serves_members_whose_ranges_are_far_narrower(max_samples):
    table = mixed_table()
    table.values[0, :2] = -1e9, 1e12
    assert_members_match_twins(table, mixed_table(50, seed=1), max_samples=max_samples)


def test_rows_outside_the_ranges_widen_them_for_themselves():
    new_rows = mixed_table(50, seed=1)
    new_rows.values[0] *= np.logspace(0, 200, 50)
    assert_members_match_twins(mixed_table(), new_rows)


def test_every_tied_row_votes_in_a_table_longer_than_one_block():
    rng = np.random.default_rng(0)
    table = make_table(rng.integers(4, size=(2500, 3)) / 3, rng.integers(3, size=2500))
    new_rows = replace(table.take(slice(30)), values=rng.integers(7, size=(3, 30)) / 6)
    assert_members_match_twins(table, new_rows)


def test_repeated_rows_with_blanks_each_get_their_own_votes():
    repeated = mixed_table(8, seed=1, blank=0.3).take(np.random.default_rng(0).integers(8, size=60))
    assert_members_match_twins(mixed_table(blank=0.3), repeated, 3)


def test_differences_below_single_precision_decide():
    rng = np.random.default_rng(0)
    X = np.vstack([0.7 + 1e-8 * rng.normal(size=(200, 2)), [[0, 0], [1, 1]]])
    table = make_table(X, rng.integers(3, size=202))
    assert_members_match_twins(table, table.take(slice(40)), bootstrap=False, max_samples=0.9)


def test_row_weights_count_in_the_votes():
    table = replace(mixed_table(), weights=np.linspace(0.1, 3, 120))
    new_rows = mixed_table(50, seed=1)
    proba = fit_single(KnnLearner(n_neighbors=5), table).proba(new_rows)[0]
    assert_allclose(proba, naive.proba(table, new_rows, 5))


def test_a_bag_stores_the_rows_once():
    table = mixed_table(1000)
    more = fit_bag("knn", table, 11).nbytes - fit_bag("knn", table, 1).nbytes
    assert more / 10 < table.values.nbytes / 8


@pytest.mark.parametrize(
    ("name", "value"), [("y", 3), ("columns", 5), ("counts", -1), ("n_neighbors", 0)]
)
def test_an_index_out_of_range_is_refused(name, value):
    table = mixed_table()
    members = fit_bag("knn", table, 2)
    getattr(members, name).flat[0] = value
    with pytest.raises(ValueError, match=name):
        members.check(table.schema)


@pytest.mark.parametrize("n_neighbors", [0, 1.5, True])
def test_a_bad_number_of_neighbours_is_refused(n_neighbors):
    with pytest.raises(InputError, match="n_neighbors"):
        KnnLearner(n_neighbors=n_neighbors)
