import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bagwise.workflows.compare.rank_tests import (
    critical_difference,
    friedman,
    mean_ranks,
    nemenyi_q,
)


def test_friedman_is_scipys_when_nothing_is_tied():
    losses = np.random.default_rng(0).normal(size=(15, 5)) + np.arange(5) / 4
    result = friedman(mean_ranks(losses), 15)
    assert result.chi2 == pytest.approx(stats.friedmanchisquare(*losses.T).statistic)
    assert result.p == pytest.approx(stats.f.sf(result.f, 4, 56))


def test_perfect_agreement_has_its_exact_chance_and_not_zero():
    assert friedman(np.array([1.0, 2, 3]), 2) == pytest.approx((4, np.inf, 1 / 6))


def test_scores_equal_but_for_round_off_share_a_rank():
    assert mean_ranks(np.array([[0.1 + 0.2, 0.3, 0.0], [1e-14, 2e-14, 0]])).tolist() == [
        2.25,
        2.75,
        1,
    ]


def test_nemenyis_q_is_demsars(reference):
    table = pd.read_csv(reference / "tables/demsar2006_table5a_nemenyi_q.csv")
    for k, *published in table.itertuples(index=False):
        assert [nemenyi_q(k, 0.05), nemenyi_q(k, 0.10)] == pytest.approx(published, abs=1e-3)


def test_twelve_learners_on_48_sets():
    assert nemenyi_q(12, 0.05) == pytest.approx(3.268, abs=5e-4)
    assert critical_difference(12, 48, 0.05) == pytest.approx(2.405, abs=5e-4)
