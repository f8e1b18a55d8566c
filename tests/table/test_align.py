import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from bagwise import BagwiseWarning, InputError
from bagwise.table.align import align_rows
from bagwise.table.encode import make_table
from tests.tables import mixed_frame

pytestmark = pytest.mark.filterwarnings("error")
X, y = mixed_frame()
TABLE = make_table(X, y)


@pytest.mark.parametrize(
    "changed",
    [
        X.iloc[:, ::-1],
        X.assign(extra=1),
        X.rename(columns=lambda name: f" {name.upper()}"),
        X.assign(colour=X.colour.str.upper() + " "),
        X.assign(colour=X.colour.cat.reorder_categories(sorted(X.colour.cat.categories))),
        X.assign(rooms=X.rooms.astype("string")),
        X.to_numpy(),
    ],
)
def test_the_same_rows_in_another_form_give_the_same_table(changed):
    assert_array_equal(align_rows(TABLE.schema, changed).values, TABLE.values)


def test_digits_match_whether_they_are_text_or_numbers():
    schema = make_table(pd.DataFrame({"a": pd.Categorical(["2", "1"], ["2", "1"])}), [0, 1]).schema
    assert align_rows(schema, pd.DataFrame({"a": [1.0, 2.0]})).values.tolist() == [[1, 0]]


def test_an_ambiguous_spelling_counts_as_missing_with_a_warning():
    schema = make_table(pd.DataFrame({"a": pd.Categorical(["US", "us"])}), [0, 1]).schema
    with pytest.warns(BagwiseWarning, match="2 values .* such as 'Us'"):
        table = align_rows(schema, pd.DataFrame({"a": ["Us", "us ", "UK"]}))
    assert_array_equal(table.values, [[np.nan, 1, np.nan]])


def test_a_column_that_is_now_wholly_blank_is_named():
    with pytest.warns(BagwiseWarning, match="Blank in every row.*'rooms'"):
        align_rows(TABLE.schema, X.assign(rooms=None))


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        (X.rename(columns={"colour": "color"}), "no column 'colour'. Did you mean 'color'"),
        (X.rename(columns={"rooms": "zzz"}), "'rooms'. The model needs it.* rename it.*'zzz'"),
        (X.assign(rooms="many"), "Column 'rooms', row 1: 'many' is not a number"),
        (np.zeros((2, 3)), "3 features"),
    ],
)
def test_rows_that_do_not_fit_name_the_cause(changed, message):
    with pytest.raises(InputError, match=message):
        align_rows(TABLE.schema, changed)


@pytest.mark.parametrize("labels", [[2023, 2024], ["age", 2024], [("a", 1), ("a", 2)]])
def test_column_labels_that_are_not_text_are_matched_by_name_too(labels):
    frame = pd.DataFrame([[1, 10], [2, 20]], columns=labels)
    table = make_table(frame, [0, 1])
    for same in (frame.iloc[:, ::-1], frame.to_numpy(), pd.DataFrame(frame.to_numpy())):
        assert_array_equal(align_rows(table.schema, same).values, table.values)
