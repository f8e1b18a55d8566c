import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from bagwise import InputError

HEADER = ["price", "sold", "new", "class"]
ROWS = [[1.234, datetime.date(2024, 2, 1), True, 1], [None, None, False, 2]] * 3


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_cells_keep_their_types(workbook, read):
    X, y, notes = read(workbook(data=[HEADER, *ROWS]))
    assert X.iloc[0].tolist() == [1.234, pd.Timestamp("2024-02-01"), "TRUE"]
    assert X.iloc[1].isna().tolist() == [True, True, False]
    assert (y.tolist(), notes) == ([1, 2] * 3, "")


def test_table_is_found_below_a_title_and_faults_name_excels_row(workbook, read):
    rows = [[], [None, None, "Sales"], [], *([None, *row] for row in [HEADER, *ROWS])]
    X, _, notes = read(workbook(data=rows))
    pd.testing.assert_frame_equal(X, read(workbook(data=[HEADER, *ROWS]))[0])
    assert "row 4 as the header" in notes
    with pytest.raises(InputError, match="'price', row 11: 'ask'"):
        read(workbook(data=[*rows, [None, "ask", None, True, 1]]))


def test_numbers_stored_as_text_do_not_change_real_ones(workbook, read):
    rows = [["price", "class"], [1.234, "a"], ["2,5", "b"], ["1.000,5", "a"], ["#N/A", "b"]]
    np.testing.assert_array_equal(read(workbook(data=rows))[0].price, [1.234, 2.5, 1000.5, np.nan])


def test_sheet_is_the_largest_unless_named(workbook, read):
    path = workbook(Notes=[["Read me"]], Train=[HEADER, *ROWS], Test=[HEADER, *ROWS[:2]], Blank=[])
    X, _, notes = read(path)
    assert len(X) == 6
    assert "Read 'Train'" in notes
    assert len(read(path, sheet="test")[0]) == len(read(path, sheet=3)[0]) == 2
    with pytest.raises(InputError, match="Did you mean 'Train'"):
        read(path, sheet="Trian")
    with pytest.raises(InputError, match=r"'Blank' .* is empty"):
        read(path, sheet="Blank")


def test_damaged_workbook_is_reported(workbook, write, read):
    with pytest.raises(InputError, match="as a workbook"):
        read(write(workbook(data=[HEADER, *ROWS]).read_bytes()[:-200], "cut.xlsx"))


def test_stray_cell_in_the_far_corner_is_refused_before_loading(workbook, read):
    path = workbook(data=[HEADER, *ROWS])
    book = openpyxl.load_workbook(path)
    book.active["XFD9000"].number_format = "0.00"
    book.save(path)
    assert len(read(path)[0]) == 6
    book.active["XFD9000"] = "oops"
    book.save(path)
    with pytest.raises(InputError, match="reaches row 9,000 and column 16,384"):
        read(path)


def test_workbook_that_unpacks_past_the_limit_is_refused(workbook, read, monkeypatch):
    path = workbook(data=[HEADER, *ROWS * 200])
    monkeypatch.setattr("bagwise.readers.text.MAX_BYTES", 2 * path.stat().st_size)
    with pytest.raises(InputError, match="once unpacked"):
        read(path)


def test_cells_merged_down_give_each_row_their_value(workbook, read):
    rows = [["Sales"], ["town", "n", "class"], *[["York", 1, "a"], [None, 2], [None, 3, "b"]] * 2]
    path = workbook(data=[[], *([None, *row] for row in rows)])
    book = openpyxl.load_workbook(path)
    for cells in ("B2:D2", "B4:B6", "D4:D5", "B7:B8", "D7:D8"):
        book.active.merge_cells(cells)
    book.save(path)
    X, y, notes = read(path)
    assert X.town.isna().tolist() == [False] * 5 + [True]
    assert (y.tolist(), "merged" in notes) == (list("aabaab"), False)
    book.active.merge_cells("B9:C9")
    book.save(path)
    assert "merged across columns, first in row 9" in read(path)[2]


def test_repeated_header_is_skipped(workbook, read):
    X, _, notes = read(workbook(data=[HEADER, *ROWS, HEADER, *ROWS]))
    assert (len(X), X.price.dtype) == (12, float)
    assert "Row 8 repeats the header" in notes


def test_a_header_of_two_rows_is_read_from_its_second_or_refused(workbook, read):
    rows = [[f"n{row}", row, row / 2, "ab"[row % 2]] for row in range(12)]
    path = workbook(data=[["name", "size", None, "class"], [None, "long", "wide"], *rows])
    book = openpyxl.load_workbook(path)
    for cells in ("A1:A2", "B1:C1", "D1:D2"):
        book.active.merge_cells(cells)
    book.save(path)
    X, y, _ = read(path, header=2, ignore="name")
    assert (list(X), y.name, len(y)) == (["long", "wide"], "class", 12)
    with pytest.raises(InputError, match="header in row 1 has cells merged across"):
        read(path)
