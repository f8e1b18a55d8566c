import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bagwise.analysis.paired_tests import (
    corrected_t_test,
    holm,
    paired_t_test,
    tied_ranks,
    wilcoxon,
)


def test_plain_t_test_is_scipys():
    differences = np.random.default_rng(0).normal(0.3, 1, 17)
    ours, theirs = paired_t_test(differences), stats.ttest_1samp(differences, 0)
    assert (ours.low, ours.high, ours.p) == pytest.approx(
        (*theirs.confidence_interval(), theirs.pvalue)
    )


def test_corrected_t_test_matches_a_worked_example():
    # The variance is 5/3, so the standard error is sqrt(5/3 × (1/4 + 1/3)) = 0.986; t(3) = 3.182.
    result = corrected_t_test([1, 2, 3, 4], 1 / 3)
    assert result == pytest.approx((2.5, -0.638, 5.638, 0.085), abs=1e-3)


def test_corrected_interval_covers_the_truth_where_the_plain_one_fails():
    rng = np.random.default_rng(1)
    # The correction's model: any two of the folds have a correlation of 1/10.
    runs = np.sqrt(0.1) * rng.normal(size=(1000, 1)) + np.sqrt(0.9) * rng.normal(size=(1000, 100))
    corrected = [corrected_t_test(run, 1 / 9) for run in runs]
    assert 0.93 < np.mean([each.low < 0 < each.high for each in corrected]) < 0.97
    assert np.mean([paired_t_test(run).p > 0.05 for run in runs]) < 0.6


@pytest.mark.parametrize("differences", [np.zeros(48), [0.1 + 0.2 - 0.3] * 48, [0.0]])
def test_no_difference_gives_a_p_of_one(differences):
    assert wilcoxon(differences).p == corrected_t_test(differences, 1 / 9).p == 1
    assert wilcoxon(differences).ties == len(differences)


def test_one_difference_proves_nothing():
    assert paired_t_test([0.5]) == (0.5, -np.inf, np.inf, 1)


def test_round_off_does_not_split_a_tie():
    differences = np.subtract([0.5, 0.825, 0.375, 0.5], [0.525, 0.775, 0.325, 0.55])
    assert len(set(np.abs(differences))) > 2
    assert wilcoxon(differences)[:3] == (6, 4, 4)


def test_the_tolerance_follows_the_size_of_the_scores():
    assert wilcoxon([1e-14, 2e-14], scale=1e-13).wins == 2
    assert wilcoxon([(1e9 + 0.1) + 0.2 - (1e9 + 0.3)], scale=1e9).ties == 1


def test_of_an_odd_number_of_zeros_one_is_left_out():
    result = wilcoxon([0, 0, 0, 1, 2, -3])
    assert (result.r_plus, result.r_minus, result.ties) == (1.5 + 3 + 4, 1.5 + 5, 3)


@pytest.mark.parametrize(("size", "decimals"), [(6, 0), (8, 9), (14, 0), (40, 9), (48, 1), (70, 9)])
def test_wilcoxon_is_scipys_with_zeros_split(size, decimals):
    differences = np.r_[np.random.default_rng(size).normal(0.4, 1, size).round(decimals)]
    if np.count_nonzero(differences == 0) % 2:
        differences = np.r_[differences, 0]
    exact_with_ties = len(differences) <= 13 and decimals == 0
    method = stats.PermutationMethod() if exact_with_ties else "auto"
    theirs = stats.wilcoxon(differences, zero_method="zsplit", method=method)
    assert wilcoxon(differences)[2:4] == pytest.approx(theirs)


def test_wilcoxon_gives_demsars_rank_sums(reference):
    table = pd.read_csv(reference / "tables/demsar2006_table2.csv")
    result = wilcoxon(table["C4.5+m"] - table["C4.5"])
    assert (result.r_plus, result.r_minus, result.t) == (93, 12, 12)
    assert (result.wins, result.ties, result.losses) == (10, 2, 2)
    assert result.p < 0.05


def test_holm_keeps_the_order_and_stops_at_one():
    assert holm([0.04, 0.01, 0.03, 0.6, 0.7]) == pytest.approx([0.12, 0.05, 0.12, 1, 1])


def test_holm_rejects_five_of_garcia_and_herreras_pairs(reference):
    pairs = pd.read_csv(reference / "tables/garcia_herrera2008_pairs.csv")
    assert holm(pairs.p_scmamp) == pytest.approx(pairs.holm, rel=1e-5)
    assert (holm(pairs.p_scmamp) < 0.05).sum() == 5


def test_tied_ranks_are_scipys_on_exact_values():
    values = np.random.default_rng(2).integers(8, size=30).astype(float)
    assert tied_ranks(values).tolist() == stats.rankdata(values).tolist()


def test_a_few_differences_that_happen_to_agree_prove_nothing():
    assert paired_t_test([0.75 - 0.70, 0.85 - 0.80])[1:] == (-np.inf, np.inf, 0.5)
    assert corrected_t_test([0.25] * 10, 1 / 9) == (0.25, 0.25, 0.25, 2 / 2**10)
    assert corrected_t_test([0.25] * 10, 1 / 9).interval == (-np.inf, np.inf)
    assert paired_t_test([0.25] * 10) == (0.25, -np.inf, np.inf, 2 / 2**10)
