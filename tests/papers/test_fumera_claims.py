"""Each rule passes results like the paper's, and fails some that break only its claim."""

import numpy as np
import pytest

from bagwise.papers.exponent import exponent_of, fit_with_limit
from bagwise.papers.fumera.cell import SCHEMES
from bagwise.papers.fumera.claims import RULES
from bagwise.papers.fumera.curves import NETWORKS, TREES, Curve, Series
from bagwise.papers.fumera.protocol import PAPER_NAMES

pytestmark = pytest.mark.filterwarnings("ignore:An input array is constant")

M = np.arange(1, 51)
NAMES = list(PAPER_NAMES.values())[:-1]
SHAPES = {"flat": 0 * M, "step": M == 1, "1/m²": M**-2.0, "1/√m": M**-0.5, "line": 1 - M / 50}
FOREST, VOTES, WEIGHTED = (
    Series("tree", "forest"),
    Series("tree", rule="vote"),
    Series("tree", rule="weighted"),
)


def curve(shape=1 / M, reduction=0.05, limit=0.1, single=0.13):
    return Curve(np.tile(limit + reduction * shape, (2, 1)), single)


def dip(at, depth=0.6, reduction=0.015):
    return curve(1 / M - depth * (at == M), reduction)


def on_all(each):
    return dict.fromkeys(NAMES, each)


def bumped(height):
    """The larger the reduction, the more nearly right, unless `height` grows with it."""
    sizes = 0.03 + np.arange(len(NAMES)) / 400
    return {
        n: curve(1 / M + height(r) / r * (M == 7), r) for n, r in zip(NAMES, sizes, strict=True)
    }


PAPERS_TREES = bumped(lambda _: 0.002) | {
    "Haberman": dip(6),
    "Iris": dip(7, reduction=0.025),
    "Breast cancer": curve(reduction=0.02),
}
PAPERS_NETWORKS = on_all(curve()) | {"Haberman": dip(6, 0.3)}
SMALL = {Series("tree", rule=rule): PAPERS_TREES for rule in ("average", "vote", "weighted")}
SMALL |= {Series("network", rule=rule): PAPERS_NETWORKS for rule in ("average", "vote")}
SMALL |= {Series("tree", scheme): on_all(curve(limit=0.06)) for scheme in SCHEMES[1:]}
LARGE = {TREES: curve(), NETWORKS: curve(reduction=0.01, single=0.09)}


def joined(small, large):
    return {s: small.get(s, {}) | ({"CoverType": large[s]} if s in large else {}) for s in SMALL}


def mark(words, small=None, large=None):
    claims = RULES.check(joined(SMALL | (small or {}), LARGE | (large or {})))
    [claim] = [each for each in claims if words in each.statement]
    return claim.mark


def trees(**changed):
    return {TREES: PAPERS_TREES | changed}


BREAKING = [
    ("m > 5 on 14", {TREES: on_all(curve(1 / M + 0.3 * (M == 7)))}, None),
    ("m > 10 on all", {TREES: on_all(curve(1 / M + 0.3 * (M == 30)))}, None),
    ("Ten trees", {TREES: on_all(curve(SHAPES["line"]))}, None),
    ("Ten networks", {NETWORKS: on_all(curve(SHAPES["flat"]))}, None),
    ("lowest errors at", trees(Haberman=curve(SHAPES["step"]), Iris=curve()), None),
    ("lesser extent", {NETWORKS: on_all(curve(SHAPES["step"]))}, None),
    ("is smallest on", trees(Haberman=curve(reduction=0.2), Iris=curve(reduction=0.2)), None),
    ("most small sets", {NETWORKS: on_all(curve(SHAPES["1/m²"]))}, None),
    ("networks better", {NETWORKS: on_all(dip(7, reduction=0.05))}, None),
    ("fits worse where", {TREES: bumped(lambda reduction: reduction**2)}, None),
    ("majority vote", {VOTES: on_all(curve(SHAPES["1/√m"]))}, None),
    ("no worse than one", {TREES: on_all(curve(1 / M + 2 * (M == 4)))}, None),
    ("no worse than one", {TREES: on_all(curve(reduction=-0.002))}, None),
    ("Fifty members", {TREES: on_all(curve(SHAPES["line"], 0.009))}, None),
    ("Fifty members", {TREES: on_all(curve(1 / M + (M == 40)))}, None),
    ("both learners follow", None, dict.fromkeys(LARGE, curve(SHAPES["step"]))),
    ("trees beat a single", None, {TREES: curve(single=0.1)}),
    ("do not beat", None, {NETWORKS: curve(single=0.11)}),
    ("less than that of trees", None, {NETWORKS: curve(reduction=0.06)}),
    ("less than that of trees", None, {NETWORKS: curve(reduction=-0.06)}),
    ("subspaces", {Series("tree", "subspace"): on_all(curve(SHAPES["1/m²"]))}, None),
    ("randomized", {Series("tree", "randomized-tree"): on_all(curve(SHAPES["step"]))}, None),
    ("forests", {FOREST: on_all(curve(SHAPES["1/√m"]))}, None),
    ("mainly in their limit", {Series("tree", s): PAPERS_TREES for s in SCHEMES}, None),
    ("mainly in their limit", {FOREST: on_all(curve(SHAPES["line"]))}, None),
    # Large gains on too few sets to be significant.
    ("Weighted", {WEIGHTED: PAPERS_TREES | dict.fromkeys(NAMES[:2], curve(limit=0))}, None),
]


def test_results_like_the_papers_reproduce_every_claim():
    assert [c for c in RULES.check(joined(SMALL, LARGE)) if c.mark != "reproduced"] == []


@pytest.mark.parametrize(("words", "small", "large"), BREAKING, ids=[each[0] for each in BREAKING])
def test_a_rule_fails_what_breaks_its_claim(words, small, large):
    assert mark(words, small, large) == "not reproduced"


def test_every_claim_has_results_that_break_it():
    claims = RULES.check(joined({}, {}))
    assert all(any(words in each.statement for words, *_ in BREAKING) for each in claims)


@pytest.mark.parametrize(
    ("words", "small"),
    [
        ("lowest errors at", trees(Haberman=dip(13), Iris=dip(12))),
        ("lesser extent", {NETWORKS: on_all(dip(6, 0.7))}),
        ("is smallest on", trees(Iris=curve(reduction=0.002))),
        ("mainly in their limit", {FOREST: on_all(curve(reduction=0.3, limit=0.06))}),
    ],
)
def test_half_of_a_sentence_is_only_partly_reproduced(words, small):
    assert mark(words, small) == "partly"


@pytest.mark.parametrize("shape", SHAPES)
def test_other_shapes_do_not_follow_the_law(shape):
    assert curve().follows_law
    assert not curve(SHAPES[shape]).follows_law


def test_a_curve_too_noisy_to_tell_does_not_follow_the_law():
    noisy = Curve(0.1 + 0.05 * np.array([M**-0.5, M**-2.0]), 0.1)
    assert noisy.is_near_law and 0.71 < noisy.exponent.value < 1.41
    assert not noisy.follows_law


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
    assert steps.share_at_ten == pytest.approx(0.75)
    assert (steps.deviation(5), steps.deviation(10)) == pytest.approx((0.1 - 0.2 / 9, 0.2 / 11))


def test_claims_without_their_data_are_listed_as_not_tested():
    for curves, has_large in [(joined(SMALL, {}), False), (joined({}, LARGE), True)]:
        for each in RULES.check(curves):
            assert (each.mark == "not tested") == (("CoverType" in each.statement) != has_large)
