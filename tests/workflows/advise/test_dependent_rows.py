"""Rows in time order, and rows of the same person."""

import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import bagwise
from bagwise.errors import InputError
from bagwise.table.encode import make_table
from bagwise.validation.interval import next_value_top
from bagwise.workflows.options import Options
from bagwise.workflows.setup import resampling_for
from tests.tables import people, sensors


def test_folds_train_on_the_past_and_keep_equal_times_together():
    times = np.sort(np.random.default_rng(0).integers(40, size=300))
    cv = resampling_for(make_table(*sensors(300), times=times), Options())
    splits = list(cv.splits(0, None))
    assert len(splits) == 10
    assert all(times[each.train].max() < times[each.test].min() for each in splits)
    assert np.array_equal(
        np.concatenate([splits[0].train, *(each.test for each in splits)]), range(300)
    )


def test_shuffled_folds_promise_too_much_and_folds_in_order_do_not():
    X, y = sensors(4500)
    advise = partial(bagwise.advise, X[:1500], y[:1500], learners="knn,logistic", pool=10)
    shuffled, ordered, found = advise(validation="shuffled"), advise(in_order=True), advise()
    assert [each.validation.kind for each in (shuffled, ordered, found)] == [
        "shuffled",
        "time",
        "blocks",
    ]
    assert 1 - found.model.score(X[1500:], y[1500:]) < found.score_interval[1]
    later = [1 - each.model.score(X[1500:], y[1500:]) for each in (shuffled, ordered)]
    assert later[0] > shuffled.score_interval[1] + 0.1
    assert later[1] < later[0]
    assert ordered.score_interval[0] < later[1] < ordered.score_interval[1]


def test_a_time_column_orders_a_shuffled_file_and_is_no_predictor(run_cli, tmp_path):
    X, y = sensors(400)
    frame = X.assign(when=pd.date_range("2024-01-25", periods=400, freq="h"), state=y)
    frame.sample(frac=1, random_state=0).to_csv(tmp_path / "s.csv", index=False)
    options = "--learner", "stump", "--pool", 10, "--time", "when", "--json"
    found = json.loads(run_cli("size", tmp_path / "s.csv", *options).stdout)
    expected = bagwise.size_curve("stump", X, y, pool=10, in_order=True)
    assert (found["columns"], found["in_order"], found["single"]) == (5, True, expected.single)
    assert (
        "not both" in run_cli("size", tmp_path / "s.csv", *options, "--in-order", status=2).stderr
    )


def test_fit_takes_its_size_from_the_future_and_not_out_of_bag():
    X, y = sensors(600)
    size = bagwise.size_curve("tree", X, y, in_order=True).members
    assert len(bagwise.fit_model("tree", X, y, in_order=True)) == size
    assert len(bagwise.fit_model("tree", X, y, validation="shuffled")) != size


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": [1] * 60}, "in every row"),
        ({"time": [None, *range(59)]}, "row 1: the time is blank"),
        ({"time": [1] * 30 + [2] * 30}, "one or two times"),
        ({"time": np.arange(60) % 2 * 100 + np.arange(60)}, "sorted by class"),
        ({"in_order": True, "validation": "shuffled"}, "Shuffled folds cannot"),
    ],
)
def test_times_that_cannot_order_the_rows_are_refused(options, message):
    y = (np.arange(60) % 2) * (np.arange(60) > 40)
    with pytest.raises(InputError, match=message):
        bagwise.advise(sensors(60)[0], y, learners="stump", **options)


@pytest.mark.parametrize("memory", [0, 0.7, 1])
def test_the_intervals_top_covers_the_next_period_whether_or_not_the_loss_drifts(memory):
    series = lfilter([1], [1, -memory], np.random.default_rng(0).normal(size=(500, 11)))
    assert np.mean([each[10] < next_value_top(each[:10]) for each in series]) > 0.93


def test_groups_that_recur_in_time_are_scored_later_on():
    X, y, person = people(30)
    X = X.assign(customer=person, day=np.arange(len(y)))
    size = partial(bagwise.size_curve, "knn", X, y, pool=10, groups="customer")
    new, later = size(), size(time="day")
    assert (new.validation.column, later.validation.column, later.columns) == ("customer", "day", 8)
    assert later.score < new.score - 0.1
    assert any("same groups" in each for each in later.notes)


def test_groups_that_come_and_go_are_kept_out_of_their_own_past():
    groups = np.arange(300) // 7
    table = make_table(*sensors(300), groups=groups, times=np.arange(300))
    for train, test, _ in resampling_for(table, Options()).splits():
        assert not set(groups[train]) & set(groups[test])


def test_evaluate_widens_its_interval_on_dependent_rows():
    X, y = sensors(3000)
    model = bagwise.fit_model("logistic", X[:1500], y[:1500], members=1)
    rows = 1500 + np.random.default_rng(0).permutation(1500)
    ordered, mixed = (bagwise.evaluate(model, X.iloc[r], y[r]) for r in (np.sort(rows), rows))
    assert (ordered.validation.kind, mixed.validation.kind) == ("blocks", "shuffled")
    assert np.ptp(ordered.score_interval) > 2 * np.ptp(mixed.score_interval)


def test_a_class_that_no_later_period_holds_is_named():
    X, y = sensors(600)
    y = np.where(np.arange(600) < 30, 2, y)
    options = {"learners": "stump", "pool": 10, "in_order": True}
    with pytest.warns(bagwise.BagwiseWarning, match="No tested row is of the class '2'"):
        bagwise.advise(X, y, costs={2: 9}, **options)
    with pytest.raises(InputError, match="class '2', so there is no F1"):
        bagwise.advise(X, y, metric="f1", positive=2, **options)
