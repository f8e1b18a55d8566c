"""New rows are read as the training rows were, from a file, a frame or dicts, or are refused."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.ensemble import RandomForestClassifier

import bagwise
from bagwise import BagwiseWarning, InputError
from bagwise.readers.aligned import read_blocks
from bagwise.readers.read import read_table
from bagwise.table.align import align_rows
from bagwise.table.encode import make_table
from bagwise.table.summary import in_words, moved_columns, typical_row

N = np.arange(60)
DAYS = pd.date_range("2023-01-01", periods=60, freq="3D")
LOANS = pd.DataFrame(
    {
        "amount": 1000 + 250 * N,
        "term": [f"{[36, 36, 60][n % 3]} months" for n in N],
        "used": [f"{1.5 * n + 5:.2f}%" for n in N],
        "age": np.where(N == 7, -999, 20 + N),
        "since": DAYS.strftime("%d/%m/%Y"),
        "owner": ["nyy"[n % 3] for n in N],
        "town": [["Bath", "York", "Hull", "York"][n % 4] for n in N],
        "class": N % 2,
    }
)
FORMS = pytest.mark.parametrize("form", ["file", "frame", "dicts"])


@pytest.fixture
def table(write):
    return read_table(write(LOANS.to_csv(index=False), "train.csv"), missing="-999")


@pytest.fixture
def encode(write):
    def encoded(schema, rows, form, strict=True):
        if form == "file":
            (block,) = read_blocks(write(rows.to_csv(index=False)), schema, strict=strict)
            return block.table.values
        rows = rows if form == "frame" else rows.to_dict("records")
        return align_rows(schema, rows, strict=strict).values

    return encoded


@FORMS
@pytest.mark.parametrize("rows", [slice(None), slice(1, 2), slice(7, 8)])
def test_every_form_goes_through_the_training_reading(form, rows, table, encode, recwarn):
    recwarn.clear()
    assert_array_equal(encode(table.schema, LOANS[rows], form), table.values[:, rows])
    assert not [each for each in recwarn if "header" not in str(each.message)]


def test_training_on_a_frame_or_on_read_data_gives_the_files_reading(table, write):
    frame = LOANS.replace(-999, np.nan)
    X, y = bagwise.read_data(write(LOANS.to_csv(index=False)), missing="-999")
    for same in (make_table(frame.iloc[:, :-1], frame["class"]), make_table(X[:], y)):
        assert_array_equal(same.values, table.values)
        assert list(map(vars, same.schema.columns)) == list(map(vars, table.schema.columns))
    assert same.schema.missing == ("-999",)
    changed = make_table(X.assign(used=X.used * 100).fillna({"age": -999}), y).schema
    assert (changed.columns[2].reading.unit, changed.missing) == ("", ())


@FORMS
@pytest.mark.parametrize("rows", [slice(None), slice(30, 31)])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"used": 1.5 * N + 5}, r"'used', .* on another scale .* from 5% to 93.5%"),
        ({"term": "3 years"}, "'term', .* '3 years' has another unit .* such as 36 months"),
        ({"age": "84%"}, "'age', .* '84%' has another unit"),
        ({"amount": LOANS.amount * 100}, "'amount', .* on another scale"),
        ({"amount": LOANS.amount / 1000}, "'amount', .* on another scale"),
        ({"owner": LOANS.owner.map({"y": "yes", "n": "no"})}, "'owner', .* expects 'n', 'y'"),
        ({"owner": "T"}, "'owner', .* expects 'n', 'y'"),
        ({"town": N % 3}, "'town', .* is new to the model"),
    ],
)
def test_what_would_be_misread_is_refused_or_warned_of(form, rows, change, message, table, encode):
    changed = LOANS.assign(**change)[rows]
    with pytest.raises(InputError, match=message):
        encode(table.schema, changed, form)
    with pytest.warns(BagwiseWarning, match=message):
        encode(table.schema, changed, form, strict=False)


@FORMS
def test_a_column_of_new_labels_is_refused(form, table, encode):
    with pytest.raises(InputError, match="'Bath, UK' is new to the model, as are most"):
        encode(table.schema, LOANS.assign(town=LOANS.town + ", UK"), form)
    for towns in ("York, UK", LOANS.town.str[::-1]):
        with pytest.raises(InputError, match="is new to the model, as are most"):
            encode(table.schema, LOANS.assign(town=towns), form)


@FORMS
@pytest.mark.parametrize("towns", ["Leeds", ["Leeds"] * 50 + ["Derby"] * 2 + ["York"] * 8])
def test_a_batch_from_one_new_site_is_counted(form, towns, table, encode):
    with pytest.warns(BagwiseWarning, match="'town' has .. values that .* such as 'Leeds'"):
        encode(table.schema, LOANS.assign(town=towns), form)


def test_a_frame_and_a_file_leave_out_the_same_text_of_many_values(write):
    n = np.arange(3000)
    rows = pd.DataFrame({"kept": n % 500, "zip": n % 501}).map("{}xx".format).assign(y=n % 2)
    from_file = read_table(write(rows.to_csv(index=False)))
    assert list(make_table(rows[["kept", "zip"]], rows.y).keys) == list(from_file.keys) == ["zip"]


@FORMS
def test_one_new_category_or_a_later_month_is_counted(form, table, encode):
    for rows in (slice(None), slice(59, None)):
        with pytest.warns(BagwiseWarning, match="'town' has 1 value that"):
            encode(table.schema, LOANS.assign(town=[*LOANS.town[:59], "Leeds"])[rows], form)
    X = pd.DataFrame({"month": DAYS.strftime("%b-%y"), "n": N})
    with pytest.warns(BagwiseWarning, match="'month' has 60 values that"):
        encode(make_table(X, N % 2).schema, X.assign(month="Dec-23"), form)


@FORMS
@pytest.mark.parametrize("rows", [slice(None), slice(59, None)])
@pytest.mark.parametrize(
    ("change", "count"),
    [
        ({"since": (DAYS + pd.Timedelta(days=400)).strftime("%Y-%m-%d")}, "{} in 'since'"),
        ({"amount": LOANS.amount + 40_000}, "{} in 'amount'"),
        ({"used": "250%"}, "{} in 'used'"),
    ],
)
def test_honest_drift_is_predicted_with_a_count(form, rows, change, count, table, encode):
    changed = LOANS.assign(**change)[rows]
    with pytest.warns(BagwiseWarning, match=count.format(len(changed))):
        encode(table.schema, changed, form)


@FORMS
@pytest.mark.parametrize(
    ("cells", "options"),
    [
        ([f"{n % 9 + 1}.{n:03}" for n in N], {"decimal": ","}),
        ([f"{n % 9 + 1},{n:03}" for n in N], {"decimal": ","}),
        ([f"{n % 9 + 1},{n:03}" for n in N], {"decimal": "."}),
        (DAYS.strftime("%y/%m/%d"), {"date_format": "%y/%m/%d"}),
        (DAYS.strftime("%Y%m%d").astype(int), {"date_format": "%Y%m%d"}),
    ],
)
def test_the_model_remembers_the_options(form, cells, options, write, encode):
    rows = pd.DataFrame({"v": cells, "n": N, "class": N % 2})
    table = read_table(write(rows.to_csv(index=False)), **options)
    assert_array_equal(encode(table.schema, rows, form), table.values)


@FORMS
def test_dates_and_durations_are_read_as_such_but_never_from_numbers(form, encode):
    X = pd.DataFrame({"day": DAYS, "wait": pd.to_timedelta(5 * N, unit="h"), "n": N})
    X["month"] = DAYS.to_period("M")
    table = make_table(X, N % 2)
    assert_array_equal(encode(table.schema, X, form), table.values)
    for name, numbers in ("day", 1_700_000_000_000 + N), ("wait", 18_000 * N):
        with pytest.raises(InputError, match=f"'{name}', .* not a (date|duration)"):
            encode(table.schema, X.assign(**{name: numbers}), form)


@FORMS
def test_true_and_false_are_one_and_zero(form, encode):
    schema = make_table(pd.DataFrame({"flag": N % 2, "n": N}), N % 2).schema
    rows = pd.DataFrame({"flag": np.where(N % 2, "True", "FALSE"), "n": N})
    assert_array_equal(encode(schema, rows, form)[0], N % 2)


def test_a_frames_default_labels_are_names_but_an_arrays_positions_are_not():
    X = pd.DataFrame({0: N, 1: N % 7})
    table = make_table(X, N % 2)
    assert_array_equal(align_rows(table.schema, X[[1, 0]]).values, table.values)
    table = make_table(X[[1, 0]].to_numpy(), N % 2)
    assert_array_equal(align_rows(table.schema, X[[1, 0]]).values, table.values)


def test_an_older_model_refuses_nothing_new(table):
    columns = tuple(replace(each, summary=None) for each in table.schema.columns)
    rows = LOANS.assign(used=83.7).drop(columns="town").to_dict("records")
    assert (
        align_rows(replace(table.schema, columns=columns), rows, strict=True).values[2, 0] == 83.7
    )


def test_saved_models_are_strict_and_plain_estimators_are_not(run_cli, write, tmp_path):
    plain, path = bagwise.NaiveBayes().fit(LOANS.iloc[:, :-1], N % 2), tmp_path / "m"
    bagwise.save_model(plain, path)
    model, row = bagwise.load_model(path), LOANS.iloc[9].drop("town").to_dict()
    with pytest.raises(InputError, match="no 'town', which the model needs"):
        model.predict([row])
    assert model.predict([row | {"town": None}]) == plain.predict([row])
    bare = LOANS.assign(used=1.5 * N + 5)
    for command in ("predict", "evaluate"):
        arguments = command, str(path), str(write(bare.to_csv(index=False)))
        assert "--lenient" in run_cli(*arguments, status=2).stderr
    assert "another scale" in run_cli("predict", *arguments[1:], "--lenient").stderr
    assert_array_equal(model.set_params(strict=False).predict(bare), plain.predict(bare))


def test_a_shrunk_forest_of_scikit_learn_is_strict_too():
    X = pd.DataFrame({"amount": LOANS.amount, "flag": N % 2 == 0})
    forest = RandomForestClassifier(5, random_state=0).fit(X[::3], N[::3] % 2)
    model = bagwise.shrink(forest, X[N % 3 > 0], N[N % 3 > 0] % 2, n_jobs=1).model
    assert model.predict([{"amount": 5000, "flag": "True"}]) == 0
    with pytest.raises(InputError, match="another scale"):
        model.predict([{"amount": 5_000_000, "flag": True}])


def test_values_are_written_in_the_users_words(table):
    words = map(in_words, table.schema.columns, typical_row(table.schema))
    assert list(words) == ["8500", "36 months", "50%", "50", "2023-04-01", "y", "York"]


def test_the_columns_that_moved_most_come_first(table):
    rows = LOANS.assign(
        amount=LOANS.amount + 12_000, town="Hull", age=np.where(N % 2, np.nan, 20 + N)
    )
    moved = moved_columns(align_rows(table.schema, rows))
    assert [(each.name, each.sentence) for each in moved[:3]] == [
        ("amount", "median 20500, was 8500"),
        ("town", "Hull in 100% of the rows, was 25%"),
        ("age", "blank in 50% of the rows, was 2%"),
    ]
    assert moved[3].distance < 0.02


def test_score_takes_booleans_for_a_files_true_and_false(write):
    X, y = bagwise.read_data(write(pd.DataFrame({"n": N, "y": N > 29}).to_csv(index=False)))
    assert bagwise.NaiveBayes().fit(X, y).score(X, N > 29) == 1


def test_threads_keep_their_own_warnings_and_leave_the_filters_alone():
    model = bagwise.NaiveBayes().fit(LOANS[["town", "amount"]], N % 2)
    before = warnings.filters[:], warnings.showwarning

    def warnings_of(at):
        rows = LOANS.assign(town=f"T{at}", amount=LOANS.amount + 1)
        return bagwise.evaluate(model, rows, N % 2, n_jobs=1).warnings

    with ThreadPoolExecutor(8) as pool:
        for at, found in enumerate(pool.map(warnings_of, range(16))):
            assert [f"'T{at}'" in each for each in found if "never seen" in each] == [True]
    assert (warnings.filters, warnings.showwarning) == before


def test_no_later_file_or_held_out_row_is_refused(reference):
    field = reference / "data/field"
    for train, *later in (
        ("occupancy/datatraining.txt", "occupancy/datatest.txt", "occupancy/datatest2.txt"),
        ("activity/train.csv", "activity/test.csv"),
    ):
        schema = read_table(field / train).schema
        assert all(list(read_blocks(field / name, schema, strict=True)) for name in later)
    for path in sorted((reference / "data/public").iterdir())[::4]:
        X, y = bagwise.read_data(path)
        align_rows(make_table(X[::2], y[::2]).schema, X[1::2], strict=True)
