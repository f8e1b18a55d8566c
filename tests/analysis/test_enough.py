import numpy as np
import pytest

from bagwise.analysis.ensemble_size import MAX_MEMBERS, interval_within, size_for_share, size_within
from bagwise.analysis.forecast import fit_law, law_past_pool, loss_at
from bagwise.analysis.metrics import BRIER, ERROR, METRICS
from bagwise.analysis.size_law import FUMERA, SHIFTED, Law, law_through

SIZES = np.arange(1, 51)


@pytest.mark.parametrize("shift", [FUMERA, SHIFTED])
def test_a_law_is_recovered_from_two_sizes(shift):
    law = Law(0.2, 0.1, shift)
    assert law_through(1, law(1), 10, law(10), shift=shift) == pytest.approx(law)
    assert law(law.members_within(0.005)) == pytest.approx(0.205)


@pytest.mark.parametrize(("metric", "shift"), [(BRIER, FUMERA), (ERROR, SHIFTED)])
def test_ten_members_forecast_fifty_where_the_law_is_exact(metric, shift):
    law = Law(0.2, 0.1, shift)
    assert loss_at(metric, law(SIZES[:10]), 50) == pytest.approx(law(50), abs=1e-3)
    assert loss_at(metric, law(SIZES[:10]), 7) == law(7)


def test_the_first_steep_fall_of_log_loss_does_not_drag_its_limit_down():
    curve = Law(0.5, 1.0, SHIFTED)(SIZES) + 10 * 0.4**SIZES
    assert fit_law(METRICS["log-loss"], curve).limit == pytest.approx(0.5, abs=0.002)


def test_a_steep_curve_is_forecast_to_go_on_falling_only_if_its_tail_does():
    ends_flat, goes_on = 0.19 + 0.7 * 0.55**SIZES, Law(0.19, 0.8, SHIFTED)(SIZES)
    assert fit_law(ERROR, ends_flat).limit < 0.175
    assert law_past_pool(ERROR, ends_flat).limit == pytest.approx(0.19, abs=0.001)
    assert law_past_pool(ERROR, goes_on) == pytest.approx((0.19, 0.8, SHIFTED))
    assert size_within(ERROR, ends_flat, 0.005) < 80 < 200 < size_within(ERROR, goes_on, 0.005)


@pytest.mark.parametrize("within", [0.005, 0.02, 0.1, 0.3])
def test_a_flat_tail_does_not_hide_the_steep_start_from_the_size(within):
    curve = 0.19 + 0.7 * 0.55 ** np.arange(1, 301)
    assert curve[size_within(ERROR, curve[:50], within) - 1] <= 0.19 + within


@pytest.mark.parametrize("within", [0.002, 0.005, 0.02])
def test_the_size_is_enough_and_not_twice_too_large(within):
    law = Law(0.2, 0.12, SHIFTED)
    needed = law.members_within(within)
    assert needed <= size_within(ERROR, law(SIZES), within) <= 2 * needed


@pytest.mark.parametrize("slope", [0, -0.05, 0.004])
def test_a_flat_or_rising_curve_needs_one_member(slope):
    assert size_within(ERROR, Law(0.2, slope, SHIFTED)(SIZES), 0.005) == 1


def test_an_even_size_that_ties_make_worse_is_passed_over():
    curve = Law(0.2, 0.009, SHIFTED)(SIZES)
    assert size_within(ERROR, curve, 0.005) == 2
    curve[1] += 0.01
    assert size_within(ERROR, curve, 0.005) == 3


def test_the_size_is_capped():
    assert size_within(ERROR, Law(0.2, 0.1, SHIFTED)(SIZES), 1e-9) == MAX_MEMBERS


def test_a_share_gives_fumeras_guideline_only_where_his_law_holds():
    assert size_for_share(Law(0.2, 0.1, FUMERA)(SIZES), 0.9) == 10
    assert size_for_share(Law(0.2, 0.1, SHIFTED)(SIZES), 0.9) == 19


def test_the_interval_spans_the_resampled_slopes():
    slopes = np.linspace(0.05, 0.15, 1000)[:, None]
    low, high = interval_within(ERROR, Law(0.2, slopes, SHIFTED)(SIZES), 0.005)
    assert (low, high) == pytest.approx((10, 29), abs=1)
