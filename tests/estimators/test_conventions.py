"""scikit-learn's own checks, on every public class."""

from dataclasses import asdict

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import bagwise
from bagwise.learners.registry import REGISTRY, TWELVE, native_learner

# These treat a repeated row unlike a weight, as WEKA's do, or shuffle rows by their position.
DRAW_BY_POSITION = (
    "BaggingClassifier",
    "BaggingRegressor",
    "MultilayerPerceptron",
    "NBTree",
    "REPTree",
)


def expected_failures(estimator):
    if type(estimator).__name__ not in DRAW_BY_POSITION:
        return {}
    reason = "the check shuffles the rows, and this estimator depends on their order"
    return {
        f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")
    }


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [
        *map(bagwise.make_learner, TWELVE),
        bagwise.Logistic(),
        bagwise.BaggingClassifier(),
        bagwise.BaggingClassifier(DecisionTreeClassifier(), 2),
        # It has a decision function. With more members, their mean need not rank the rows as
        # their mean probability does, which one check demands; scikit-learn's bag is the same.
        bagwise.BaggingClassifier(LogisticRegression(), 1, random_state=0),
        bagwise.BaggingRegressor(),
    ],
    expected_failed_checks=expected_failures,
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", TWELVE)
def test_a_class_has_its_learners_settings_and_defaults(name):
    parameters = type(bagwise.make_learner(name))().get_params()
    assert parameters == asdict(native_learner(name)) | {
        "random_state": None,
        "decision_weights": None,
        "strict": False,
    }


@pytest.mark.parametrize("name", TWELVE)
def test_wekas_names_are_aliases(name):
    assert bagwise.make_learner(REGISTRY[name].alias).to_learner() == native_learner(name)


def test_a_misspelt_learner_or_setting_gets_the_nearest():
    with pytest.raises(bagwise.InputError, match="Did you mean 'reptree'"):
        bagwise.make_learner("raptree")
    with pytest.raises(bagwise.InputError, match="Did you mean 'confidence'"):
        bagwise.make_learner("c45", confidance=0.1)
