from dataclasses import dataclass

import numpy as np
import pytest

import bagwise
from bagwise.learners.one_r import OneRLearner
from bagwise.learners.protocol import Cost


@dataclass(frozen=True, kw_only=True)
class Slow(OneRLearner):
    """A weak learner that claims to be worth stopping."""

    def cost(self, schema, n_rows):
        return Cost(0.02, 0)


def advise(**options):
    X, y = bagwise.read_data("waveform")
    return bagwise.advise(X[:300], y[:300], learners={"slow": Slow(), "tree": "tree"}, **options)


@pytest.fixture(scope="module")
def raced():
    return advise(n_jobs=1)


def test_a_hopeless_learner_stops_early_and_keeps_a_marked_row(raced):
    slow, full = raced.learners[0], advise(effort="full")
    assert (slow.pool < 50, slow.forecast, full.learners[0].pool) == (True, True, 50)
    assert min(slow.chance, full.learners[0].chance) > 0.9
    assert (raced.choice, raced.best) == (full.choice, full.best)
    assert f"slow {slow.pool}" in raced.notes[-1]
    assert f" {slow.members}* " in repr(raced)
    assert raced.learners[1] == full.learners[1]  # The winner, to the last bit.


def test_threads_change_no_bit_of_a_race(raced):
    assert advise(n_jobs=3).to_dict() == raced.to_dict()


def test_a_given_pool_is_not_raced():
    assert [each.pool for each in advise(pool=20).learners] == [20, 20]


@dataclass(frozen=True, kw_only=True)
class SlowOnManyRows(OneRLearner):
    def cost(self, schema, n_rows):
        return Cost(2.5e-4 * n_rows, 0)


@pytest.mark.parametrize("both_columns", [True, False])
def test_a_slow_learner_gets_its_whole_sample_only_if_it_could_win(both_columns):
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(72_000, 2))
    y = X[:, 0] ^ (both_columns & X[:, 1]) ^ (rng.random(len(X)) < 0.05)
    advice = bagwise.advise(X, y, learners={"slow": SlowOnManyRows(), "tree": "tree"})
    assert "slow 50,300" in advice.warnings[0]
    assert advice.learner == ("tree" if both_columns else "slow")
    assert ("training rows: slow 12,575." in advice.notes[-1]) == both_columns
    assert both_columns or advice.final_fit.plan.most_rows == 50_300
