import numpy as np
import pytest
from scipy import stats

from bagwise.analysis import curves
from bagwise.analysis.curves import member_orders, pool_losses
from bagwise.analysis.forecast import spread
from bagwise.analysis.metrics import METRICS, metric_named
from tests.naive.curves import losses_by_order


def losses_of(name, pool, y, folds=None, **options):
    return pool_losses(METRICS[name], pool, METRICS[name].targets(y, None, folds), **options)


def voting_pool(rng, chances, members):
    """Two-class votes: each member is right about each row, all of class 0, with its chance."""
    right = rng.random((len(chances), members)) < chances[:, None]
    return np.stack([right, ~right], axis=-1).astype(np.float32), np.zeros(len(chances), np.int32)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("metric", METRICS)
def test_curve_and_variance_match_the_slow_twin(metric, classes):
    rng = np.random.default_rng(0)
    # Quarters give ties, skewed chances give unanimous rows, and the members have weights.
    chances = rng.dirichlet(np.full(classes, 0.4), (60, 1))
    pool = (rng.multinomial(4, chances, (60, 6)) / 4 * [[1], [2], [1], [4], [1], [1]]).astype("f4")
    y, weights = rng.integers(classes, size=60, dtype=np.int32), rng.random(60)
    costs = (3.0, 1.0, 2.0)[:classes] if metric == "cost" else None
    record = metric_named(metric, costs, 1 if METRICS[metric].needs_positive else None)
    rule, rows = record.decision_rule(np.bincount(y)), record.targets(y, weights)
    found = pool_losses(record, pool, rows, rule=rule)
    orders = member_orders(6, 25 if record.loss in curves._KINDS else 10, 0)
    expected = losses_by_order(record, pool, y, orders, weights, rule)
    assert np.average(found.by_row, 0, rows.weights) == pytest.approx(expected.mean(axis=0))
    pairs = expected.reshape(-1, 2, 6).var(axis=1, ddof=1)
    assert found.variance == pytest.approx(pairs.mean(axis=0)[:3])


def test_every_member_comes_first_equally_often_and_pairs_start_apart():
    orders = member_orders(50, 25, 0)
    assert sorted(orders[:, 0]) == list(range(50))
    assert (np.sort(orders, axis=1) == np.arange(50)).all()
    assert not set(orders[0, :25]) & set(orders[1, :25])


def test_curve_of_independent_voters_is_the_binomial_tail():
    pool, y = voting_pool(np.random.default_rng(0), np.full(4000, 0.7), 20)
    odd = np.arange(1, 20, 2)
    curve = losses_of("error", pool, y).by_row.mean(axis=0)
    assert curve[odd - 1] == pytest.approx(stats.binom.cdf(odd // 2, odd, 0.7), abs=0.007)


@pytest.mark.parametrize("metric", ["error", "brier"])
def test_band_holds_about_95_percent_of_fresh_ensembles_also_past_the_pool(metric):
    rng = np.random.default_rng(0)
    chances = rng.beta(2, 1, 400)
    deviation = spread(
        METRICS[metric], losses_of(metric, *voting_pool(rng, chances, 50)).variance, 101
    )
    for size in (5, 25, 101):
        right = rng.binomial(size, chances, (300, 400)) / size
        fresh = [
            METRICS[metric].score(np.column_stack([p, 1 - p]), np.zeros(400, int)) for p in right
        ]
        inside = np.abs(fresh - np.mean(fresh)) <= 1.96 * deviation[size - 1]
        assert 0.87 <= inside.mean() <= 0.995


def test_rows_move_the_auc_as_much_as_resampling_them_does():
    rng = np.random.default_rng(0)
    y = (rng.random(400) < 0.3).astype(np.int32)
    positive = stats.norm.cdf(rng.normal(y, 1))
    proba = np.column_stack([1 - positive, positive])
    losses = losses_of("auc", proba[:, None].astype(np.float32), y).by_row[:, 0]
    claimed = losses.std() / np.sqrt(400)
    resampled = [
        METRICS["auc"].score(proba[rows], y[rows]) for rows in rng.integers(400, size=(400, 400))
    ]
    assert claimed == pytest.approx(np.std(resampled), rel=0.15)


def test_blocks_of_rows_on_threads_change_no_bit(monkeypatch):
    monkeypatch.setattr(curves, "_PROBABILITIES_PER_TASK", 500)
    pool, y = voting_pool(np.random.default_rng(0), np.linspace(0, 1, 300), 10)
    one, three = (losses_of("log-loss", pool, y, n_jobs=jobs) for jobs in (1, 3))
    assert all(map(np.array_equal, one, three))
    assert len(curves._score_orders.signatures) == 1


@pytest.mark.parametrize("classes", [2, 4])
def test_auc_compares_rows_only_within_a_fold_and_skips_folds_of_one_class(classes):
    rng = np.random.default_rng(0)
    proba = rng.multinomial(8, np.full(classes, 1 / classes), 60) / 8
    y, folds = rng.integers(classes, size=60), np.arange(60) // 6
    y[folds == 3] = 0
    by_fold = [METRICS["auc"].score(proba[folds == k], y[folds == k]) for k in range(10)]
    losses = losses_of("auc", proba[:, None].astype(np.float32), y, folds).by_row[:, 0]
    assert np.isnan(by_fold[3])
    assert 1 - losses.mean() == pytest.approx(np.nanmean(by_fold))
