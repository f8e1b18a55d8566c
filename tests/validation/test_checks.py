"""What the checks find in a table, before any learner runs."""

import numpy as np
import pandas as pd
import pytest

import bagwise
from bagwise.table.encode import make_table
from bagwise.validation.checks.reliance import decisive_columns
from bagwise.validation.checks.table import check_table
from tests.tables import mixed_frame, people, sensors


def found(X, y, **more):
    checked = check_table(make_table(X, y, **more))
    return checked.validation.kind, checked.validation.column, list(checked.ignored)


NOTHING = "shuffled", None, []


@pytest.fixture
def customers():
    return mixed_frame(400, blank=0.02, classes=2)


@pytest.mark.parametrize("name", ["iris", "wine", "wdbc", "waveform", "led", "monks"])
@pytest.mark.parametrize("order", ["shuffled", "class", "column", "all columns"])
def test_independent_rows_keep_shuffled_folds_however_they_are_sorted(name, order):
    table = make_table(*bagwise.read_data(name))
    table = table.take(np.random.default_rng(0).permutation(table.n_rows)[:1000])
    keys = {"shuffled": [0 * table.y], "class": [table.y], "column": table.values[:1]}
    checked = check_table(table.take(np.lexsort(keys.get(order, table.values))))
    assert (checked.validation.kind, checked.ignored) == ("shuffled", {})


@pytest.mark.parametrize("name", ["car", "tic-tac-toe", "balance-scale", "kr-vs-kp"])
def test_a_listing_of_combinations_keeps_shuffled_folds(reference, name):
    assert found(*bagwise.read_data(reference / f"data/public/{name}.arff")) == NOTHING


@pytest.mark.parametrize("seed", range(6))
def test_a_large_table_of_a_few_distinct_rows_keeps_shuffled_folds(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(2, size=(72_000, 2))
    assert found(X, X[:, 0] ^ X[:, 1] ^ (rng.random(len(X)) < 0.05)) == NOTHING


IDS = {
    "row number": np.arange(400),
    "counter with gaps": np.random.default_rng(0).integers(1, 50, 400).cumsum(),
    "sample of row numbers": np.random.default_rng(0).permutation(2000)[:400],
    "text": [f"c{row}" for row in range(400)],
    "categories": pd.Categorical([f"c{row}" for row in range(400)]),
}


@pytest.mark.parametrize("kind", IDS)
def test_an_id_is_left_out_unless_it_is_used(customers, kind):
    X, y = customers
    assert found(X.assign(v=IDS[kind]), y) == ("shuffled", None, ["v"])
    table = check_table(make_table(X.assign(v=IDS[kind]), y, used=["v"])).table
    assert len(np.unique(table.values[table.schema.names.index("v")])) == 400


@pytest.mark.parametrize("kind", ["age", "salary", "days"])
def test_a_measurement_is_no_id_even_if_the_file_is_sorted_by_it(customers, kind):
    (X, y), rng = customers, np.random.default_rng(0)
    values = {
        "age": rng.integers(18, 80, 400),
        "salary": rng.lognormal(13, 0.5, 400).round(),
        "days": rng.integers(3000, size=400),
    }
    assert found(X.assign(v=np.sort(values[kind])), y) == NOTHING


def test_the_only_column_is_kept_unless_it_is_named_as_an_id():
    with pytest.raises(bagwise.InputError, match="looks like an ID"):
        found(pd.DataFrame({"id": range(100)}), np.arange(100) // 50)
    assert found(np.arange(100)[:, None], np.arange(100) // 50) == NOTHING


@pytest.mark.parametrize("noise", [0, 0.03])
def test_copies_are_kept_together(noise):
    (X, y), rng = bagwise.read_data("wdbc"), np.random.default_rng(0)
    rows = rng.permutation(np.repeat(np.arange(len(y)), rng.integers(2, 5, len(y))))
    X = X.iloc[rows] + noise * X.std().to_numpy() * rng.normal(size=(len(rows), X.shape[1]))
    table, _, validation, _ = check_table(make_table(X, y.iloc[rows]))
    assert validation.kind == "copies"
    assert len(set(zip(rows, table.groups, strict=True))) < 1.02 * len(y)
    assert len(set(table.groups)) > 0.98 * len(y)


@pytest.mark.parametrize(("name", "spell"), [("user", int), ("n", int), ("n", "no. {}".format)])
@pytest.mark.parametrize("n_people", [15, 300])
def test_a_key_makes_the_groups_of_shuffled_rows(name, spell, n_people):
    X, y, person = people(n_people)
    assert found(X.assign(**{name: list(map(spell, person))}), y) == ("groups", name, [name])


def test_a_small_integer_that_measures_something_makes_no_groups():
    rng = np.random.default_rng(0)
    years = rng.integers(15, size=900)
    X = pd.DataFrame(years[:, None] + rng.normal(size=(900, 8))).add_prefix("x").assign(years=years)
    assert found(X, rng.random(900) < years / 15) == NOTHING


def test_order_is_found_also_within_classes_and_under_a_sort_key():
    X, y = sensors()
    by_class, rng = np.argsort(y, kind="stable"), np.random.default_rng(0)
    blocks, shuffled = ("blocks", None, []), rng.permutation(len(y))
    assert found(X, y) == found(X.iloc[by_class], y[by_class]) == blocks
    assert found(X.assign(year=np.arange(len(y)) // 500), y) == blocks
    assert found(X.iloc[shuffled], y[shuffled]) == NOTHING


def test_order_is_found_in_a_large_file_that_is_sorted_by_class():
    X, y = sensors(12_000)
    by_class = np.argsort(y, kind="stable")
    assert found(X.iloc[by_class], y[by_class])[0] == "blocks"


def test_a_date_orders_a_shuffled_table_unless_it_tells_nothing():
    (X, y), rows = sensors(), np.random.default_rng(0).permutation(1500)
    when = pd.date_range("2024-01-01", periods=1500, freq="h")
    table, _, validation, _ = check_table(make_table(X.assign(when=when).iloc[rows], y[rows]))
    assert (validation.kind, validation.column) == ("time", "when")
    np.testing.assert_array_equal(table.values, X.T)
    assert found(X.iloc[rows].assign(born=when), y[rows]) == NOTHING


def test_a_birth_date_that_predicts_the_class_stays_a_predictor():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(20_000, 4)), columns=list("abcd"))
    born = pd.Timestamp("1980") + pd.to_timedelta((3000 * X.pop("d")).round(), "D")
    assert found(X.assign(born=born), born.rank(pct=True) + 0.3 * X["a"] > 0.5) == NOTHING


def test_a_class_that_ends_early_gets_blocks_in_place_of_periods():
    X, y = sensors()
    X["when"], y[:40] = pd.date_range("2024-01-01", periods=1500, freq="h"), 2
    assert found(X, y) == ("blocks", "when", ["when"])


def test_dependence_can_be_measured_without_being_adopted():
    checked = check_table(make_table(*sensors()), adopt=["copies"])
    assert (checked.found.kind, checked.validation.kind) == ("blocks", "shuffled")
    assert checked.table.groups is None


@pytest.mark.parametrize("kind", ["copy", "amount", "blank"])
def test_a_column_that_gives_the_class_away_is_decisive(customers, kind):
    X, y = customers
    bad, amount = (y == "c1").to_numpy(), np.random.default_rng(0).random(len(y))
    column = {
        "copy": np.where(bad, "x", "y"),
        "amount": bad * (1 + amount),
        "blank": np.where(bad, amount, np.nan),
    }
    assert decisive_columns(make_table(X.assign(refund=column[kind]), y)) == ["refund"]


def test_a_few_odd_rows_do_not_cost_the_order_of_time():
    X, y = sensors()
    X["when"], y[:2] = pd.date_range("2024-01-01", periods=1500, freq="h"), 2
    assert found(X, y) == ("time", "when", ["when"])


def test_a_target_that_drifts_slowly_with_the_date_mostly_gets_periods():
    rng, kinds = np.random.default_rng(0), []
    for _ in range(10):
        X = pd.DataFrame(rng.normal(size=(600, 4)), columns=list("abcd"))
        y = X.a + X.b + 0.7 * rng.normal(size=600) + 0.2 * rng.normal(size=600).cumsum()
        kinds.append(
            found(X.assign(day=pd.date_range("2020", periods=600)), y, task="regression")[0]
        )
    assert kinds.count("time") >= 7


@pytest.mark.parametrize("seed", range(6))
def test_a_leak_is_named_alone(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(300, 6)), columns=list("abcdef"))
    y = X.a + rng.normal(size=300) > 0
    assert decisive_columns(make_table(X.assign(leak=y + 0.01 * X.pop("f")), y)) == ["leak"]
