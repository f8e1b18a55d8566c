"""The learners' contract for a numeric target, and their agreement with scikit-learn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor

import bagwise
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.schemes import Recipe
from bagwise.learners.resolve import as_learner
from bagwise.table.encode import make_table

LEARNERS = ["linear", "knn(n_neighbors=5)", "mlp(epochs=40)", "tree"]
each_learner = pytest.mark.parametrize("name", LEARNERS)


def mixed(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    size, kind = rng.normal(size=n_rows), rng.integers(3, size=n_rows)
    X = pd.DataFrame({"size": size, "kind": np.array(["a", "b", "c"])[kind], "fixed": 7.0})
    X.loc[:4, "size"], X.loc[3:8, "kind"] = np.nan, None
    return X, 2 * size + 3 * (kind == 1) + 0.3 * rng.normal(size=n_rows)


X, y = mixed(200)
NEW_X, NEW_Y = mixed(300, 1)
TABLE = make_table(X, y, task="regression").without_source()


def bag(name, target=y):
    return bagwise.BaggingRegressor(name, 5, random_state=0).fit(X, target)


@each_learner
def test_a_bag_learns_and_is_saved_with_its_intervals(name, tmp_path):
    model = bag(name)
    assert model.score(NEW_X, NEW_Y) > 0.85
    assert "size" in model.describe()
    bagwise.save_model(model, tmp_path / "model")
    loaded = bagwise.load_model(tmp_path / "model")
    assert_array_equal(loaded.predict_interval(NEW_X), model.predict_interval(NEW_X))
    assert_allclose(np.mean([m.predict(X) for m in loaded.estimators_], axis=0), model.predict(X))


@each_learner
@pytest.mark.parametrize(("factor", "offset"), [(1, 1e9), (1e-9, 0)])
def test_the_targets_unit_and_offset_do_not_matter(name, factor, offset):
    found = (bag(name, factor * y + offset).predict(NEW_X) - offset) / factor
    assert_allclose(found, bag(name).predict(NEW_X), atol=1e-3)


@each_learner
def test_a_constant_target_is_predicted(name):
    assert_allclose(bag(name, np.full(len(y), 0.1)).predict(NEW_X), 0.1)


@each_learner
def test_a_member_depends_only_on_its_own_rows(name):
    trainer = Trainer(Recipe(as_learner(name)), TABLE, 0)
    draws, member = trainer.fit_batch([10])
    assert_array_equal(trainer.fit(range(11)).proba(TABLE)[10], member.proba(TABLE)[0])
    altered = replace(TABLE, y=np.where(draws.counts[0] == 0, 99.0, y))
    assert_array_equal(as_learner(name).prepare(altered)(draws).proba(TABLE), member.proba(TABLE))


def test_linear_and_knn_match_scikit_learn():
    rng = np.random.default_rng(0)
    values = rng.random((80, 4))
    values[:2] = [[0], [1]]
    target, weights = values @ [1, -2, 3, 0] + rng.normal(size=80), rng.integers(1, 4, 80)
    repeated = values.repeat(weights, axis=0)
    scores = (values - repeated.mean(axis=0)) / repeated.std(axis=0)
    ours = bagwise.make_learner("linear", alpha=20).fit(values, target, weights)
    assert_allclose(
        ours.predict(values), Ridge(20).fit(scores, target, weights).predict(scores), atol=1e-4
    )
    ours = bagwise.make_learner("knn", task="regression", n_neighbors=3).fit(values, target)
    theirs, new = KNeighborsRegressor(3).fit(values, target), rng.random((30, 4))
    assert_allclose(ours.predict(new), theirs.predict(new))


def test_a_learner_of_one_task_refuses_the_other():
    with pytest.raises(bagwise.InputError, match="linear is no classifier"):
        bagwise.BaggingClassifier("linear").fit(X, y > 0)
    with pytest.raises(bagwise.InputError, match="no task of c45 'regression'"):
        bagwise.make_learner("c45", task="regression")
