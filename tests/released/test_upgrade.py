"""A setting that is added after a release has its earlier value in what that release stored."""

import pickle
from dataclasses import fields

import pytest
from numpy.testing import assert_array_equal

import bagwise
from bagwise.estimators import base
from bagwise.learners.c45 import C45Learner
from bagwise.model_file import container
from tests.tables import mixed_frame

X, y = mixed_frame()


@pytest.fixture
def pruning_is_new(monkeypatch):
    """As if the release's C4.5 had never pruned."""
    (prune,) = (each for each in fields(C45Learner) if each.name == "prune")
    monkeypatch.setattr(prune, "metadata", {"before": False})


def through_an_older_pickle(model, setting):
    del vars(model.ensemble_.recipe.learner)[setting]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(base, "__version__", "0.0.1")
        stored = pickle.dumps(model)
    return pickle.loads(stored)


def test_a_model_file(pruning_is_new, tmp_path):
    bagwise.save_model(bagwise.C45(prune=False).fit(X, y), tmp_path / "m")
    manifest, arrays = container.unpack(tmp_path / "m")
    del manifest["settings"]["prune"]
    (tmp_path / "m").write_bytes(b"".join(container.pack(manifest, arrays)))
    assert bagwise.load_model(tmp_path / "m").prune is False


def test_a_single_model(pruning_is_new):
    model = bagwise.C45(prune=False).fit(X, y)
    del model.prune
    assert through_an_older_pickle(model, "prune").prune is False


def test_a_bag_of_a_name_grows_on_as_it_began(pruning_is_new):
    bag = bagwise.BaggingClassifier("c45(prune=False)", 3, warm_start=True, random_state=0)
    expected = bag.fit(X, y).predict_proba(X)
    older = through_an_older_pickle(bag[:2].set_params(estimator="c45"), "prune")
    assert_array_equal(older.set_params(n_estimators=3).fit(X, y).predict_proba(X), expected)


def test_a_forest_that_counted_constant_columns_grows_on_as_it_began():
    forest = bagwise.BaggingClassifier("tree", 2, scheme="forest", warm_start=True).fit(X, y)
    older = through_an_older_pickle(forest, "skip_constant").set_params(n_estimators=3).fit(X, y)
    assert (older.estimator_.skip_constant, older.estimator_.max_features) == (False, "sqrt")
