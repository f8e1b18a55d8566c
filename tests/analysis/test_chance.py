import numpy as np
import pytest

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
    return chance_of(chance_inputs(excess, 0.3 / np.sqrt(rows), 1 / rows, rows, found))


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


@pytest.mark.parametrize(("learner", "helps"), [("tree", True), ("naive-bayes", False)])
def test_it_foresees_the_gain_on_new_rows_where_the_interval_does_not(learner, helps):
    X, y = bagwise.read_data("waveform")
    sizes = [bagwise.size_curve(learner, X[k::30], y[k::30], pool=20) for k in range(6)]
    assert sum(each.helps == "unclear" for each in sizes) >= 3
    assert np.mean([each.chance for each in sizes]) == pytest.approx(helps, abs=0.3)
