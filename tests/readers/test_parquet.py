import datetime
import decimal
import sys

import pandas as pd
import pyarrow
import pytest
from pyarrow import parquet

from bagwise import InputError
from bagwise.readers.read import read_table
from tests.tables import mixed_frame


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.parquet"


def test_types_and_declared_order_survive_row_groups(path, read, monkeypatch):
    monkeypatch.setattr("bagwise.readers.parquet.BLOCK_VALUES", 100)
    X, y = mixed_frame()
    y = y.cat.as_unordered()
    X.assign(kind=y).to_parquet(path, row_group_size=50)
    found, classes, notes = read(path)
    pd.testing.assert_frame_equal(found, X, check_exact=True)
    pd.testing.assert_series_equal(classes, y)
    assert notes == ""


def test_other_arrow_types_and_pandas_index(path, read):
    first = {
        "count": 3,
        "money": decimal.Decimal("1.50"),
        "day": datetime.date(2024, 2, 1),
        "zoned": pd.Timestamp("2024-02-01 01:00", tz="Europe/Paris"),
        "flag": True,
        "grade": 2,
        "tags": ["a"],
    }
    frame = pd.DataFrame([first, dict.fromkeys(first)], pd.Index(["x", "y"], name="shop"))
    frame = frame.astype({"count": "Int64", "grade": "Int64"}).astype({"grade": "category"})
    frame.assign(label=["a", "b"]).to_parquet(path)
    X, y, notes = read(path)
    day = pd.Timestamp("2024-02-01")
    assert X.iloc[0].tolist() == ["x", 3, 1.5, day, day, "True", 2]
    assert X.iloc[1, 1:].isna().all()
    assert (X.grade.dtype, y.name) == ("category", "label")
    assert "Left out 'tags'" in notes


def test_damage_size_and_missing_pyarrow_are_reported(path, write, read, monkeypatch):
    mixed_frame()[0].to_parquet(path)
    with pytest.raises(InputError, match="as Parquet"):
        read(write(path.read_bytes()[:-50], "cut.parquet"))
    monkeypatch.setattr("bagwise.table.limits.MAX_VALUES", 100)
    with pytest.raises(InputError, match="at least 120 rows"):
        read(path)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match="pip install pyarrow"):
        read(path)


@pytest.mark.parametrize("int96", [True, False])
def test_far_dates_do_not_overflow(int96, path):
    days = [datetime.datetime(9999, 12, 31), datetime.datetime(1600, 1, 1)]
    columns = {"time": days, "date": [day.date() for day in days], "class": ["a", "b"]}
    parquet.write_table(
        pyarrow.table(columns), path, use_deprecated_int96_timestamps=int96, store_schema=False
    )
    assert read_table(path).values.tolist() == [[2_932_896, -135_140]] * 2
