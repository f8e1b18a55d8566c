"""Rows in time order, and rows of the same person."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import bagwise
from bagwise.analysis.time_series import next_value_interval
from bagwise.errors import InputError
from bagwise.table.encode import make_table
from bagwise.validation.checks.leaks import find_leaks
from bagwise.workflows.options import Options
from bagwise.workflows.setup import resampling_for


def sensors(rows=1500, seed=0):
    """Slow series, of which only the first tells the class. The others tell the time."""
    rng = np.random.default_rng(seed)
    slow = lfilter([0.2], [1, -0.98], rng.normal(size=(rows, 6)), axis=0)
    return pd.DataFrame(slow[:, :5], columns=list("abcde")), 1 * (slow[:, 0] + slow[:, 5] > 0)


def order_warnings(*data, **more):
    return [each.message for each in find_leaks(make_table(*data, **more)) if each.kind == "time"]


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
    with pytest.warns(bagwise.BagwiseWarning, match="--in-order"):
        shuffled = bagwise.advise(X[:1500], y[:1500], learners="knn,logistic", pool=10)
    ordered = bagwise.advise(X[:1500], y[:1500], learners="knn,logistic", pool=10, in_order=True)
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
    assert len(bagwise.fit_model("tree", X, y)) != size


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": [1] * 60}, "in every row"),
        ({"time": [None, *range(59)]}, "row 1: the time is blank"),
        ({"time": [1] * 30 + [2] * 30}, "one or two times"),
        ({"time": np.arange(60) % 2 * 100 + np.arange(60)}, "sorted by class"),
        ({"in_order": True, "groups": np.arange(60) % 3}, "groups span the periods"),
    ],
)
def test_times_that_cannot_order_the_rows_are_refused(options, message):
    y = (np.arange(60) % 2) * (np.arange(60) > 40)
    with pytest.raises(InputError, match=message):
        bagwise.advise(sensors(60)[0], y, learners="stump", **options)


@pytest.mark.parametrize("memory", [0, 0.7, 1])
def test_the_interval_covers_the_next_period_whether_or_not_the_loss_drifts(memory):
    series = lfilter([1], [1, -memory], np.random.default_rng(0).normal(size=(500, 11)))
    intervals = np.array([next_value_interval(each[:10]) for each in series])
    assert np.mean((intervals[:, 0] < series[:, 10]) & (series[:, 10] < intervals[:, 1])) > 0.93


def test_order_is_noticed_but_not_in_a_shuffled_file_or_one_sorted_by_class():
    X, y = sensors()
    shuffled = np.random.default_rng(0).permutation(len(y))
    by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
    assert len(order_warnings(X, y)) == 1
    assert order_warnings(X, y, times=np.arange(len(y))) == []
    assert order_warnings(X.iloc[shuffled], y[shuffled]) == []
    assert order_warnings(X.iloc[by_class], y[by_class]) == []


@pytest.mark.parametrize(("name", "habits"), [("user", 0), ("n", 2)])
def test_a_small_integer_that_names_a_person_points_to_group(name, habits):
    rng = np.random.default_rng(0)
    person, y = rng.integers(15, size=900), rng.integers(2, size=900)
    X = pd.DataFrame(habits * rng.normal(size=(15, 8))[person] + rng.normal(size=(900, 8)))
    X = X.add_prefix("x").assign(**{name: person})
    [found] = find_leaks(make_table(X, y))
    assert f"--group {name}" in found.message
    assert find_leaks(make_table(X.drop(columns=name), y, groups=person)) == []


def test_a_small_integer_that_measures_something_does_not():
    rng = np.random.default_rng(0)
    years = rng.integers(15, size=900)
    X = pd.DataFrame(years[:, None] + rng.normal(size=(900, 8))).add_prefix("x").assign(years=years)
    assert find_leaks(make_table(X, rng.integers(2, size=900))) == []


def test_occupancy_is_warned_of_and_holds_on_later_days(reference, run_cli, tmp_path):
    folder, model = reference / "data/field/occupancy", tmp_path / "model"
    assert (
        "--time date or --in-order"
        in order_warnings(*bagwise.read_data(folder / "datatraining.txt"))[0]
    )
    options = "--learners", "tree,stump,logistic", "--pool", 10, "--save", model, "--json"
    advice = json.loads(
        run_cli("advise", folder / "datatraining.txt", "--time", "date", *options).stdout
    )
    assert advice["beats_guessing"]
    for later in ("datatest.txt", "datatest2.txt"):
        score = json.loads(run_cli("evaluate", model, folder / later, "--json").stdout)["score"]
        assert score < min(0.1, advice["score_interval"][1])


@pytest.mark.parametrize("name", ["user", "u"])
def test_activity_points_to_its_people_also_when_shuffled(reference, name):
    X, y = bagwise.read_data(reference / "data/field/activity/train.csv")
    rows = np.random.default_rng(0).permutation(len(y))
    warnings = find_leaks(make_table(X.rename(columns={"user": name}).iloc[rows], y.iloc[rows]))
    assert [each[:2] for each in warnings] == [("groups", name)]


def test_groups_that_recur_in_time_are_refused_if_they_leave_few_rows_to_train_on():
    X, y = sensors(1500)
    groups = np.random.default_rng(0).integers(60, size=1500)
    with pytest.raises(InputError, match="too few earlier rows of other groups"):
        resampling_for(make_table(X, y, groups=groups, times=X.index), Options())


def test_a_class_that_no_later_period_holds_is_named():
    X, y = sensors(600)
    y = np.where(np.arange(600) < 30, 2, y)
    options = {"learners": "stump", "pool": 10, "in_order": True}
    with pytest.warns(bagwise.BagwiseWarning, match="No tested row is of the class '2'"):
        bagwise.advise(X, y, costs={2: 9}, **options)
    with pytest.raises(InputError, match="class '2', so there is no F1"):
        bagwise.advise(X, y, metric="f1", positive=2, **options)
