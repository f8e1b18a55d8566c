import datetime
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import bagwise
from bagwise import BagwiseWarning, InputError
from bagwise.table.align import align_rows
from bagwise.table.encode import make_table
from tests.tables import mixed_frame

pytestmark = pytest.mark.filterwarnings("error")
ROW = {"age": 31, "plan": "basic", "since": "1970-01-03T12:00"}
FRAME = pd.DataFrame(
    {"age": [1, 2], "plan": ["gold", "basic"], "since": pd.to_datetime(["2020", "2021"])}
)
SCHEMA = make_table(FRAME, [0, 1]).schema


def encoded(*rows):
    return align_rows(SCHEMA, list(rows)).values.T


@pytest.mark.parametrize(
    "row",
    [
        ROW,
        {"extra": [], **dict(reversed(ROW.items()))},
        {f" {key.upper()}": value for key, value in ROW.items()},
        ROW | {"age": "31", "plan": "Basic "},
        ROW | {"age": np.float32(31), "since": pd.Timestamp("1970-01-03 12:00")},
        ROW | {"since": datetime.datetime.fromisoformat("1970-01-03T13:00+01:00")},
    ],
)
def test_dicts_are_matched_and_read_as_frames_are(row):
    assert encoded(row, ROW).tolist() == [[31, 0, 2.5]] * 2


@pytest.mark.parametrize("blank", [None, np.nan, pd.NA, pd.NaT, ""])
def test_blank_values_are_missing_without_a_warning(blank):
    assert np.isnan(encoded(dict.fromkeys(ROW, blank))).all()


@pytest.mark.parametrize("kind", [dict, lambda row: defaultdict(int, row)])
def test_absent_key_is_missing_with_a_warning(kind):
    with pytest.warns(BagwiseWarning, match="no 'age', which the model needs"):
        values = encoded(ROW, kind({"plan": "gold", "since": None}))
    assert_array_equal(values, [[31, 0, 2.5], [np.nan, 1, np.nan]])


def test_unseen_category_is_missing_with_a_warning():
    with pytest.warns(BagwiseWarning, match="never seen, such as 'tin'"):
        assert np.isnan(encoded(ROW | {"plan": "tin"})[0, 1])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"age": 31, "plans": "basic", "since": None}], "no column 'plan'. Did you mean 'plans'"),
        ([{"a": 1}], "no column 'age', 'plan', 'since'"),
        ([ROW, ROW | {"age": "old"}], "'age', row 2: 'old' is not a number"),
        ([ROW | {"age": float("inf")}], "infinite"),
        ([ROW | {"since": "01/02/2024"}], "could have the day or the month first"),
        ([ROW | {"plan": ["basic"]}], "'plan' holds lists"),
        ([ROW, [31, "basic", None]], "Row 2 is a list"),
        (ROW, r"Pass \[X\] for one row"),
    ],
)
def test_rows_that_do_not_fit_name_the_cause(rows, message):
    with pytest.raises(InputError, match=message):
        align_rows(SCHEMA, rows)


def test_dicts_give_a_frames_predictions():
    X, y = mixed_frame()
    dicts = X.astype(object).where(X.notna(), None).iloc[:, ::-1].to_dict("records")
    by_name = make_column_transformer(("passthrough", ["rooms"]))
    for member in ("naive-bayes", make_pipeline(by_name, DecisionTreeClassifier())):
        model = bagwise.BaggingClassifier(member, 3, random_state=0).fit(X, y)
        assert_array_equal(model.predict_proba(dicts), model.predict_proba(X))
        assert model.predict(dicts[:1]) == model.predict(X)[0]
