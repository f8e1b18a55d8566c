from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from bagwise import BagwiseWarning, InputError
from bagwise.estimators.base import training_table
from bagwise.learners.registry import native_learner
from bagwise.table.align import align_rows
from bagwise.table.encode import labelled_rows, make_table
from bagwise.table.limits import check_learnable

NAN = np.nan


def test_categoricals_keep_their_declared_order_and_text_is_sorted():
    X = pd.DataFrame(
        {
            "size": pd.Categorical(["small", None, "large"], ["small", "medium", "large"]),
            "town": ["York", " ", "Bath"],
            "rooms": pd.array([1, None, 3], dtype="Int64"),
            "sold": [True, False, True],
            "on": pd.to_datetime(["1970-01-02", None, "1970-01-11"]),
        }
    )
    table = make_table(X, ["b", "a", "b"])
    assert [column.categories for column in table.schema.columns] == [
        ("small", "medium", "large"),
        ("Bath", "York"),
        None,
        (False, True),
        None,
    ]
    assert_array_equal(
        table.values, [[0, NAN, 2], [1, NAN, 0], [1, NAN, 3], [1, 0, 1], [1, NAN, 10]]
    )
    assert (table.schema.classes, list(table.y)) == (("a", "b"), [1, 0, 1])


@pytest.mark.parametrize(
    "form", [np.asfortranarray, np.float32, sparse.coo_array, pd.DataFrame, np.ndarray.tolist]
)
def test_every_container_gives_the_one_layout(form):
    X = np.arange(6.0).reshape(3, 2)
    values = make_table(form(X), [0, 1, 0]).values
    assert_array_equal(values, X.T)
    assert values.dtype == np.float64
    assert values.flags.c_contiguous
    assert values.flags.writeable


def test_a_strided_slice_keeps_the_one_layout():
    table = make_table(np.eye(6), [0, 1] * 3, weights=range(6)).take(slice(None, None, 2))
    assert all(each.flags.c_contiguous for each in (table.values, table.y, table.weights))


def test_a_list_with_text_keeps_its_numbers():
    assert list(make_table([[1.5, "a"], [2.5, "b"]], [0, 1]).schema.arities) == [0, 2]


def test_rows_with_no_class_are_dropped_and_counted():
    with pytest.warns(BagwiseWarning, match="Dropped 2 rows"):
        table = make_table([[1], [2], [3], [4]], ["a", None, "", "b"], weights=[1, 2, 3, 4])
    assert (table.values.tolist(), table.weights.tolist()) == ([[1, 4]], [1, 4])


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (pd.DataFrame({"a": [1, np.inf]}), [0, 1], "Column 'a', row 2.*infinite"),
        ([[1], [2]], [0.5, 1], "continuous"),
        ([[1], [2]], [0, 1, 1], "each of the 2 rows"),
        ([[1], [2]], [None, None], "blank in every row"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), [0], "More than one column is named 'a'"),
        (pd.DataFrame({"a": [*map(str, range(20)), "oops"]}), [0] * 21, "row 21: 'oops'"),
        (np.zeros((1001, 1)), range(1001), "1,001 classes"),
        (sparse.csr_array((100_000, 100_000)), np.zeros(100_000), "past the limit"),
    ],
)
def test_bad_input_names_its_cause(X, y, message):
    with pytest.raises(InputError, match=message):
        make_table(X, y)


@pytest.mark.parametrize(("y", "message"), [("a" * 20, "only one class"), ("abab", "only 4 rows")])
def test_a_table_that_cannot_be_judged_is_refused(y, message):
    with pytest.raises(InputError, match=message):
        check_learnable(make_table(np.zeros((len(y), 1)), list(y)))


DAYS = pd.date_range("2024-01-01", periods=20).repeat(3)


@pytest.mark.parametrize(
    ("cells", "same"),
    [
        *((DAYS.strftime(each), DAYS) for each in ("%Y-%m-%d", "%d.%m.%Y", "%m/%d/%y")),
        (DAYS.to_period("D"), DAYS),
        (DAYS.date, DAYS),
        (DAYS.tz_localize("UTC").tz_convert("Asia/Tokyo"), DAYS),
        (list((DAYS - DAYS[0]).astype(object)), DAYS - DAYS[0]),
        ([f" {day}" for day in DAYS.day], DAYS.day),
        ([day if day % 2 else f"{day}.0" for day in DAYS.day], DAYS.day),
        ([f"${day},000" if day > 9 else f"${day},000.00" for day in DAYS.day], DAYS.day * 1000),
        (
            pd.array(list(map(Decimal, DAYS.day.tolist())), pd.ArrowDtype(pa.decimal128(9, 2))),
            DAYS.day,
        ),
    ],
)
def test_numbers_and_dates_are_read_as_such_whatever_holds_them(cells, same):
    table, expected = (make_table(pd.DataFrame({"a": each}), [0, 1] * 30) for each in (cells, same))
    assert table.schema == expected.schema
    assert_array_equal(table.values, expected.values)
    assert_array_equal(align_rows(table.schema, pd.DataFrame({"a": cells})).values, table.values)


def test_an_estimator_never_uses_a_text_id_unless_it_is_categorical():
    X, tree = pd.DataFrame({"id": [f"C{row}" for row in range(60)], "a": 1}), native_learner("tree")
    with pytest.warns(BagwiseWarning, match="will not use 'id'"):
        assert np.isnan(training_table(tree, X, [0, 1] * 30, None).values[0]).all()
    assert training_table(tree, X.astype("category"), [0, 1] * 30, None).schema.arities[0] == 60


def test_other_libraries_frames_and_one_sparse_row_are_taken():
    X, y = {"a": [1.0, 2, 3], "b": ["u", "v", "u"]}, {"y": [0, 1, 1]}
    groups = pd.MultiIndex.from_tuples([(1, "a"), (1, "b"), (1, "a")])
    table = make_table(pa.table(X), pa.table(y), groups=groups)
    assert (table.schema, list(table.groups)) == (
        make_table(pd.DataFrame(X), pd.DataFrame(y)).schema,
        [0, 1, 0],
    )
    matrix = sparse.csr_array(np.eye(3))
    row = sparse.coo_array(np.eye(3)[1])
    assert align_rows(make_table(matrix, y["y"]).schema, row).values.T.tolist() == [[0, 1, 0]]
    pl = pytest.importorskip("polars")
    assert make_table(pl.LazyFrame(X), pl.DataFrame(y)).schema == table.schema


@pytest.mark.parametrize("shuffled", ["y", "weights", "groups"])
def test_a_series_in_another_order_than_the_frame_is_refused(shuffled, recwarn):
    X, series = pd.DataFrame({"a": [1, 2, 3]}), pd.Series([1, 2, 3])
    given = dict.fromkeys(["y", "weights", "groups"], series.set_axis([7, 8, 9]))
    make_table(X, **given)
    assert not recwarn
    with pytest.raises(InputError, match="same index in different orders"):
        make_table(X, **given | {shuffled: series[::-1]})


@pytest.mark.parametrize("y", [pd.cut([1, 9], 2), pd.to_datetime(["2024", "2025"]), [b"a", b"b"]])
def test_classes_that_will_come_back_as_text_are_announced(y):
    with pytest.warns(BagwiseWarning, match="predicted as text"):
        make_table([[1], [2]], pd.Series(y))


def test_masked_cells_are_blank():
    table = make_table(np.ma.masked_equal([[1], [-999]], -999), [0, 1])
    assert_array_equal(table.values, [[1, NAN]])


def test_a_column_of_lists_is_named():
    with pytest.raises(InputError, match="'tags' holds lists"):
        make_table(pd.DataFrame({"tags": [["a"], []]}), [0, 1])


@pytest.mark.parametrize("y", [[0, "0", 1, "1"], [1.0, "1", 2, 2], [True, "True", "no", "no"]])
def test_labels_that_are_both_numbers_and_text_are_named(y):
    with pytest.raises(
        InputError, match=f"mixes numbers and text: it has both {y[0]} and '{y[1]}'"
    ):
        make_table(np.eye(4), y)
    with pytest.warns(BagwiseWarning, match="Column 'a' mixes numbers and text"):
        make_table(pd.DataFrame({"a": [*y, "u", "v"]}), [0, 1] * 3)
    with pytest.warns(BagwiseWarning, match="groups mixes numbers and text"):
        make_table(np.eye(4), [0, 1, 0, 1], groups=y)


@pytest.mark.parametrize("shape", [(-1,), (-1, 1)])
@pytest.mark.filterwarnings("ignore:A column-vector")
def test_masked_rows_have_no_class(shape):
    y = np.ma.masked_equal([0, -9, 1, 1], -9).reshape(shape)
    with pytest.warns(BagwiseWarning, match="Dropped 1 row"):
        table = training_table(native_learner("tree"), np.eye(4), y, None)
    assert (table.schema.classes, labelled_rows(y).tolist()) == ((0, 1), [0, 2, 3])
