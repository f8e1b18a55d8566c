import numpy as np
import pytest
from sklearn import metrics as sk

from bagwise.analysis.metrics import METRICS, metric_named
from bagwise.errors import InputError

COSTS = (5.0, 1.0, 0.5, 2.0)


def for_a_table(name):
    positive = 0 if METRICS[name].needs_positive else None
    return metric_named(name, COSTS if name == "cost" else None, positive)


def scikit_learn_score(metric, proba, y, weights):
    options = {"sample_weight": weights}
    binary, labels = proba.shape[1] == 2, proba.argmax(axis=1)
    if metric == "error":
        return 1 - sk.accuracy_score(y, proba.argmax(axis=1), **options)
    if metric == "balanced-error":
        return 1 - sk.balanced_accuracy_score(y, proba.argmax(axis=1), **options)
    if metric == "cost":
        return np.average(np.array(COSTS)[y] * (y != labels), weights=weights)
    if metric == "f1":
        return sk.f1_score(y == 0, labels == 0, **options)
    if metric == "mcc":
        return sk.matthews_corrcoef(y, labels, **options)
    if metric == "average-precision":
        return sk.average_precision_score(y == 0, proba[:, 0], **options)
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
    assert for_a_table(metric).score(proba, y, weights) == pytest.approx(expected)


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


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", [name for name in METRICS if METRICS[name].pseudo_values])
def test_a_pseudo_value_is_the_loss_plus_the_derivative_by_the_rows_weight(name, classes):
    rng = np.random.default_rng(0)
    proba = rng.multinomial(6, np.full(classes, 1 / classes), 40) / 6
    y, weights, metric = rng.integers(classes, size=40), rng.uniform(0.5, 2, 40), for_a_table(name)
    loss = 1 - metric.score(proba, y, weights)
    moved = [1 - metric.score(proba, y, weights + 1e-6 * each) for each in np.eye(40)]
    expected = loss + (np.array(moved) - loss) / 1e-6 * weights.sum()
    assert metric.loss(proba, metric.targets(y, weights)) == pytest.approx(expected, abs=1e-4)
