from itertools import product

import numpy as np
import pytest
from scipy import stats

import bagwise
from bagwise.analysis.chance import (
    Instability,
    chance_inputs,
    chance_of,
    instability,
    rows_to_settle,
)


def chance(excess=0.0, rows=300, contested=0.3, expected_gain=0.02):
    found = Instability(contested, expected_gain)
    return chance_of(
        chance_inputs(excess + 0.005, 0.005, 0.3 / np.sqrt(rows), 1 / rows, rows, found)
    )


def test_instability_counts_split_rows_and_what_the_bag_expects_to_gain():
    pool = np.array([[[1, 0], [1, 0], [1, 0], [0, 1]], [[1, 0]] * 4], dtype=np.float32)
    single = np.array([[[0, 1]], [[1, 0]]], dtype=np.float32)
    assert instability(single, pool, np.array([0, 1]), np.array([0.5, 0.5])) == (0.5, 0.25)


def test_it_rises_with_the_gain_and_the_instability_and_many_rows_overrule_the_second():
    assert chance(-0.02) < chance() < chance(0.02)
    assert chance(contested=0.02, expected_gain=0) < 0.1 < 0.5 < chance(contested=0.7)
    assert chance(-0.005, rows=10**6, contested=0.9, expected_gain=0.3) < 0.01


def test_the_more_open_the_chance_the_more_rows_would_settle_it():
    assert 300 < rows_to_settle(0.85, 300) < rows_to_settle(0.7, 300) < rows_to_settle(0.5, 300)
    assert rows_to_settle(0.2, 300) == rows_to_settle(0.8, 300)
    assert rows_to_settle(0.95, 300) is None


def test_it_foresees_the_gain_on_new_rows():
    (X, y), errors = bagwise.read_data("waveform"), []
    for learner, first in product(("tree", "stump", "naive-bayes"), range(5)):
        rows = X[first:750:5], y[first:750:5]
        size = bagwise.size_curve(learner, *rows, pool=20)
        single, bag = (
            bagwise.fit_model(learner, *rows, members=members).score(X[750:], y[750:])
            for members in (1, size.members)
        )
        errors.append(size.chance - (bag - single > size.within))
    assert np.mean(np.square(errors)) < 0.15  # Saying one half gives 0.25.


def test_a_score_of_probabilities_gets_the_t_tests_chance():
    size = bagwise.size_curve("stump", *bagwise.read_data("wdbc"), metric="auc", pool=10)
    error = np.ptp(size.gain_interval) / 2 / stats.t.ppf(0.975, 19)
    assert size.chance == pytest.approx(stats.t.cdf((size.gain - size.within) / error, 19))


@pytest.mark.parametrize("learner", ["tree", "stump", "naive-bayes", "knn"])
@pytest.mark.parametrize("options", [{}, {"metric": "brier"}, {"groups": np.arange(569) // 9}])
def test_the_chance_never_contradicts_the_interval(learner, options):
    size = bagwise.size_curve(learner, *bagwise.read_data("wdbc"), pool=10, **options)
    low, high = size.gain_interval
    assert size.helps == (
        "no" if high < 0.005 else "yes" if low > 0 < size.gain - 0.005 else "unclear"
    )
    assert {"yes": size.chance > 0.5, "no": size.chance < 0.05}.get(size.helps, size.chance >= 0)


@pytest.mark.parametrize(
    "options", [{"metric": "f1"}, {"costs": {"malignant": 5}}, {"in_order": True}]
)
def test_it_says_nothing_where_it_is_not_calibrated(options):
    size = bagwise.size_curve("stump", *bagwise.read_data("wdbc"), pool=10, **options)
    assert np.isnan(size.chance)
    assert size.rows_to_settle is None
    assert not size.is_decided
