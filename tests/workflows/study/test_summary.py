import numpy as np
import pytest
from scipy import stats

from bagwise.analysis.bias_variance import decompose
from bagwise.workflows.study.summary import summarize
from tests.workflows.study.studies import made_up_results, results_of


def noise(*shape):
    return np.random.default_rng(0).normal(0.2, 0.02, shape)


def test_a_learners_gain_and_tests_agree_with_scipy():
    scores = noise(20, 2, 2, 2, 5)
    gains = (scores[:, 1, 0] - scores[:, 1, 1]).mean(axis=(1, 2))
    found = summarize(results_of(scores, "ab")).learners[1]
    assert found.gain == pytest.approx(gains.mean())
    assert found.gain_interval == pytest.approx(stats.ttest_1samp(gains, 0).confidence_interval())
    assert found.wilcoxon_p == pytest.approx(stats.wilcoxon(gains).pvalue)
    assert (found.wins, found.ties, found.losses) == ((gains > 0).sum(), 0, (gains < 0).sum())


def test_the_test_on_a_data_set_is_corrected_unless_the_plain_one_is_asked_for():
    scores = noise(1, 1, 2, 10, 10)
    scores[:, :, 1] -= 0.01
    plain = stats.ttest_rel(*scores.reshape(2, 100))
    corrected_p = 2 * stats.t.sf(plain.statistic / np.sqrt(1 + 100 / 9), 99)
    summary = summarize(results_of(scores, "a"))
    assert summary.pairings[0].p == pytest.approx(corrected_p)
    assert summary.learners[0].gain_interval == summary.pairings[0].gain_interval
    assert summarize(results_of(scores, "a"), "paired").pairings[0].p == pytest.approx(plain.pvalue)
    assert plain.pvalue < 0.05 < corrected_p


def test_holms_correction_spans_every_data_set_and_learner():
    scores = noise(6, 6, 2, 10, 10)
    scores[2, 3, 1] -= 0.04
    best = min(summarize(results_of(scores, "abcdef")).pairings, key=lambda each: each.p)
    assert (best.dataset, best.learner) == ("set2", "d")
    assert best.holm_p == pytest.approx(36 * best.p)


@pytest.mark.parametrize(("metric", "sign", "first"), [("error", -1, "low"), ("auc", 1, "high")])
def test_gains_and_ranks_follow_the_metrics_direction(metric, sign, first):
    scores = noise(8, 2, 2, 1, 4)
    scores[:, :, 1] += 0.1
    scores[:, 1] += 0.3
    summary = summarize(results_of(scores, ["low", "high"], metric=metric))
    assert summary.learners[0].gain == pytest.approx(sign * 0.1, abs=0.02)
    assert summary.learners[0].bagging_leads == (sign > 0)
    assert next(iter(summary.ranks.bagged.mean_ranks)) == first


def test_bags_that_change_nothing_tie_everywhere():
    found = summarize(made_up_results()).learners[0]
    assert (found.ties, found.wilcoxon_p, found.gain_interval) == (48, 1, (-np.inf, np.inf))


def test_robustness_is_reported_by_bias_and_by_error():
    profiles = {"a": (0.1, 0.3, 0), "b": (0.2, 0.05, 0), "c": (0.3, 0.01, 0)}
    learners = summarize(made_up_results(profiles)).learners
    assert [each.robustness_by_bias for each in learners] == [0, 0.5, 1]
    assert [each.robustness_by_error for each in learners] == [1, 0, 0.5]
    assert [each.stability for each in learners] == [1, 0.5, 0]


def test_an_unstable_learner_does_not_rank_as_biased_for_lack_of_repeats():
    rng, y = np.random.default_rng(0), np.zeros(5000, dtype=int)
    unstable = rng.random((2, 5000)) < 0.3  # Its bias is 0.3², and 0.195 before the correction.
    steady = np.tile(np.arange(5000) < 750, (2, 1))
    terms = np.array([[[decompose(each, y)] * 2 for each in (unstable, steady)]])
    first, second = summarize(results_of(noise(1, 2, 2, 2, 5), "ab", terms)).learners
    assert first.bias > second.bias > first.corrected_bias
    assert (first.robustness_by_bias, second.robustness_by_bias) == (0, 1)


def test_unfinished_folds_cannot_flip_the_sign_of_a_gain():
    scores = np.empty((1, 1, 2, 3, 10))
    scores[:, :, 0] = np.linspace(0, 0.6, 30).reshape(3, 10)
    scores[:, :, 1] = scores[:, :, 0] + 0.01
    scores.reshape(-1)[46:] = np.nan  # The bag lacks the hardest folds.
    assert np.nanmean(scores[:, :, 1]) < np.nanmean(scores[:, :, 0])
    summary = summarize(results_of(scores, "a"))
    assert (summary.pairings[0].folds, summary.learners[0].gain) == (16, pytest.approx(-0.01))
    assert "46 of 60 cells" in summary.warnings[0]
