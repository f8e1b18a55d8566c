import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.tree import DecisionTreeClassifier

import bagwise
from tests.tables import mixed_frame


def test_importances_equal_scikit_learns_for_the_same_tree():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 4))
    y = np.digitize(X @ [2, 1, 0.5, 0] + rng.normal(size=500), [-1, 1])
    ours = bagwise.RandomTree(max_features=None, max_depth=3).fit(X, y)
    theirs = DecisionTreeClassifier(criterion="entropy", max_depth=3).fit(X, y)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_)


@pytest.mark.parametrize("name", ["tree", "c45", "reptree", "stump"])
def test_a_bag_has_its_members_mean_and_keeps_it_in_a_file(name, tmp_path):
    X, y = mixed_frame(300)
    bag = bagwise.BaggingClassifier(name, 5, max_features=4, random_state=0).fit(X, y)
    mean = np.zeros(5)
    for member, columns in zip(bag.estimators_, bag.estimators_features_, strict=True):
        mean[columns] += member.feature_importances_ / 5
    assert_allclose(bag.feature_importances_, mean)
    assert X.columns[mean.argmax()] == "length"
    bagwise.save_model(bag, tmp_path / "model")
    loaded = bagwise.load_model(tmp_path / "model")
    assert_array_equal(loaded.feature_importances_, bag.feature_importances_)


def test_a_tree_without_a_split_has_only_zeros():
    assert bagwise.C45().fit([[1.0]] * 4, [0, 1] * 2).feature_importances_.tolist() == [0]


def test_other_models_and_unfitted_ones_have_no_importances():
    models = bagwise.C45(), bagwise.BaggingClassifier("oner", 2).fit(*mixed_frame())
    assert not any(hasattr(model, "feature_importances_") for model in models)
