import csv

import numpy as np
import pandas as pd
import pytest

from bagwise import InputError, read_data
from bagwise.readers.read import read_frame, read_table

HEADER = """% A comment
@RELATION 'odd one'
@attribute size integer [1,10]
@attribute "the colour" { red , 'dark, blue', "?", 'it\\'s' }
@attribute class{2,1,3} % Declared out of order
@DATA
"""


@pytest.fixture
def arff(write):
    return lambda rows, header=HEADER: write(header + rows, "data.arff")


def test_nominals_keep_declared_order_unused_values_and_digits(arff, read):
    X, y, notes = read(arff("1,red,1\n?,?,2\n"))
    assert list(X["the colour"].cat.categories) == ["red", "dark, blue", "?", "it's"]
    assert (list(y.cat.categories), y.tolist(), notes) == (["2", "1", "3"], ["1", "2"], "")
    assert X.iloc[1].isna().all()


@pytest.mark.parametrize(
    ("row", "size", "colour", "label"),
    [
        ("4,'dark, blue',1", 4, "dark, blue", "1"),
        (' 4 , "dark, blue" , 1 ', 4, "dark, blue", "1"),
        ("4\t'dark, blue' 1", 4, "dark, blue", "1"),
        ("4,'?',1", 4, "?", "1"),
        ("4,'it\\'s','1' % why, 'not'", 4, "it's", "1"),
        ("{1 'dark, blue', 2 3}", 0, "dark, blue", "3"),
        ("{0 -1e2}", -100, "red", "2"),
        ("{}", 0, "red", "2"),
    ],
)
def test_row_syntax(row, size, colour, label, arff):
    X, y = read_data(arff(f"\n% note\n{row}\n"))
    assert (X.to_numpy().tolist(), y.tolist()) == ([[size, colour]], [label])


def test_row_weights_are_honoured_across_blocks(arff, small_batches):
    path = arff("1,red,1\n" * 20 + "1,red,2,{2.5}\n1,red,?,{9}\n{0 1}, {0.5}\n{2 1} {3}\n")
    with pytest.warns(match="Dropped 1 row"):
        weights, table = read_data(path, return_weights=True)[2], read_table(path)
    assert weights.tolist() == table.weights.tolist() == [1] * 20 + [2.5, 0.5, 3]
    assert read_table(arff("1,red,1\n")).weights is None


def test_dates_and_strings(arff):
    header = """@relation r
    @attribute iso date
    @attribute local date "dd MMM yy 'at' HH:mm"
    @attribute zip string
    @attribute class {a}
    @data
    """
    X, _ = read_data(arff("2024-02-01T09:30:00,'01 Feb 24 at 09:30',007,a\n", header))
    assert X.iloc[0].tolist() == [pd.Timestamp("2024-02-01 09:30")] * 2 + ["007"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,red", "Line 8 has 2 values, but the header declares 3"),
        ("1,red,1,1", "Line 8 has 4 values"),
        ("1,rde,1", "'the colour', line 8: 'rde' is not among.*Did you mean 'red'"),
        ("1,red,4", "'class', line 8: '4' is not among"),
        ("True,red,1", "'size', line 8: 'True' is not a number"),
        ("Infinity,red,1", "'size', line 8: 'inf' is infinite"),
        ("{3 1}", "Line 8: '3 1' is not a new attribute number"),
        ("{0 1, 0 2}", "Line 8: '0 2'"),
        ("{0 1", "Line 8: the sparse row has no closing brace"),
        ("1,red,1,{-1}", "Line 8: the row weight '-1'"),
    ],
)
def test_faulty_row_is_reported_with_its_line(row, message, arff):
    with pytest.raises(InputError, match=message):
        read_data(arff(f"1,red,1\n{row}\n2,red,2\n"))


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("@attribute bag relational", "Line 2: 'bag' is a relational attribute"),
        ("@attribute a float", "Line 2: .*unknown type 'float'"),
        ("@attribute a real\n@attribute a real", "Line 3: .*declared twice"),
        ("@attribute a {x,y\n@data", "Line 2: .*no closing brace"),
        ("@attribute a real", "ends before its @data"),
        ("1,2,3", "Line 2: expected @attribute"),
    ],
)
def test_faulty_header_is_reported(header, message, arff):
    with pytest.raises(InputError, match=message):
        read_data(arff("", f"@relation r\n{header}\n"))


def test_accent_in_a_comment_needs_no_note(write, read):
    assert read(write(f"% Zürich\n{HEADER}1,red,1".encode("cp1252"), "a.arff"))[2] == ""


def test_odd_files_read_as_expected(reference):
    folder = reference / "data/odd-arff"
    for entry in csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"):
        if entry["file"].startswith("relational"):
            with pytest.raises(InputError, match="relational attribute"):
                read_frame(folder / entry["file"])
        else:
            shape = (int(entry["rows"]), int(entry["attributes"]))
            assert read_frame(folder / entry["file"]).shape == shape


def test_every_reference_set_loads_in_silence(reference, read):
    entries = list(csv.DictReader((reference / "data/manifest.csv").read_text().splitlines()))
    assert len(entries) == 52
    for entry in entries:
        X, y, notes = read(reference / "data" / entry["file"])
        assert (len(X), notes) == (int(entry["rows"]), ""), entry["file"]
        assert y.dtype == "category"
        assert all(dtype in (np.float64, "category") for dtype in X.dtypes)
