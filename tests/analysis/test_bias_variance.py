import numpy as np
import pytest

from bagwise.analysis.bias_variance import decompose


def test_terms_match_kohavi_and_wolperts_formulas():
    rng = np.random.default_rng(0)
    predicted, y, weights = rng.integers(4, size=(7, 50)), rng.integers(4, size=50), rng.random(50)
    shares = np.eye(4)[predicted].mean(axis=0)
    bias = ((np.eye(4)[y] - shares) ** 2).sum(axis=1) / 2
    variance = (1 - (shares**2).sum(axis=1)) / 2
    expected = np.average([(predicted != y).mean(axis=0), bias, variance], axis=1, weights=weights)
    terms = decompose(predicted, y, weights)
    assert terms[:3] == pytest.approx(expected)
    assert terms.bias + terms.variance == pytest.approx(terms.error)


def test_a_learner_that_never_changes_its_mind_has_only_bias():
    terms = decompose(np.array([[0, 1, 1, 2]] * 3), np.array([0, 1, 0, 2]))
    assert terms == (0.25, 0.25, 0, 0.25, 0)


def test_a_coin_has_as_much_variance_as_bias():
    assert decompose(np.array([[0], [1]]), np.array([0])) == (0.5, 0.25, 0.25, 0, 0.5)


@pytest.mark.parametrize("repeats", [2, 3, 10])
def test_the_corrected_terms_are_those_of_endless_repeats(repeats):
    shares = np.array([0.6, 0.3, 0.1])
    predicted = np.random.default_rng(0).choice(3, (repeats, 100_000), p=shares)
    terms = decompose(predicted, np.zeros(100_000, dtype=int))
    variance = (1 - shares @ shares) / 2
    assert terms.corrected_variance == pytest.approx(variance, abs=0.003)
    assert terms.corrected_bias == pytest.approx(0.4 - variance, abs=0.003)
    assert terms.variance == pytest.approx(variance * (repeats - 1) / repeats, abs=0.003)
