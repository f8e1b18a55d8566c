"""With the noise of the published run, each rule passes a true claim and fails a false one."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bagwise.papers import claims
from bagwise.papers.exponent import exponent_of, fit_with_limit
from bagwise.papers.fumera.claims import RULES
from bagwise.papers.fumera.curves import LARGE, NETWORKS, TREES, Curve, Series, small_sets
from bagwise.papers.fumera.simulation import add_noise, as_in_paper, reshaped

M = np.arange(1, 51)
LINE = 1 - M / 50
VOTES, WEIGHTED = Series("tree", rule="vote"), Series("tree", rule="weighted")
SUBSPACES = Series("tree", "subspace")
# The paper's "on all sets", and its account of Haberman and Iris, are at the edge of this noise.
WEAK = ("For m > 10", "Ten trees", "depart significantly", "lesser extent")


def read_measured():
    """Each array is (training sets, the single model and then the 50 sizes)."""
    curves = {}
    with np.load(Path(__file__).with_name("fumera_curves.npz")) as arrays:
        for key in arrays:
            *series, name = key.split("|")
            errors = arrays[key].astype(float)
            curves.setdefault(Series(*series), {})[name] = Curve(errors[:, 1:], errors[:, 0])
    return curves


MEASURED = read_measured()
TRUE = as_in_paper(MEASURED)


def curve(shape=1 / M, reduction=0.05, limit=0.1):
    return Curve(np.tile(limit + reduction * shape, (2, 1)), np.zeros(2))


def changed(series, change, names=None, also=()):
    sets = {n: change(c) if n in (names or [n]) else c for n, c in TRUE[series].items()}
    return {each: TRUE[each] for each in also} | {series: sets}


def shaped(series, shape, reduction=None, **options):
    return changed(series, lambda each: reshaped(each, shape, reduction), **options)


def with_single(series, gain):
    return changed(series, lambda c: replace(c, singles=c.singles - c.single + c.limit + gain))


def worse_when_large(each):
    return reshaped(each, 1 / M, 0.04) if each.reduction < 0.06 else reshaped(each, LINE, 0.09)


FALSE = [
    ("m > 5 on 14", shaped(TREES, LINE)),
    ("For m > 10", changed(TREES, lambda c: c.moved_to(c.errors + 0.015 * (M == 20)), ["DNA"])),
    ("Networks follow", shaped(NETWORKS, LINE)),
    ("better than trees", shaped(NETWORKS, M**-0.5, 0.05, also=[TREES])),
    ("majority vote", shaped(VOTES, LINE, also=[Series("network", rule="vote")])),
    ("subspaces", shaped(SUBSPACES, LINE)),
    ("Ten trees", shaped(TREES, M**-0.25)),
    ("Ten networks", shaped(NETWORKS, M**-0.1)),
    ("depart significantly", shaped(TREES, 1 / M)),
    ("lesser extent", shaped(NETWORKS, 1 / M, also=[TREES])),
    ("lowest at", shaped(TREES, 1 / M)),
    ("is smallest on", shaped(TREES, 1 / M, 0.06, names=["Haberman"])),
    ("fit worse where", changed(TREES, worse_when_large)),
    (
        "no worse than",
        changed(TREES, lambda c: c.moved_to(c.limit - 0.02 / M), ["DNA"], [NETWORKS]),
    ),
    ("of the limit", shaped(TREES, LINE, also=[NETWORKS])),
    ("Weighted", changed(WEIGHTED, lambda c: c.moved_to(c.errors - 0.002), also=[TREES])),
    ("both learners follow", shaped(NETWORKS, LINE, also=[TREES])),
    ("beat a single tree", with_single(TREES, -0.005)),
    ("single network", with_single(NETWORKS, 0.01)),
    ("smaller reduction", shaped(NETWORKS, 1 / M, 0.08, also=[TREES])),
]


def rule_of(words):
    [test] = [test for statement, _, test, *_ in RULES.tests if words in statement]
    return test


@pytest.fixture(scope="module")
def marked():
    return RULES.check(MEASURED)


def test_each_rule_passes_a_true_claim(marked):
    for claim, (_, _, test, make_true, _) in zip(marked, RULES.tests, strict=True):
        assert test(make_true(MEASURED))[1] == "reproduced" or claim.mark == "inconclusive"
        assert claim.power >= 0.8 or any(words in claim.statement for words in WEAK), claim


@pytest.mark.parametrize(("words", "curves"), FALSE, ids=[words for words, _ in FALSE])
def test_each_rule_fails_a_false_claim(words, curves, monkeypatch):
    monkeypatch.setattr(claims, "SIMULATIONS", 60)
    assert claims.pass_rate(rule_of(words), RULES.simulate(curves)) <= 0.1


def test_every_claim_has_a_false_version():
    assert [rule_of(words) for words, _ in FALSE] == [each[2] for each in RULES.tests]


def test_the_page_of_results_has_these_marks(marked):
    page = (Path(__file__).parents[2] / "docs/reproduce-fumera.md").read_text(encoding="utf-8")
    for claim in marked:
        [row] = [line for line in page.splitlines() if claim.statement in line]
        assert row.endswith(f"**{claim.mark}** |")


@pytest.mark.parametrize(
    ("measured", "truth", "theirs", "expected"),
    [
        (-0.5, 0.3, False, "inconclusive"),
        (-0.5, 0.3, True, "not reproduced"),  # It fails the paper's own criterion.
        (-0.5, 3.0, False, "not reproduced"),  # A true claim would have passed.
        (-3.0, 0.3, False, "not reproduced"),  # Noise cannot explain the miss.
        (0.5, 0.3, False, "reproduced"),
    ],
)
def test_a_miss_is_inconclusive_only_if_noise_explains_it(measured, truth, theirs, expected):
    rules = claims.ClaimRules(lambda value, rng: value + rng.normal(), lambda _: truth)
    rules.add("It is positive.", "", theirs=theirs)(lambda value: ("", claims.mark(value > 0)))
    assert rules.check(measured)[0].mark == expected


def test_the_simulated_noise_is_the_standard_error_of_the_mean():
    glass, rng = MEASURED[TREES]["Glass"], np.random.default_rng(0)
    runs = [add_noise({TREES: {"Glass": glass}}, rng)[TREES]["Glass"].errors for _ in range(2000)]
    expected = glass.by_training_set.std(axis=0, ddof=1) / np.sqrt(10)
    assert np.std(runs, axis=0) == pytest.approx(expected, rel=0.07)
    assert np.mean(runs, axis=0) == pytest.approx(glass.errors, abs=0.002)


@pytest.mark.parametrize("power", [0.5, 1, 2])
def test_the_exponent_of_an_exact_curve_is_found(power):
    assert curve(M ** -float(power)).exponent == pytest.approx((power, power, power))
    assert curve(np.maximum(M, 2) ** -float(power)).exponent_from_two == pytest.approx(power)


def test_the_exponents_interval_covers_the_truth():
    rng = np.random.default_rng(0)
    # Each training set has its own level and reduction, and noise that is shared by nearby sizes.
    noise = rng.normal(0, 0.004, (300, 10, 50)).cumsum(axis=2) / M
    runs = rng.normal(0.1, 0.02, (300, 10, 1)) + rng.normal(0.05, 0.01, (300, 10, 1)) / M + noise
    found = [exponent_of(each, fit_with_limit) for each in runs]
    assert 0.91 < np.mean([each.low <= 1 <= each.high for each in found]) < 0.99


def test_the_law_is_anchored_at_the_first_and_the_last_size():
    steps = curve(np.r_[0.3, np.full(8, 0.2), 0.15, np.full(40, 0.1)], 1, 0)
    assert steps.law[[0, 9]] == pytest.approx([0.3, 0.12])
    assert steps.share(10) == pytest.approx(0.75)
    assert (steps.deviation(5), steps.deviation(10)) == pytest.approx((0.1 - 0.2 / 9, 0.2 / 11))


def test_claims_without_their_data_are_listed_as_not_tested(monkeypatch):
    monkeypatch.setattr(claims, "SIMULATIONS", 1)
    small = {series: small_sets(MEASURED, series) for series in MEASURED}
    large = {series: {LARGE: MEASURED[series][LARGE]} for series in (TREES, NETWORKS)}
    for curves, has_large in [(small, False), (large, True)]:
        for each in RULES.check(curves):
            assert (each.mark == "not tested") == ((LARGE in each.statement) != has_large)
