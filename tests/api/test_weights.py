"""The scale of the row weights decides nothing."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.ensemble import AdaBoostClassifier

import bagwise
from bagwise.ensemble.schemes import SCHEMES

X, y = bagwise.read_data("wine")
UNEQUAL = np.random.default_rng(0).integers(4, size=178)


@pytest.mark.parametrize(
    ("weights", "others"),
    [
        (None, [np.full(178, 1 / 178), np.full(178, 1000)]),
        (UNEQUAL, [UNEQUAL * 3.7e-5, UNEQUAL * 1e300]),
    ],
)
@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_workflows_ignore_the_scale_of_the_weights(scheme, weights, others):
    def results(weights):
        options = {"scheme": scheme, "sample_weight": weights}
        advice = bagwise.advise(X, y, learners="c45", pool=10, effort="quick", **options)
        models = (bagwise.fit_model("c45", X, y, members=size, **options) for size in (1, 3))
        return advice.to_dict(), [model.predict_proba(X).tolist() for model in models]

    expected = results(weights)
    assert [results(each) for each in others] == [expected] * 2


def test_a_whole_weight_is_a_repeated_row_to_a_single_learner():
    rows = np.repeat(np.arange(178), UNEQUAL)
    assert_array_equal(
        bagwise.C45().fit(X, y, UNEQUAL).predict_proba(X),
        bagwise.C45().fit(X.iloc[rows], y.iloc[rows]).predict_proba(X),
    )


@pytest.mark.parametrize("name", ["c45", "oner", "svm"])
def test_a_learner_can_be_boosted(name):
    boosted = AdaBoostClassifier(bagwise.make_learner(name), n_estimators=10, random_state=0)
    assert boosted.fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.85
