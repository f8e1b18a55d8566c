"""The time column, in a file and in memory."""

import datetime

import numpy as np
import pandas as pd
import pytest

from bagwise import InputError
from bagwise.readers.read import read_table
from bagwise.table.encode import make_table
from bagwise.table.fingerprint import fingerprint

DAYS = pd.to_datetime(["2024-10-13", "2023-12-31", "2024-02-01", "2024-02-01"])
RANKS = [2, 0, 1, 1]
TEXTS = [
    *(list(DAYS.strftime(each)) for each in ["%F", "%d/%m/%Y", "%m/%d/%y", "%b %d, %Y", "%Y-%m"]),
    ["2024-01-01T23:00-05:00", "2024-01-02T01:00+09:00", "2024-01-02T00:00Z", "2024-01-02"],
    ["100", "9", "10", "10.0"],
]


def in_memory(times):
    return make_table(np.eye(4), [0, 1, 0, 1], times=times)


@pytest.fixture
def in_file(write):
    def read(times, **options):
        rows = [f"{row}\t{'ab'[row % 2]}\t{time}" for row, time in enumerate(times)]
        return read_table(write(["x\tclass\tDate", *rows]), time="date", **options)

    return read


@pytest.mark.parametrize(
    "times",
    [
        *TEXTS,
        DAYS,
        DAYS.to_numpy(),
        DAYS.tz_localize("Asia/Tokyo"),
        DAYS.date,
        DAYS.to_period("M"),
        list(DAYS.to_period("Q")),
        DAYS - DAYS[0],
        [
            day.replace(tzinfo=datetime.timezone(datetime.timedelta(hours=hours)))
            for day, hours in zip(DAYS.to_pydatetime(), [1, 2, 3, 3], strict=True)
        ],
        pd.Categorical(DAYS.strftime("%d.%m.%Y")),
        pd.array(RANKS, dtype="Int64"),
        2**62 + np.array(RANKS),
    ],
)
def test_times_in_any_form_give_the_same_order(times):
    table = in_memory(times)
    assert (table.times.tolist(), table.times.dtype) == (RANKS, np.float64)
    assert table.take(np.array([3, 0])).times.tolist() == [1, 2]


@pytest.mark.parametrize("times", [*TEXTS, ["10,5", "9,25", "9,5", "9,50"]])
@pytest.mark.filterwarnings("ignore:.*decimal comma")
def test_time_column_is_no_predictor_or_class_and_rows_stay_in_order(times, in_file):
    table = in_file(times)
    assert (table.schema.names, table.schema.target) == (("x",), "class")
    assert (table.times.tolist(), table.values.tolist()) == (RANKS, [[0, 1, 2, 3]])


@pytest.mark.parametrize("form", ["%d%m%Y", "%m.%Y", "week %W of %Y, %a"])
def test_date_format_orders_other_spellings(form, in_file):
    assert in_file(DAYS.strftime(form), date_format=form).times.tolist() == RANKS


@pytest.mark.parametrize(
    ("times", "row", "message"),
    [
        ([1, 2, np.nan, 4], 3, ": the time is blank"),
        (["2024-01-01", "", "2024-01-03", "2024-01-04"], 2, ": the time is blank"),
        (["2024-01-01", "2024-01-02", "soon", "2024-01-04"], 3, ": 'soon' is not a date"),
        (["1", "2", "3", "later"], 4, ": 'later' is not a date or a number"),
        (["Mon", "Tue", "Wed", "Thu"], 1, ": 'Mon' is not a date"),
        (["01/01/2024", "01/02/2024"] * 2, 2, ": '01/02/2024' could have the day or the month"),
        (["2024-01-01"] * 4, 1, " on, so it cannot order them"),
    ],
)
def test_column_that_gives_no_order_is_named_with_its_line(times, row, message, in_file):
    with pytest.raises(InputError, match=f"time column 'Date'.* line {row + 1}{message}"):
        in_file(times)
    with pytest.raises(InputError, match=f"time column 'when'.* row {row}{message}"):
        in_memory(pd.Series(times, name="when"))


def test_row_with_no_class_needs_no_time():
    with pytest.warns(match="Dropped 1 row"):
        table = make_table(np.eye(3), ["a", None, "b"], times=[5, None, 3])
    assert table.times.tolist() == [1, 0]


def test_times_change_the_fingerprint():
    assert len({fingerprint(in_memory(times)) for times in (None, RANKS, RANKS[::-1])}) == 3


def test_dates_typed_as_numbers_need_their_format_unless_they_sort_as_they_are(in_file):
    assert in_file(DAYS.strftime("%Y%m%d")).times.tolist() == RANKS
    for spelling in ("%d%m%Y", "%m%d%Y"):
        assert in_file(DAYS.strftime(spelling), date_format=spelling).times.tolist() == RANKS
        with pytest.raises(InputError, match="looks like a date that sorts wrongly"):
            in_file(DAYS.strftime(spelling))
    with pytest.raises(InputError, match="looks like a date that sorts wrongly"):
        in_memory([2023.8, 2023.9, 2023.11, 2023.12])


WEEKLY = pd.date_range("2022-09-05", periods=80, freq="7D")


@pytest.mark.parametrize(
    "form", ["%d%m%y", "%m%d%y", "%m.%Y", "%m%Y", "%m%y", "%m.%y", "%Y%-m", "%Y%-V", "%d%m%Y%H%M"]
)
def test_any_spelling_in_digits_that_sorts_wrongly_is_refused(form, in_file):
    texts = [
        f"{day.year}{day.month if 'm' in form else day.week}" if "-" in form else day.strftime(form)
        for day in WEEKLY
    ]
    with pytest.raises(InputError, match="looks like a date that sorts wrongly"):
        in_file(texts)


@pytest.mark.parametrize(
    "times",
    [
        np.arange(101, 900),
        np.arange(10_100, 10_900),
        np.arange(1990, 2024),
        np.arange(1, 13, 0.25),
        np.arange(2000, 2020, 0.25),
        np.arange(1, 600) * 1000,
        1_700_000_000 + 3600 * np.arange(99),
        pd.period_range("2010-01", "2012-12", freq="M").strftime("%Y%m"),
        WEEKLY.strftime("%Y%m%d"),
        WEEKLY.strftime("%G-W%V"),
        *(pd.period_range("2019Q3", periods=9, freq="Q").strftime(f) for f in ("%YQ%q", "Q%q %Y")),
        *(pd.period_range("2019-09", periods=9, freq="M").strftime(f) for f in ("%b %Y", "%m/%Y")),
    ],
)
def test_counters_and_periods_are_put_in_order(times):
    table = make_table(np.ones((len(times), 1)), np.arange(len(times)) % 2, times=times[::-1])
    assert table.times.tolist() == list(range(len(times)))[::-1]


def test_one_date_that_does_not_fit_the_format_is_named(in_file):
    texts = list(WEEKLY.strftime("%d%m%y"))
    assert in_file(map(int, texts), date_format="%d%m%y").times.tolist() == list(range(80))
    with pytest.raises(InputError, match="line 82: '310223' is not a date"):
        in_file([*texts, "310223"], date_format="%d%m%y")
