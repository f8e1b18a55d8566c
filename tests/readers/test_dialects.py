"""Text files as R, WEKA and other tools of the field write them."""

from pathlib import Path

import pandas as pd
import pytest

from bagwise import InputError
from bagwise.readers.read import read_frame

CASES = Path(__file__).parent / "cases"
R_TABLE = (CASES / "r-write-table.tsv").read_text()


@pytest.mark.parametrize(
    "text",
    [
        R_TABLE,
        R_TABLE.replace("\t", " "),
        R_TABLE.replace("\t", ",").replace('"', ""),
        R_TABLE.replace("\t", ";").replace(".", ","),
        R_TABLE.replace("\n", "\t\n"),
        R_TABLE.replace('\n"', '\n"Car '),
        "Exported from R\n\n" + R_TABLE,
    ],
    ids=["tabs", "spaces", "no quotes", "decimal comma", "trailing tab", "text names", "title"],
)
def test_first_field_is_the_rows_name_if_the_header_is_one_short(text, write, read):
    X, y, notes = read(write(text))
    assert (list(X), y.name, len(y)) == (["p", "q"], "cls", R_TABLE.count("\n") - 1)
    assert (X.iloc[1].tolist(), y[1]) == ([3.5, 1], "b")
    assert "one cell short" in notes


def test_row_names_name_the_rows_of_a_whole_table(write):
    with pytest.warns(match="one cell short"):
        frame = read_frame(write(["c45,knn", "iris,0.1,0.2", "wine,0.3,0.4"]), names_first=True)
    assert frame.iloc[1].to_dict() == {"column_1": "wine", "c45": 0.3, "knn": 0.4}


@pytest.mark.parametrize("first", ["{0}.5", "7"])
def test_short_header_is_refused_if_the_first_fields_are_no_names(first, write, read):
    with pytest.raises(InputError, match="Line 2 has 3 cells"):
        read(write(["p,q", *(f"{first.format(row)},1,a" for row in range(12))]))


def test_short_header_that_a_spreadsheet_padded_is_doubted(write, read):
    assert "names are shifted" in read(write(R_TABLE.replace('"cls"', '"cls"\t')))[2]


def test_single_quotes_are_read_as_double_ones(write, read):
    X, y, notes = read(CASES / "single-quotes.csv")
    double = read(write((CASES / "single-quotes.csv").read_text().replace("'", '"')))
    pd.testing.assert_frame_equal(X, double[0])
    assert (X.p.dtype, list(y.cat.categories), notes) == (float, ["no", "yes"], "")


@pytest.mark.parametrize(
    ("fields", "values"),
    [
        ("'St. Ives, Cambs', 'a;b' ", ["St. Ives, Cambs", "a;b"]),
        ("'it''s','it\\'s'", ["it's", "it's"]),
        ("'O'Fallon',\"'a'\"", ["O'Fallon", "a"]),
        ("\"O'Fallon\",'a, b'", ["O'Fallon", "a, b"]),
        ("'t Hart,Jones'", ["'t Hart", "Jones'"]),
        ("'007,'a'", ["'007", "a"]),
    ],
)
def test_single_quotes_hide_separators_and_apostrophes_stay(fields, values, write, read):
    X, _, _ = read(write(["'n','u','v','class'", *[f"1,{fields},a", "2,'',z,b", "3,y,z,b"] * 4]))
    assert X.iloc[0, 1:].tolist() == values
    assert pd.isna(X.u[1])


def test_field_files_load(reference, read):
    for name, rows in [("datatraining", 8143), ("datatest", 2665), ("datatest2", 9752)]:
        X, y, _ = read(reference / f"data/field/occupancy/{name}.txt")
        assert (X.shape, X.date.dtype.kind, y.name) == ((rows, 6), "M", "Occupancy")
    X, y, _ = read(reference / "data/field/mammography.csv")
    assert (X.shape, y.value_counts().to_dict()) == ((11183, 6), {-1: 10923, 1: 260})
