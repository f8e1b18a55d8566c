"""What every registered learner promises the engine."""

import pickle
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.sampling import Sampler, Sampling
from bagwise.ensemble.schemes import Recipe
from bagwise.learners.members import Members
from bagwise.learners.registry import REGISTRY, registered_name
from bagwise.table.encode import make_table
from bagwise.table.schema import Schema
from bagwise.table.table import Table
from tests.tables import fit_bag, fit_single, mixed_frame, mixed_table, quick_learner


@pytest.fixture(params=REGISTRY)
def learner(request, monkeypatch):
    monkeypatch.setattr("bagwise.learners.refined_forest._HELD_ROWS", 1)  # One fold is quicker.
    return quick_learner(request.param)


@pytest.fixture
def table():
    return mixed_table()


@pytest.fixture
def new_rows():
    rows = mixed_table(60, seed=1)
    rows.values[1, :5] = 3  # A declared category that training never saw.
    rows.values[:, 5] = np.nan
    rows.values[0, 6:8] = -1e6, 1e6
    return rows


def assert_distributions(proba):
    assert proba.dtype == np.float64
    assert (proba >= 0).all()
    assert_allclose(proba.sum(axis=-1), 1, atol=1e-6)


def test_members_give_a_distribution_for_every_row(learner, table, new_rows):
    proba = fit_bag(learner, table, 4).proba(new_rows)
    assert proba.shape == (4, 60, 3)
    assert_distributions(proba)


def test_a_bag_beats_guessing(learner):
    test = mixed_table(300, seed=1)
    proba = fit_bag(learner, mixed_table(300)).proba(test)
    assert (proba.mean(axis=0).argmax(axis=1) == test.y).mean() > 0.45


def test_batches_and_threads_change_no_bit(learner, table, new_rows):
    trainer = Trainer(Recipe(learner), table, seed=3)
    whole = trainer.fit_batch(range(19))[1].proba(new_rows)
    parts = [trainer.fit_batch(part)[1] for part in (range(1), range(1, 4), range(4, 19))]
    assert_array_equal(type(parts[0]).concat(parts).proba(new_rows), whole)
    assert_array_equal(trainer.fit(range(19), n_jobs=2).proba(new_rows), whole)


def test_rows_with_count_zero_have_no_influence(learner, table, new_rows):
    draws = Sampler(table, Sampling(), seed=0).draws([0])
    unused = draws.counts[0] == 0
    other = mixed_table(seed=9)
    other.values[[0, 2, 4]] *= 7.3
    scrambled = replace(
        table,
        values=np.where(unused, other.values, table.values),
        y=np.where(unused, other.y, table.y),
    )
    assert_array_equal(
        learner.prepare(scrambled)(draws).proba(new_rows),
        learner.prepare(table)(draws).proba(new_rows),
    )


def test_a_count_of_two_is_a_repeated_row(learner, new_rows):
    table = mixed_table(blank=0)
    draws = Sampler(table, Sampling(), seed=0).draws([0])
    repeated = table.take(draws.rows(0))
    once_each = draws._replace(counts=np.ones((1, repeated.n_rows), dtype=np.int32))
    assert_allclose(
        learner.prepare(repeated)(once_each).proba(new_rows),
        learner.prepare(table)(draws).proba(new_rows),
        atol=1e-9,
    )


@pytest.mark.parametrize("columns", [[3, 0], [2, 2, 1]])
def test_a_member_sees_only_its_drawn_columns(learner, table, new_rows, columns):
    if hasattr(learner, "max_flash"):
        pytest.skip("a column's number counts against the budget")

    def narrowed(rows):
        schema = Schema(tuple(rows.schema.columns[c] for c in columns), rows.schema.classes)
        return Table(schema, rows.values[columns], rows.y)

    draws = Sampler(narrowed(table), Sampling(), seed=0).draws(range(2))
    chosen = draws._replace(columns=np.array([columns] * 2, dtype=np.int32))
    assert_allclose(
        learner.prepare(table)(chosen).proba(new_rows),
        learner.prepare(narrowed(table))(draws).proba(narrowed(new_rows)),
        atol=1e-6,
    )


def test_members_with_different_columns_share_a_batch(learner, table, new_rows):
    trainer = Trainer(Recipe(learner, Sampling(max_features=2)), table, seed=1)
    alone = [trainer.fit_batch([member])[1] for member in range(5)]
    together = trainer.fit_batch(range(5))[1].proba(new_rows)
    assert_array_equal(type(alone[0]).concat(alone).proba(new_rows), together)


def test_a_prediction_ignores_the_other_rows(learner, table, new_rows):
    members = fit_bag(learner, table, 3)
    one_by_one = [members.proba(new_rows.take(slice(row, row + 1))) for row in range(60)]
    assert_array_equal(np.concatenate(one_by_one, axis=1), members.proba(new_rows))


@pytest.mark.parametrize("vote", [False, True])
def test_the_fused_total_has_the_bits_of_the_plain_one(learner, table, new_rows, vote):
    members, weights = fit_bag(learner, table, 5), np.array([1, 0.3, 2, 1, 0.7])
    assert_array_equal(
        members.total(new_rows, weights, vote), Members.total(members, new_rows, weights, vote)
    )


def test_taking_members_keeps_their_predictions(learner, table, new_rows):
    members = fit_bag(learner, table, 5)
    assert_array_equal(members.take([4, 1, 1]).proba(new_rows), members.proba(new_rows)[[4, 1, 1]])


def test_members_come_back_from_their_arrays(learner, table, new_rows):
    members = fit_bag(learner, table, 3)
    rebuilt = learner.members_type.from_arrays(members.to_arrays(), table.schema)
    assert_array_equal(rebuilt.proba(new_rows), members.proba(new_rows))


def test_a_prediction_adds_nothing_to_the_pickle(learner, table, new_rows):
    members = fit_bag(learner, table, 3)
    before = pickle.dumps(members)
    members.proba(new_rows)
    assert pickle.dumps(members) == before


def test_arrays_of_the_wrong_size_or_type_are_refused(learner, table):
    arrays = fit_bag(learner, table, 3).to_arrays()
    for name, array in arrays.items():
        for damaged in (array[:-1], array.astype(np.complex64)) if array.size else ():
            with pytest.raises(ValueError):
                learner.members_type.from_arrays(arrays | {name: damaged}, table.schema)


@pytest.mark.filterwarnings("ignore:overflow encountered in reduce")
def test_altered_numbers_are_refused_or_still_give_distributions(learner, table, new_rows):
    arrays = fit_bag(learner, table, 2).to_arrays()
    floats = {name: array for name, array in arrays.items() if array.dtype.kind == "f"}
    for name, array in floats.items():
        info, odd = np.finfo(array.dtype), np.arange(array.size).reshape(array.shape) % 2 == 1
        extremes = 0, -1, np.nan, np.inf, -np.inf, info.max, info.min, info.smallest_subnormal
        for value, where in product(extremes, (odd, ~odd, True)):
            altered = arrays | {name: np.where(where, value, array).astype(array.dtype)}
            try:
                members = learner.members_type.from_arrays(altered, table.schema)
            except ValueError:
                continue
            assert_distributions(members.proba(new_rows))


@pytest.mark.parametrize("rows", [1, 2, 7])
def test_a_tiny_sample_of_one_class_keeps_the_class_axis(learner, table, new_rows, rows):
    sample = table.take(np.flatnonzero(table.y == 1)[:rows])
    proba = fit_bag(learner, sample, 2).proba(new_rows)
    assert proba.shape == (2, 60, 3)
    assert_distributions(proba)


@pytest.mark.parametrize("informative", [True, False])
def test_constant_and_blank_columns_and_a_class_of_one_row_work(learner, informative):
    X, y = mixed_frame(60)
    X = (X if informative else X[[]]).assign(
        constant=4.0, blank=np.nan, one=pd.Categorical(["a"] * 60)
    )
    table = make_table(X, ["rare", *y[1:]])
    assert_distributions(fit_bag(learner, table, 3).proba(table))


def test_extreme_magnitudes_give_distributions(learner, table):
    table.values[0] *= 1e300
    table.values[4] *= 1e-300
    assert_distributions(fit_bag(learner, table, 2).proba(table))


@pytest.mark.parametrize(("unit", "offset"), [(2.0**-40, 0), (2.0**60, 0), (1e-9, 0), (1, 2.0**32)])
def test_the_unit_and_the_origin_of_a_column_do_not_matter(learner, unit, offset):
    def proba(unit, offset):
        train, test = mixed_table(), mixed_table(200, seed=1)
        train.values[2] = 3  # It is constant until the test rows come.
        for rows in (train, test):
            numeric = rows.schema.arities == 0
            rows.values[numeric] = np.round(rows.values[numeric] * 1024) / 1024 * unit + offset
        return fit_single(learner, train).proba(test)[0]

    name, tolerance = registered_name(learner), 1e-6
    if name == "naive-bayes" and offset:
        tolerance = 0.02  # As in WEKA, it rounds values to a grid that starts at 0.
    if name == "refined-forest" and offset:
        pytest.skip("its model reads single precision, in which such values are all equal")
    if name == "refined-forest" and unit == 1e-9:
        tolerance = 0.05  # It picks round thresholds.
    assert np.abs(proba(unit, offset) - proba(1, 0)).mean() < tolerance


def test_row_weights_sway_a_single_model(learner, table):
    def share_of_first_class(weight):
        weighted = replace(table, weights=np.where(table.y == 0, weight, 1.0))
        return fit_single(learner, weighted).proba(mixed_table(200, seed=2))[0, :, 0].mean()

    assert share_of_first_class(2.5) > share_of_first_class(0.05)


@pytest.mark.parametrize("factor", [1 / 120, 1e-300])
def test_the_scale_of_light_weights_does_not_matter(learner, table, new_rows, factor):
    def proba(weights):
        return fit_single(learner, replace(table, weights=weights)).proba(new_rows)

    assert_array_equal(proba(np.full(120, factor)), proba(None))
    unequal = np.random.default_rng(0).random(120)
    assert_array_equal(proba(unequal * factor), proba(unequal * 0.3))


def test_a_member_prints_with_the_users_names(learner, table):
    assert "length" in fit_single(learner, table).describe(0, table.schema)


def test_the_cost_grows_with_the_rows(learner, table):
    small, large = learner.cost(table.schema, 1_000), learner.cost(table.schema, 100_000)
    assert 0 < small.fit < large.fit
    assert 0 < small.predict <= large.predict
