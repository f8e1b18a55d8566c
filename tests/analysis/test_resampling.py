import numpy as np
import pytest

from bagwise.analysis.bootstrap import RowBootstrap, optimism


def best(losses):
    return losses.argmin(axis=-1)


@pytest.mark.parametrize("rows", [200, 20_000])
def test_resampled_means_have_the_standard_error_even_in_bundles(rows):
    losses = np.sort(np.random.default_rng(0).normal(size=(rows, 1)), axis=0)
    means = RowBootstrap(np.full(rows, 1 / rows), None, 0).drawn(losses)
    assert means.std() == pytest.approx(losses.std() / np.sqrt(rows), rel=0.12)


def test_copies_within_a_group_add_no_certainty():
    losses = np.random.default_rng(0).normal(size=(100, 1)).repeat(9, axis=0)
    means = RowBootstrap(np.full(900, 1 / 900), np.arange(900) // 9, 0).drawn(losses)
    assert means.std() == pytest.approx(losses.std() / 10, rel=0.12)


def test_the_best_of_many_coin_flippers_is_corrected_to_a_half():
    rng, bootstrap = np.random.default_rng(0), RowBootstrap(np.full(100, 0.01), None, 0)
    raw, corrected = [], []
    for losses in (rng.random((60, 100, 20)) < 0.5).astype(float):
        means = losses.mean(axis=0)
        raw.append(means.min())
        corrected.append(
            means.min() + optimism(bootstrap, losses, best(means), best(bootstrap.drawn(losses)))
        )
    assert np.mean(raw) < 0.42
    assert np.mean(corrected) == pytest.approx(0.5, abs=0.015)


def test_a_clear_winner_is_not_corrected():
    losses = (np.random.default_rng(0).random((300, 3)) < [0.5, 0.05, 0.5]).astype(float)
    bootstrap = RowBootstrap(np.full(300, 1 / 300), None, 0)
    assert optimism(bootstrap, losses, 1, best(bootstrap.drawn(losses))) == 0
