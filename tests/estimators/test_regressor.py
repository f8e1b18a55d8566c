"""BaggingRegressor, and the engine on a numeric target."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeRegressor

from bagwise import BaggingRegressor, BagwiseWarning, InputError
from bagwise.analysis.metrics import NUMERIC_METRICS

TREE = DecisionTreeRegressor()


def noisy(n_rows, seed=0):
    """The noise grows with the first column."""
    rng = np.random.default_rng(seed)
    X = rng.random((n_rows, 3))
    return X, 4 * X[:, 1] + (0.05 + 2 * X[:, 0] ** 2) * rng.normal(size=n_rows)


X, y = noisy(400)
NEW_X, NEW_Y = noisy(3000, 1)


@pytest.fixture(scope="module")
def bag():
    return BaggingRegressor(TREE, 40, oob_score=True, random_state=0).fit(X, y)


def test_the_prediction_is_the_mean_of_the_members(bag):
    each = np.array([member.predict(NEW_X) for member in bag.estimators_])
    np.testing.assert_allclose(bag.predict(NEW_X), each.mean(axis=0))
    np.testing.assert_allclose(bag[:7].predict(NEW_X), each[:7].mean(axis=0))
    np.testing.assert_allclose(list(bag.staged_predict(NEW_X))[2], each[:3].mean(axis=0))


def test_out_of_bag_predictions_are_of_the_members_that_left_a_row_out(bag):
    each = np.array([member.predict(X) for member in bag.estimators_])
    for member, rows in enumerate(bag.estimators_samples_):
        each[member, rows] = np.nan
    np.testing.assert_allclose(bag.oob_prediction_, np.nanmean(each, axis=0))
    assert bag.oob_score_ == pytest.approx(1 - bag.oob_curve_[-1] ** 2 / np.var(y))
    assert 0 < bag.oob_score_ - metrics.r2_score(y, bag.oob_prediction_) < 0.05


@pytest.mark.parametrize("size", [1, 4, 40])
def test_the_curve_and_the_intervals_hold_for_any_size(bag, size):
    parts = [bag[start : start + size] for start in range(0, 40, size)]
    rmse = np.mean([metrics.root_mean_squared_error(NEW_Y, p.predict(NEW_X)) for p in parts])
    assert bag.oob_curve_[size - 1] == pytest.approx(rmse, rel=0.1)
    low, high = bag[:size].predict_interval(NEW_X)
    assert 0.82 < np.mean((low <= NEW_Y) & (high >= NEW_Y)) < 0.95


def test_intervals_are_wider_where_the_noise_is_and_for_more_coverage(bag):
    width = np.diff(bag.predict_interval(NEW_X), axis=0)[0]
    assert width[NEW_X[:, 0] > 0.7].mean() > 1.5 * width[NEW_X[:, 0] < 0.3].mean()
    low, high = bag.predict_interval(NEW_X, coverage=0.5)
    assert np.mean((low <= NEW_Y) & (high >= NEW_Y)) == pytest.approx(0.5, abs=3 * 0.5 / 400**0.5)
    with pytest.raises(InputError, match="too few for a coverage"):
        bag.predict_interval(NEW_X, coverage=0.9999)


def test_warm_start_gives_the_same_bag(bag):
    grown = BaggingRegressor(TREE, 5, warm_start=True, random_state=0).fit(X, y)
    grown.set_params(n_estimators=40).fit(X, y)
    np.testing.assert_array_equal(grown.predict_interval(X), bag.predict_interval(X))


def test_the_automatic_size_ignores_the_unit():
    sizes = [
        len(BaggingRegressor(TREE, "auto", random_state=0).fit(X, each)) for each in (y, 1e6 * y)
    ]
    assert 40 < sizes[0] < 120
    assert abs(sizes[1] - sizes[0]) <= 2


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("rmse", metrics.root_mean_squared_error),
        ("mae", metrics.mean_absolute_error),
        ("r2", metrics.r2_score),
    ],
)
def test_metrics_match_scikit_learn(name, reference):
    weights, predicted = X[:, 2], 4 * X[:, 1]
    expected = reference(y, predicted, sample_weight=weights)
    assert NUMERIC_METRICS[name].score(predicted[:, None], y, weights) == pytest.approx(expected)


def test_a_blank_target_drops_its_row_and_minus_one_is_a_number():
    with pytest.warns(BagwiseWarning, match="Dropped 1 row with no value"):
        bag = BaggingRegressor(TREE).fit(X[:4], [-1, -1, np.nan, -1])
    assert bag.predict(X[:1]) == -1


@pytest.mark.parametrize(
    ("member", "target", "message"),
    [
        ("c45", y, "c45 has no regression"),
        (LogisticRegression(), y, "LogisticRegression has no regression"),
        (TREE, np.r_[y[1:], np.inf], "row 400: the value is infinite"),
        (TREE, ["a", "b"] * 200, "'a' is not a number"),
    ],
)
def test_refusals_name_their_cause(member, target, message):
    with pytest.raises(InputError, match=message):
        BaggingRegressor(member).fit(X, target)
