import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bagwise import BagwiseWarning, InputError, compare
from bagwise.analysis.paired_tests import holm
from bagwise.workflows.compare import rank_tests
from bagwise.workflows.compare.bayesian import DRAWS
from tests.workflows.compare.references import RECORDED, TABLES, table, tied_table

REFERENCES = json.loads(RECORDED.read_text())


def words(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("name", TABLES)
def test_holms_groups_are_those_of_scikit_posthocs(name):
    result, theirs = (
        compare(table(name), higher_is_better=True, post_hoc="holm"),
        REFERENCES["holm"][name],
    )
    assert {"".join(sorted(pair[:2])): pair.holm_p for pair in result.pairs} == pytest.approx(
        theirs["p"]
    )
    assert sorted("".join(sorted(group)) for group in result.groups) == theirs["groups"]
    assert all(result.differ(pair.b, pair.a) == (pair.holm_p < 0.05) for pair in result.pairs)


@pytest.mark.parametrize("case", REFERENCES["bayesian"])
def test_the_bayesian_test_is_baycomps_within_sampling_error(case):
    name, rope = case.split()
    scores = tied_table() if name == "tied" else table(name)
    result = compare(scores, higher_is_better=True, control="A", rope=float(rope))
    assert {each.b for each in result.bayesian} == REFERENCES["bayesian"][case].keys()
    for _, other, *ours in result.bayesian:
        theirs = np.array(REFERENCES["bayesian"][case][other])
        pooled = (ours + theirs) / 2  # The standard error of a difference of two proportions.
        error = np.sqrt(2 * pooled * (1 - pooled) / DRAWS)
        assert (np.abs(ours - theirs) <= 4 * error).all(), (other, ours, theirs)


def test_the_bayesian_test_does_not_depend_on_units_direction_or_round_off():
    whole = compare(tied_table(), higher_is_better=True, rope=1)
    errors = compare(1 - tied_table() / 100, higher_is_better=False, rope=0.01)
    assert whole.bayesian == errors.bayesian


@pytest.mark.parametrize("rope", [0, 0.01])
def test_identical_methods_are_equivalent(rope):
    scores = table("small")[["A"]].assign(B=lambda frame: frame["A"])
    assert compare(scores, higher_is_better=True, rope=rope).bayesian == [("A", "B", 0, 1, 0)]


def test_a_rope_in_the_wrong_units_is_doubted():
    with pytest.warns(BagwiseWarning, match="wider than the whole range"):
        compare(table("small"), higher_is_better=True, rope=1)


def test_a_note_names_the_pairs_on_which_the_tests_disagree():
    nemenyi, by_holm = (
        compare(table("large"), higher_is_better=True, post_hoc=each)
        for each in ("nemenyi", "holm")
    )
    joined = [
        pair for pair in nemenyi.pairs if pair.holm_p < 0.05 and not nemenyi.differ(*pair[:2])
    ]
    clearest = min(joined, key=lambda pair: pair.holm_p)
    assert clearest.holm_p < 0.0001 and by_holm.differ(clearest.a, clearest.b)
    assert f"separates {len(joined)} pairs that Nemenyi's does not" in nemenyi.notes[0]
    assert f"{clearest.a} and {clearest.b} (Holm p" in words(nemenyi)
    assert "post_hoc='holm'" in words(nemenyi) and "The two tests disagree" in nemenyi.to_html()
    assert compare(table("large")[["A", "H"]], higher_is_better=True).notes == []


def test_the_verdict_does_not_credit_the_first_with_a_difference_that_is_against_it():
    # A wins more often, by little; B's fewer wins are the largest differences.
    gaps = np.r_[np.linspace(0.001, 0.002, 103), -np.linspace(0.1, 0.2, 97)]
    result = compare({"A": 0.5 + gaps, "B": [0.5] * 200}, higher_is_better=True, post_hoc="holm")
    assert result.differ("A", "B")
    assert "A ranks first, but is not significantly better than any other" in words(result)


@pytest.mark.parametrize("seed", range(5))
def test_groups_are_all_the_largest_sets_in_which_no_two_differ(seed):
    alike = np.triu(np.random.default_rng(seed).random((7, 7)) < 0.6)
    alike |= alike.T | np.eye(7, dtype=bool)
    subsets = (each for size in range(2, 8) for each in combinations(range(7), size))
    cliques = [set(each) for each in subsets if alike[np.ix_(each, each)].all()]
    runs = [each for each in cliques if max(each) - min(each) < len(each)]
    for find, found in [
        (rank_tests.largest_groups, cliques),
        (rank_tests.consecutive_groups, runs),
    ]:
        assert find(alike) == sorted(sorted(a) for a in found if not any(a < b for b in found))


def test_too_many_groups_give_way_to_those_of_neighbours(monkeypatch):
    triples = np.arange(198) // 3  # 3⁶⁶ cliques.
    assert rank_tests.largest_groups(triples[:, None] != triples) is None
    monkeypatch.setattr(rank_tests, "MOST_GROUPS", 1)
    with pytest.warns(BagwiseWarning, match="only those of neighbours"):
        result = compare(table("usual"), higher_is_better=True, post_hoc="holm")
    assert all(result.differ(*pair[:2]) == (pair.holm_p < 0.05) for pair in result.pairs)


def test_a_control_is_corrected_for_its_own_comparisons_only():
    scores = table("usual")
    result = compare(scores, higher_is_better=True, control="C")
    others = [pair.b for pair in result.against_control]
    p = [stats.wilcoxon(scores["C"], scores[name]).pvalue for name in others]
    assert sorted(others) == list("ABDEF")
    assert [pair.holm_p for pair in result.against_control] == pytest.approx(holm(p))
    assert [pair.wins for pair in result.against_control] == [
        (scores["C"] > scores[n]).sum() for n in others
    ]
    assert result.pairs == compare(scores, higher_is_better=True).pairs


@pytest.mark.parametrize("higher", [True, False])
def test_mean_differences_have_scipys_intervals_and_favour_the_better(higher):
    scores = table("usual")
    for a, b, gain, interval in compare(scores, higher_is_better=higher, alpha=0.1).differences:
        gains = (scores[a] - scores[b]) * (1 if higher else -1)
        expected = stats.ttest_1samp(gains, 0).confidence_interval(0.9)
        assert (gain, *interval) == pytest.approx((gains.mean(), *expected))


@pytest.mark.parametrize("gain", [0, 0.01])
def test_equal_gains_have_no_interval(gain):
    scores = table("usual")[["A"]].assign(B=lambda frame: frame["A"] - gain)
    result = compare(scores, higher_is_better=True)
    assert result.differences == [("A", "B", pytest.approx(gain), (-np.inf, np.inf))]
    assert "no interval can be given" in words(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"control": "a"}, "Did you mean 'A'"),
        ({"post_hoc": "holms"}, "Did you mean 'holm'"),
        ({"rope": -1}, "at least 0"),
        ({"rope": float("nan")}, "at least 0"),
        ({"score": "A"}, "a column a method"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        compare(table("small"), higher_is_better=True, **options)


def test_a_bayesian_test_of_too_many_pairs_is_refused():
    with pytest.raises(InputError, match="Name a `control`"):
        compare(pd.DataFrame(np.eye(100)), higher_is_better=True, rope=0.1)
