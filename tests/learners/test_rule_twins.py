"""The rule learners and both naive Bayes learners against their slow twins."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bagwise.ensemble.sampling import SINGLE, Sampler, Sampling
from bagwise.learners.registry import native_learner
from bagwise.table.schema import Column, Schema
from bagwise.table.table import Table
from tests.naive import decision_table, naive_bayes, nb_tree, one_r, part

# Rows, the arity of each column (0 is numeric), classes, and the share of blank values.
SHAPES = {
    "mixed": (200, [0, 3, 0, 2, 0], 3, 0.0),
    "blanks": (200, [0, 3, 0, 2, 5], 2, 0.12),
    "nominal": (200, [2, 4, 3, 2, 2, 6], 4, 0.05),
    "numeric": (160, [0, 0, 0], 6, 0.03),
}


def interacting_table(shape, seed):
    """The class depends on products of columns, so that deep trees and long rules pay.

    The last category of a wide column and the first class are declared but never occur.
    """
    n_rows, arities, n_classes, blank = SHAPES[shape]
    rng = np.random.default_rng(seed)
    values = np.array(
        [
            rng.integers(arity - (arity > 2), size=n_rows) if arity else rng.normal(size=n_rows)
            for arity in arities
        ],
        dtype=float,
    )
    values[2] = values[2].round(1)
    a, b, c = values[:3] - values[:3].mean(axis=1, keepdims=True)
    signal = 3 * a * b + c + rng.normal(0, 0.3, n_rows)
    y = 1 + signal.argsort().argsort() * n_classes // n_rows
    values[rng.random(values.shape) < blank] = np.nan
    columns = [Column(f"x{i}", tuple(range(arity)) or None) for i, arity in enumerate(arities)]
    return Table(Schema(tuple(columns), tuple(range(n_classes + 1))), values, y.astype(np.int32))


@pytest.fixture(params=[(shape, bag) for shape in SHAPES for bag in (False, True)], ids=str)
def case(request):
    """A table, one member's draw, that member's rows written out, and rows to predict."""
    shape, is_bagged = request.param
    table, test = interacting_table(shape, 0), interacting_table(shape, 1)
    draws = Sampler(table, Sampling() if is_bagged else SINGLE, seed=2).draws([0])
    wide = table.schema.arities > 2
    test.values[wide, :10] = table.schema.arities[wide, None] - 1
    return table, draws, table.take(draws.training_order(0)), replace(test, y=test.y[:0])


@pytest.mark.parametrize(
    ("name", "twin", "settings"),
    [
        ("naive-bayes", naive_bayes, {}),
        ("oner", one_r, {}),
        ("oner", one_r, {"min_bucket_size": 2}),
        ("decision-table", decision_table, {}),
        ("decision-table", decision_table, {"stale_limit": 1}),
        ("part", part, {}),
        ("part", part, {"confidence": 0.05, "min_leaf_weight": 5}),
    ],
)
def test_a_member_predicts_as_its_slow_twin(case, name, twin, settings):
    table, draws, sample, test = case
    members = native_learner(name, **settings).prepare(table)(draws)
    assert_allclose(members.proba(test)[0], twin.proba(sample, test, **settings), atol=1e-5)


def test_an_nbtree_predicts_as_its_slow_twin(case):
    table, draws, sample, test = case
    members = native_learner("nbtree").prepare(table)(draws)
    assert len(members.tests.values) > 1
    assert_allclose(members.proba(test)[0], nb_tree.proba(sample, test, draws.seeds[0]), atol=1e-9)
