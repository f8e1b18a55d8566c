from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.schemes import Recipe, single_recipe
from bagwise.errors import InputError
from bagwise.learners.backprop import networks as networks_module
from bagwise.learners.backprop.narrow import train_narrow
from bagwise.learners.backprop.networks import Networks
from bagwise.learners.backprop.shape import NetworkShape
from bagwise.learners.backprop.wide import train_wide
from bagwise.learners.members import Ragged
from bagwise.learners.mlp import MlpLearner
from bagwise.table.encode import make_table
from tests.naive import mlp as naive
from tests.tables import fit_bag, fit_single, mixed_table

each_trainer = pytest.mark.parametrize("train", [train_narrow, train_wide])


def random_networks(members, rows, inputs, units, classes):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (members, rows, inputs + 1)).astype(np.float32)
    x[:, :, -1] = 1
    return Networks(
        x,
        np.digitize(x[:, :, 0], np.linspace(-1, 1, classes + 1)[1:-1]).astype(np.int32),
        rng.uniform(0.1, 0.5, (members, rows)).astype(np.float32),
        rng.uniform(-0.5, 0.5, (members, units, inputs + 1)).astype(np.float32),
        rng.uniform(-0.5, 0.5, (members, classes, units + 1)).astype(np.float32),
    )


@each_trainer
@pytest.mark.parametrize("momentum", [0, 0.2, 0.8])
@pytest.mark.parametrize("shape", [(1, 4, 2, 2), (3, 1, 1, 2), (16, 6, 16, 3), (29, 20, 35, 19)])
def test_both_trainers_make_the_plain_online_updates(train, shape, momentum):
    networks = random_networks(2, *shape)
    expected = [naive.train(*member, 6, momentum) for member in zip(*networks, strict=True)]
    train(networks, 6, momentum)
    for member, (hidden, output) in enumerate(expected):
        assert_allclose(networks.hidden[member], hidden, atol=1e-4)
        assert_allclose(networks.output[member], output, atol=1e-4)


@each_trainer
def test_neither_its_lane_nor_pauses_change_a_bit_of_a_network(train, monkeypatch):
    together = random_networks(19, 21, 5, 18, 3)
    alone = deepcopy(together)
    train(together, 10, 0.2)
    monkeypatch.setattr(networks_module, "_VECTORS_PER_CALL", 3_000)
    for member in alone.in_groups(1):
        train(member, 10, 0.2)
    assert_array_equal(alone.hidden, together.hidden)
    assert_array_equal(alone.output, together.output)


def test_small_networks_and_long_momentum_train_in_lanes():
    assert NetworkShape(n_inputs=4, n_hidden=3, n_classes=3, momentum=0.2).is_narrow
    assert not NetworkShape(n_inputs=60, n_hidden=31, n_classes=2, momentum=0.2).is_narrow
    assert NetworkShape(n_inputs=60, n_hidden=31, n_classes=2, momentum=0.9999).is_narrow


@pytest.mark.parametrize("recipe", [Recipe, single_recipe])
@pytest.mark.parametrize("settings", [{}, {"hidden_units": 40, "learning_rate": 0.1}])
def test_a_member_matches_its_slow_twin(recipe, settings):
    learner = MlpLearner(epochs=15, **settings)
    table = replace(mixed_table(60), weights=np.linspace(0.5, 2, 60))
    new_rows = mixed_table(40, seed=1)
    new_rows.values[1, :5] = 3  # A declared category that training never saw.
    draws, members = Trainer(recipe(learner), table, seed=0).fit_batch([0])
    sample = (replace(table, weights=None) if recipe is Recipe else table).take(draws.rows(0))
    expected = naive.proba(learner, sample, draws.seeds[0], new_rows)
    assert_allclose(members.proba(new_rows)[0], expected, atol=1e-4)


def test_members_with_unequal_numbers_of_rows_keep_their_order():
    table = replace(mixed_table(), groups=np.sqrt(np.arange(120)).astype(np.int32))
    trainer = Trainer(Recipe(MlpLearner(epochs=5)), table, seed=0)
    alone = [trainer.fit_batch([member])[1].proba(table)[0] for member in range(12)]
    assert_array_equal(trainer.fit_batch(range(12))[1].proba(table), alone)


def test_it_learns_what_no_line_separates():
    X = np.random.default_rng(0).uniform(-1, 1, (300, 2))
    table = make_table(X, X[:, 0] * X[:, 1] > 0)
    proba = fit_single(MlpLearner(hidden_units=8), table).proba(table)[0]
    assert (proba.argmax(axis=1) == table.y).mean() > 0.9


def test_huge_row_weights_leave_the_weights_finite():
    table = replace(mixed_table(), weights=np.full(120, 1e200))
    fit_single("mlp", table).check(table.schema)


def test_a_network_too_large_for_memory_is_refused_by_its_widest_column():
    codes = pd.Categorical.from_codes(np.arange(40), [f"c{code}" for code in range(9_000)])
    table = make_table(pd.DataFrame({"postcode": codes, "street": codes}), np.arange(40) % 2)
    with pytest.raises(InputError, match="postcode"):
        fit_single("mlp", table)


def test_layers_that_do_not_fit_each_other_are_refused():
    table = mixed_table()
    members = fit_bag(MlpLearner(epochs=1), table, 2)
    values, starts = members.hidden
    with pytest.raises(ValueError, match="layers"):
        replace(members, hidden=Ragged(values, starts + np.array([0, 9, 0]))).check(table.schema)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("hidden_units", 0),
        ("epochs", 2.5),
        ("learning_rate", 0),
        ("learning_rate", np.nan),
        ("momentum", 1),
        ("momentum", "high"),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(InputError, match=name):
        MlpLearner(**{name: value})
