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
    assert terms == pytest.approx(expected)
    assert terms.bias + terms.variance == pytest.approx(terms.error)


def test_a_learner_that_never_changes_its_mind_has_only_bias():
    assert decompose(np.array([[0, 1, 1, 2]] * 3), np.array([0, 1, 0, 2])) == (0.25, 0.25, 0)


def test_a_coin_has_as_much_variance_as_bias():
    assert decompose(np.array([[0], [1]]), np.array([0])) == (0.5, 0.25, 0.25)
