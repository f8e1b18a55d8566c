from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.schemes import Recipe
from bagwise.errors import BagwiseWarning, InputError
from bagwise.learners.solvers import smo
from bagwise.learners.svm import SvmLearner
from bagwise.table.encode import make_table
from tests.naive import svm as naive
from tests.tables import fit_single, mixed_table


def assert_matches_twin(proba, sample, new_rows, C=1.0):
    """Both solvers stop within a tolerance, which excuses the rows that lie on a boundary."""
    votes, margins = naive.votes(sample, new_rows, C)
    clear = margins > 0.02
    assert clear.mean() > 0.7
    assert_allclose(proba[clear], (votes / votes.sum(axis=1, keepdims=True))[clear])


def dense_plane(inputs, limits):
    return smo.fit_plane(inputs, np.empty((len(inputs), 0), np.intp), limits, inputs.shape[1])


def noisy_problem(rows=300):
    rng = np.random.default_rng(0)
    inputs = rng.random((rows, 12)) + 5  # Far from 0, where a penalised intercept would show.
    signs = np.sign(inputs[:, :3].sum(axis=1) - 16.5 + rng.normal(0, 0.3, rows))
    return inputs, signs, rng.uniform(0.2, 3, rows)


@pytest.mark.parametrize("values_per_call", [1, 200_000_000])
def test_the_plane_is_libsvms_however_often_the_search_pauses(monkeypatch, values_per_call):
    monkeypatch.setattr(smo, "_VALUES_PER_CALL", values_per_call)
    inputs, signs, bounds = noisy_problem()
    plane = dense_plane(inputs, signs * 30 * bounds)
    centred = inputs - inputs.mean(axis=0)  # LIBSVM keeps its products in single precision.
    machine = SVC(C=30, kernel="linear", tol=1e-6).fit(centred, signs, bounds)
    assert_allclose(inputs @ plane[:-1] + plane[-1], machine.decision_function(centred), atol=0.01)


def test_equal_rows_of_opposite_classes_go_to_the_heavier():
    plane = dense_plane(np.zeros((3, 2)), np.array([-1.0, 1.0, 1.0]))
    assert_allclose(plane, [0, 0, 1])


def test_a_search_that_cannot_finish_says_so(monkeypatch):
    monkeypatch.setattr(smo, "_VALUES_PER_CALL", 1)
    monkeypatch.setattr(smo, "_MAX_VISITS_AT_LEAST", 1)
    inputs, signs, _ = noisy_problem(50)
    with pytest.warns(BagwiseWarning, match="Lower C"):
        assert np.isfinite(dense_plane(inputs, signs * 1e12)).all()


@pytest.mark.parametrize(("classes", "C"), [(2, 1.0), (4, 1.0), (3, 20.0)])
def test_members_match_their_slow_twins(classes, C):
    table, new_rows = mixed_table(classes=classes), mixed_table(seed=1, classes=classes)
    new_rows.values[1, :5] = 3  # A declared category that training never saw.
    draws, members = Trainer(Recipe(SvmLearner(C=C)), table, seed=0).fit_batch(range(3))
    for member, proba in enumerate(members.proba(new_rows)):
        assert_matches_twin(proba, table.take(draws.rows(member)), new_rows, C)


@pytest.mark.parametrize("columns", [["shop", "size", "town", "colour"], ["town"]])
def test_columns_of_many_categories_match_the_slow_twin(columns):
    rng, widths = np.random.default_rng(0), {"shop": 70, "town": 150, "colour": 3}
    X = pd.DataFrame({name: rng.integers(n, size=500) for name, n in widths.items()})
    y = np.where(rng.random(500) < 0.5, X.shop, X.town) % 3
    X = X.astype("category").assign(size=y + rng.normal(size=500)).mask(rng.random((500, 4)) < 0.1)
    table = make_table(X[columns], y)
    draws, members = Trainer(Recipe(SvmLearner(C=0.3)), table, seed=0).fit_batch(range(2))
    for member, proba in enumerate(members.proba(table)):
        assert_matches_twin(proba, table.take(draws.rows(member)), table, 0.3)


def test_row_weights_scale_the_bounds_and_the_fills():
    table = replace(mixed_table(), weights=np.random.default_rng(0).uniform(0.1, 4, 120))
    new_rows = mixed_table(seed=1)
    assert_matches_twin(fit_single("svm", table).proba(new_rows)[0], table, new_rows)


@pytest.mark.parametrize("present", [[1], [0, 2], [1, 2, 4]])
def test_an_absent_class_loses_to_every_class_with_rows(present):
    table = mixed_table(classes=5)
    sample = table.take(np.flatnonzero(np.isin(table.y, present)))
    assert_matches_twin(fit_single("svm", sample).proba(table)[0], sample, table)


def test_a_class_without_its_planes_is_refused():
    table = mixed_table()
    members = fit_single("svm", table.take(np.flatnonzero(table.y > 0)))
    with pytest.raises(ValueError, match="planes"):
        replace(members, seen=np.ones_like(members.seen)).check(table.schema)


@pytest.mark.parametrize("C", [0, -1, np.inf, np.nan, "1"])
def test_a_bad_cost_is_refused(C):
    with pytest.raises(InputError, match="C must"):
        SvmLearner(C=C)
