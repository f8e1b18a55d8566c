import csv
import io

import numpy as np
import pandas as pd
import pytest

from bagwise import InputError
from bagwise.readers.read import read_table

NUMBERS = [str(number) for number in range(20)]


@pytest.fixture
def column(write, read):
    """Read cells as the column `v` of a file, and give the column and the notes."""

    def read_cells(cells, separator=",", **options):
        text = io.StringIO()
        rows = [(row, cell, "ab"[row % 2]) for row, cell in enumerate(cells)]
        csv.writer(text, delimiter=separator).writerows([("n", "v", "class"), *rows])
        X, _, notes = read(write(text.getvalue()), **options)
        return X.get("v"), notes

    return read_cells


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12,34,567", "1'000", "1e3"], [1234.5, 1234567, 1000, 1000]),
        (["−1.5", "(2.5)", "3.5-", "+4", "５"], [-1.5, -2.5, -3.5, 4, 5]),
        (["$1,200.50", "-$3", "($4)", "5"], [1200.5, -3, -4, 5]),
        (["7.1%", "100 %"], [0.071, 1]),
        (["3 kg", "4.5 kg"], [3, 4.5]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["0.1234567890123456789", "18446744073709551616"], [0.1234567890123456789, 2.0**64]),
        (["1", "NA", "n/a", "?", "-", "None", "#DIV/0!", " ", "."], [1] + [np.nan] * 8),
    ],
)
def test_numbers_are_read_as_people_write_them(cells, values, column):
    np.testing.assert_array_equal(column(cells)[0], values)


@pytest.mark.parametrize(
    ("cells", "separator", "point", "comma"),
    [(["1.234", "12"], ";", 1.234, 1234), (["1,234", "12"], ",", 1234, 1.234)],
)
def test_doubtful_decimal_mark_asks_for_the_option(cells, separator, point, comma, column):
    with pytest.raises(InputError, match=r"'v', line 2: '1.234'.*decimal="):
        column(cells, separator)
    assert column(cells, separator, decimal=".")[0][0] == point
    assert column(cells, separator, decimal=",")[0][0] == comma


def test_another_column_settles_the_decimal_mark(write, read):
    X, _, _ = read(write(["count;rate;class", "1.234;0,5;a", "12;1,234;b"]))
    assert X.to_numpy().tolist() == [[1234, 0.5], [12, 1.234]]


@pytest.mark.parametrize("word", ["twelve", "12 lb", "3,5", "5%", "1..2"])
def test_stray_word_among_numbers_is_reported_with_its_line(word, column):
    cells = ["0.5", "1.5", *NUMBERS, word]
    with pytest.raises(InputError, match=f"Column 'v', line 24: '{word}' is not a number"):
        column(cells)
    assert column(cells, missing=word)[0].isna().sum() == 1
    assert len(column(cells, nominal="v")[0].cat.categories) == 23
    forced, notes = column(cells, numeric="v")
    assert forced.isna().sum() == 1
    assert "1 cell without a number" in notes


def test_stray_word_in_the_first_row_is_not_skipped_as_units(column):
    with pytest.raises(InputError, match="line 2: 'twelve'"):
        column(["twelve", *NUMBERS])


def test_frequent_word_among_many_numbers_is_reported_too(column):
    with pytest.raises(InputError, match="missing='unknown'"):
        column([*NUMBERS, *["unknown"] * 30])


def test_a_few_numbers_and_words_are_categories(column):
    doors, notes = column(["2", "3", "4", "5more"] * 5)
    assert (list(doors.cat.categories), notes) == (["2", "3", "4", "5more"], "")


def test_a_number_can_mean_missing(column):
    np.testing.assert_array_equal(column(["1", "-999.0"], missing="-999")[0], [1, np.nan])


@pytest.mark.parametrize(
    ("cells", "options", "categories", "note"),
    [
        (["None", "Mild", "Severe", "?", ""], {}, ["Mild", "None", "Severe"], ""),
        (["NA", "EU", "APAC"], {}, ["APAC", "EU", "NA"], ""),
        (["NA", "red", "blue"], {}, ["blue", "red"], "took 'NA' as missing"),
        (["NA", "red", "blue"], {"nominal": "v"}, ["NA", "blue", "red"], ""),
        (["+", "-"], {}, ["+", "-"], ""),
        (["TRUE", "FALSE"], {}, ["FALSE", "TRUE"], ""),
        (["yes", "yes", "Yes", "no"], {}, ["no", "yes"], "took 'Yes' as 'yes'"),
        (["AA", "Aa", "aa"], {"nominal": "v"}, ["AA", "Aa", "aa"], ""),
        (list("abcdefABCDEF"), {}, list("ABCDEFabcdef"), "kept apart"),
        (["10", "2", "2.0", "NA"], {"nominal": "v"}, [2, 10], ""),
        (["1", "2", "None"], {"nominal": "v"}, ["1", "2", "None"], ""),
        (["01", "1"], {"nominal": "v"}, ["01", "1"], ""),
        (["1.2.10", "1.3.11"], {}, ["1.2.10", "1.3.11"], ""),
    ],
)
def test_categories(cells, options, categories, note, column):
    found, notes = column(cells * 3, **options)
    assert list(found.cat.categories) == categories
    assert note in notes if note else notes == ""


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-01"],
        ["2024/1/31", "2024/2/1"],
        ["31/01/2024", "01/02/2024"],
        ["1/31/24", "2/1/24"],
        ["31.01.2024", "1.2.2024"],
        ["31 Jan 2024", "01-Feb-24"],
        ["January 31, 2024", "Feb 1, 2024"],
        ["1/31/2024 12:00 AM", "2/1/2024 0:00:00"],
        ["2024-01-31T01:00:00+01:00", "2024-02-01 00:00:00.000000000Z"],
    ],
)
def test_dates_become_datetimes(cells, column):
    found, _ = column([*cells, "n/a"])
    assert found.tolist() == [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01"), pd.NaT]


def test_doubtful_date_order_asks_for_the_option(column):
    cells = ["01/01/2024", "01/02/2024"]
    with pytest.raises(InputError, match=r"line 3: '01/02/2024'.*date_format="):
        column(cells)
    assert column(cells, date_format="%d/%m/%Y")[0][1].month == 2
    assert column(cells, date_format="%m/%d/%Y")[0][1].month == 1


def test_date_format_reads_dates_that_look_like_numbers(column):
    assert column(["20240131", "20240201"], date_format="%Y%m%d")[0][1].month == 2


def test_impossible_date_is_reported(column):
    with pytest.raises(InputError, match="line 4: '2023-02-30' is not a date"):
        column(["2023-02-27", "2023-02-28", "2023-02-30"])


def test_id_is_left_out_with_a_note(column):
    ids = [f"C{number}" for number in range(30)]
    found, notes = column(ids)
    assert found is None
    assert "Left out column 'v'" in notes
    assert len(column(ids, nominal="v")[0].cat.categories) == 30


def test_repeating_key_is_kept_aside_and_serves_as_groups(write, read):
    rows = [f"Customer {row // 2},{row % 7},{'ab'[row % 2]}" for row in range(1200)]
    path = write(["customer name,x,class", *rows])
    assert len(set(read_table(path).keys["customer name"])) == 600
    table = read_table(path, group="customer name")
    assert table.schema.names == ("x",)
    assert table.source is None
    assert len(set(table.groups)) == 600
    np.testing.assert_array_equal(table.groups[::2], table.groups[1::2])


def test_long_numeric_keys_stay_distinct_groups(write):
    rows = [f"{10**19 + row // 2},{row},{'ab'[row % 2]}" for row in range(12)]
    assert len(set(read_table(write(["key,x,class", *rows]), group="key").groups)) == 6


@pytest.mark.parametrize(
    "labels",
    [
        ["1. Male"],
        ["1. Male"] * 30 + ["2. Female"],
        ["1. Class", "2. Class"],
        ["1- Low", "2- Low"],
        ["1 Male"] * 30 + ["2 Female"],
    ],
)
def test_numbered_labels_are_categories(labels, column):
    found, notes = column(labels * 2)
    assert (set(found.cat.categories), notes) == (set(labels), "")


def test_far_dates_keep_their_meaning(write):
    table = read_table(write(["day,class", "9999-12-31,a", "1 Jan 1600,b", "1970-01-02,a"]))
    assert table.values.tolist() == [[2_932_896, -135_140, 1]]


def test_digits_with_leading_zeros_are_codes_however_late_they_come(column):
    found, notes = column(["10115", "80331"] * 200 + ["01067"])
    assert (list(found.cat.categories), "leading zeros" in notes) == (
        ["01067", "10115", "80331"],
        True,
    )
    assert column(["01067", "10115"], numeric="v")[0].tolist() == [1067, 10115]
    assert column(["000120", "000007", "012000"])[0].tolist() == [120, 7, 12000]


def test_two_units_in_one_column_are_refused_but_a_plural_is_not(column):
    with pytest.raises(InputError, match="line 22: '0 lb' is not a number in 'kg'"):
        column([f"{n} kg" for n in NUMBERS] + [f"{n} lb" for n in NUMBERS[:15]])
    assert column(["1 month", "2 months", "3 Months"])[0].tolist() == [1, 2, 3]


def test_round_thousands_between_semicolons_stay_in_doubt_beside_a_decimal_point(write, read):
    with pytest.raises(InputError, match=r"'1.500' could have a decimal mark or a thousands"):
        read(write(["amount;rate;class", *(f"{n}.500;8.7%;{n % 2}" for n in range(1, 13))]))
