import pytest

import bagwise
from bagwise.errors import InputError
from bagwise.workflows.budget import parse_budget

LEARNERS = "tree,stump"


@pytest.fixture(scope="module")
def waves():
    X, y = bagwise.read_data("waveform")
    return X[:300], y[:300]


@pytest.fixture(scope="module")
def unlimited(waves):
    return bagwise.advise(*waves, learners=LEARNERS, pool=20)


@pytest.mark.parametrize(
    ("size", "latency", "expected"),
    [
        ("200kB", "50us", (200_000, 50e-6)),
        (" 1.5 MiB ", "2 ms", (1.5 * 2**20, 2e-3)),
        ("4096", "7µs", (4096, 7e-6)),
        (1000, 0.001, (1000, 0.001)),
    ],
)
def test_budgets_are_read_as_people_type_them(size, latency, expected):
    assert parse_budget(size, latency)[:2] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("size", "latency"), [("big", None), ("-5kB", None), (0, None), ("1,5MB", None), (None, "50")]
)
def test_an_unclear_budget_is_refused_with_an_example(size, latency):
    with pytest.raises(InputError, match="with a unit, such as"):
        parse_budget(size, latency)


def test_the_saved_file_keeps_to_a_size_budget_and_its_cost_is_stated(waves, unlimited, tmp_path):
    limit = unlimited.bytes // 3
    advice = bagwise.advise(*waves, learners=LEARNERS, pool=20, max_size=limit)
    bagwise.save_model(advice.model, tmp_path / "model")
    assert 0.8 * limit < (tmp_path / "model").stat().st_size == advice.bytes <= limit
    assert 1 < advice.members < unlimited.members
    assert advice.budget.fits
    assert advice.budget.cost == pytest.approx(advice.cv_score - unlimited.cv_score)
    assert advice.budget.cost > 0
    assert "can be exported" in " ".join(repr(advice).split())


def test_the_estimated_bytes_are_near_the_real_ones(unlimited, tmp_path):
    bagwise.save_model(unlimited.model, tmp_path / "model")
    assert unlimited.bytes == pytest.approx((tmp_path / "model").stat().st_size, rel=0.2)


def test_a_roomy_budget_changes_nothing(waves, unlimited):
    advice = bagwise.advise(*waves, learners=LEARNERS, pool=20, max_size="1GB", max_latency="1s")
    assert (advice.learner, advice.members) == (unlimited.learner, unlimited.members)
    assert advice.budget.cost == 0
    assert 0 < advice.budget.latency < 1


@pytest.mark.parametrize("budget", [{"max_size": 10}, {"max_latency": "1ns", "max_size": 1e-3}])
def test_if_nothing_fits_the_nearest_is_named(waves, budget):
    with pytest.warns(bagwise.BagwiseWarning, match="No model fits the budget"):
        advice = bagwise.advise(*waves, learners=LEARNERS, pool=10, **budget)
    assert not advice.budget.fits
    assert (advice.learner, advice.members) == ("stump", 1)
    assert "no model fits the budget" in repr(advice)
