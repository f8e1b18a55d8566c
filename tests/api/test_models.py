import pytest
from numpy.testing import assert_array_equal
from sklearn.tree import DecisionTreeClassifier

import bagwise
from tests.tables import mixed_frame

X, Y = mixed_frame()


@pytest.mark.parametrize(
    "model",
    [
        bagwise.make_learner("c45"),
        bagwise.BaggingClassifier("reptree", 4, combine="vote", max_features=3, random_state=0),
    ],
    ids=["single", "bag"],
)
def test_a_loaded_model_is_the_same_classifier(model, tmp_path):
    bagwise.save_model(model.fit(X, Y), tmp_path / "model")
    loaded = bagwise.load_model(tmp_path / "model")
    assert type(loaded) is type(model)
    assert_array_equal(loaded.classes_, model.classes_)
    assert_array_equal(loaded.predict_proba(X[X.columns[::-1]]), model.predict_proba(X))


def test_a_declared_class_without_rows_stays_out_after_loading(tmp_path):
    model = bagwise.make_learner("naive-bayes").fit(X, Y.cat.add_categories("absent"))
    bagwise.save_model(model, tmp_path / "model")
    assert bagwise.load_model(tmp_path / "model").classes_.tolist() == ["c1", "c2", "c3"]


def test_a_foreign_model_is_pointed_to_pickle(tmp_path):
    tree = DecisionTreeClassifier()
    for model in (tree, bagwise.BaggingClassifier(tree, 2)):
        with pytest.raises(bagwise.InputError, match="pickle or skops"):
            bagwise.save_model(model.fit(X[["length"]], Y), tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_an_unfitted_model_is_refused(tmp_path):
    with pytest.raises(bagwise.InputError, match="not fitted"):
        bagwise.save_model(bagwise.BaggingClassifier(), tmp_path / "model")


def test_a_slice_exports_and_is_verified_on_a_frame(tmp_path):
    bag = bagwise.BaggingClassifier("c45", 5, random_state=0).fit(X, Y)
    export = bagwise.export_model(bag[:3], tmp_path / "model.c", verify=X[X.columns[::-1]])
    assert (export.format, export.rows, export.changed_labels) == ("c", len(X), 0)
    assert export.to_frame().bytes.tolist() == [(tmp_path / "model.c").stat().st_size]
