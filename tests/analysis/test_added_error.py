import math

import numpy as np
import pytest
from scipy import integrate, stats

from bagwise import InputError, added_error, bagged_added_error, boundary_shift, optimal_weights

PROBLEM = {"slope": 1.0, "density": stats.norm.pdf(1)}  # Unit normals at −1 and +1.
UNSCALED = {"slope": 0.5, "density": 1.0}


def test_a_small_error_adds_what_integration_says():
    shift = boundary_shift(0.03, slope=1)
    exact = integrate.quad(lambda x: (stats.norm.pdf(x, 1) - stats.norm.pdf(x, -1)) / 2, 0, shift)
    assert added_error(0.03, 0, **PROBLEM).total == pytest.approx(exact[0], rel=1e-3)


def test_correlated_members_with_unequal_weights_match_a_simulation():
    mean, weights = [0.1, -0.2, 0.3], np.array([5, 3, 2])
    covariance = [[0.04, 0.03, 0], [0.03, 0.09, -0.02], [0, -0.02, 0.16]]
    combined = (
        np.random.default_rng(0).multivariate_normal(mean, covariance, 200_000) @ weights / 10
    )
    result = added_error(mean, covariance, weights=weights, **UNSCALED)
    assert result == pytest.approx(
        ((combined**2).mean(), combined.mean() ** 2, combined.var()), 0.02
    )


@pytest.mark.parametrize("members", [1, 3, 20, math.inf])
def test_a_bag_keeps_the_bias_and_divides_the_variance(members):
    rng = np.random.default_rng(1)
    errors = rng.normal(rng.normal(0.3, 0.4, (50_000, 1)), 1, (50_000, 3))
    result = bagged_added_error(errors, members, **UNSCALED)
    assert (result.bias, result.variance) == pytest.approx((0.25, 1 / members), rel=0.05)


def test_equal_weights_are_best_for_exchangeable_members():
    assert optimal_weights([0.2] * 4, 0.3 + np.eye(4)) == pytest.approx([0.25] * 4)
    assert optimal_weights([0, 0], np.zeros((2, 2))) == pytest.approx([0.5, 0.5])


def test_no_other_weights_beat_the_optimal_ones():
    rng = np.random.default_rng(2)
    mean, covariance = rng.normal(size=4) / 1e4, np.cov(rng.normal(size=(4, 9))) / 1e8
    best = optimal_weights(mean, covariance)
    others = best + rng.normal(0, 0.02, (100, 4))
    totals = [added_error(mean, covariance, weights=w, **PROBLEM).total for w in [best, *others]]
    assert np.argmin(totals) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: added_error([0, 0], 1, **PROBLEM), "shape"),
        (lambda: added_error([0, 0], [[1, 2], [2, 1]], **PROBLEM), "semi-definite"),
        (lambda: added_error([0, 0], [1, 1], weights=[1], **PROBLEM), "one a member"),
        (lambda: added_error(np.nan, 1, **PROBLEM), "finite"),
        (lambda: boundary_shift(1, slope=0), "above 0"),
        (lambda: bagged_added_error([[1], [2]], 5, **PROBLEM), "two or more"),
        (lambda: bagged_added_error([1, 2], 0, **PROBLEM), "at least 1"),
    ],
)
def test_impossible_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
