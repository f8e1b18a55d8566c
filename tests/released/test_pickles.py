"""An estimator that a release pickled opens whole."""

import gzip
import json
import pickle

import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

import bagwise
from tests.released.estimators import FOLDER, assert_as_released, frames

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def name_of(path):
    return path.name.removesuffix(".pickle.gz")


@pytest.fixture(
    params=sorted(FOLDER.glob("*/*.pickle.gz")), ids=lambda p: f"{p.parent.name}/{name_of(p)}"
)
def released(request):
    path = request.param
    if name_of(path) == "scikit-learn":  # Its members' own pickles do not open in an older one.
        pytest.importorskip("sklearn", "1.9")
    expected = json.loads((path.parent / "expected.json").read_text())[name_of(path)]
    return name_of(path), pickle.loads(gzip.decompress(path.read_bytes())), expected


def test_it_predicts_as_it_did(released):
    name, model, expected = released
    for each in (model, pickle.loads(pickle.dumps(model))):
        assert_as_released(each, name, expected)


def test_it_can_be_shown_cloned_and_saved(released, tmp_path):
    name, model, expected = released
    X, y, new = frames(name)
    assert type(model).__name__ in repr(model)
    assert model.describe()
    assert clone(model).fit(X, y).predict(new).shape == (len(new),)
    if name != "scikit-learn":
        bagwise.save_model(model, tmp_path / "model")
        assert_as_released(bagwise.load_model(tmp_path / "model"), name, expected)


def test_a_bag_knows_its_samples_and_can_grow(released):
    name, model, expected = released
    if "sample" not in expected:
        assert not hasattr(model, "estimators_samples_")
        return
    X, y, new = frames(name)
    assert model.estimators_samples_[1].tolist() == expected["sample"]
    model.set_params(warm_start=True, n_estimators=4).fit(X, y)
    assert len(model) == 4
    assert_allclose(model[:3].predict_proba(new), expected["proba"], rtol=0, atol=1e-5)
