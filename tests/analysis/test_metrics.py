import numpy as np
import pytest
from sklearn import metrics as sk

from bagwise.analysis.metrics import METRICS, metric_named
from bagwise.errors import InputError


def scikit_learn_score(metric, proba, y, weights):
    options = {"sample_weight": weights}
    binary = proba.shape[1] == 2
    if metric == "error":
        return 1 - sk.accuracy_score(y, proba.argmax(axis=1), **options)
    if metric == "balanced-error":
        return 1 - sk.balanced_accuracy_score(y, proba.argmax(axis=1), **options)
    if metric == "auc":
        return sk.roc_auc_score(y, proba[:, 1] if binary else proba, multi_class="ovr", **options)
    if metric == "log-loss":
        return sk.log_loss(y, proba, **options)
    by_class = [sk.brier_score_loss(y == k, column, **options) for k, column in enumerate(proba.T)]
    return by_class[1] if binary else sum(by_class)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("metric", METRICS)
def test_weighted_scores_with_ties_and_zeros_match_scikit_learn(metric, classes):
    rng = np.random.default_rng(0)
    proba = rng.multinomial(4, np.full(classes, 1 / classes), 200) / 4
    y, weights = rng.integers(classes, size=200), rng.random(200)
    expected = scikit_learn_score(metric, proba, y, weights)
    assert METRICS[metric].score(proba, y, weights) == pytest.approx(expected)


def test_balanced_error_decides_at_the_prior():
    rule = METRICS["balanced-error"].decision_rule(np.array([70.0, 30.0, 0.0]))
    proba, y = np.array([[0.65, 0.35, 0], [0.75, 0.25, 0]]), np.array([1, 0])
    assert METRICS["balanced-error"].score(proba, y) == 0.5
    assert METRICS["balanced-error"].score(proba, y, rule=rule) == 0
    assert METRICS["error"].decision_rule(np.array([70.0, 30.0])) is None


def test_auc_of_one_class_is_undefined():
    assert np.isnan(METRICS["auc"].score(np.full((3, 2), 0.5), np.zeros(3, dtype=int)))


def test_a_misspelt_metric_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'log-loss'"):
        metric_named("logloss")
