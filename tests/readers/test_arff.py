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
        ("4,'\\162e\\144',1", 4, "red", "1"),
        ("{0 4 1 'dark, blue' 2 3}", 4, "dark, blue", "3"),
        ("{0 4 1 red, 2 3}", 4, "red", "3"),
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


def read_date(arff, pattern, text):
    header = f'@relation r\n@attribute day date "{pattern}"\n@attribute class {{a}}\n@data\n'
    return read_data(arff(f'"{text}",a\n', header))[0].day[0]


@pytest.mark.parametrize(
    ("pattern", "text", "weka"),  # As WEKA 3.6.14 read them in 2026, in UTC.
    [
        ("yy-MM-dd", "60-01-02", "1960-01-02"),
        ("y-M-d", "45-1-2", "2045-01-02"),
        ("yy-MM-dd", "1960-01-02", "1960-01-02"),
        ("yyyy-MM-dd", "9999-12-31", "9999-12-31"),
        ("yyyy-MM-dd HH:mm:ss.S", "2020-01-02 03:04:05.5", "2020-01-02 03:04:05.005"),
        ("yyyy-MM-dd HH:mm:ss.SSS", "2020-01-02 03:04:05.050", "2020-01-02 03:04:05.05"),
        ("yyyy-MM-dd HH:mm z", "2020-01-02 03:04 PDT", "2020-01-02 10:04"),
        ("yyyy-MM-dd HH:mm z", "2020-01-02 03:04 GMT+02:00", "2020-01-02 01:04"),
        ("yyyy-MM-dd HH:mm Z", "2020-01-02 03:04 -0130", "2020-01-02 04:34"),
        ("yyyy-MM-dd kk:mm", "2020-01-02 24:04", "2020-01-02 00:04"),
        ("yyyy-MM-dd KK:mm a", "2020-01-02 00:04 PM", "2020-01-02 12:04"),
        ("yyyy-MM-dd hh:mm", "2020-01-02 12:04", "2020-01-02 00:04"),
        ("HH:mm", "03:04", "1970-01-01 03:04"),
        ("yyyy-DDD", "2020-100", "2020-04-09"),
        ("yyyyMMddHHmmssSSS", "20200305010203004", "2020-03-05 01:02:03.004"),
        ("EEE, d MMM yyyy", "Thursday, 5 March 2020", "2020-03-05"),
        ("yyyy 'o''clock' H", "2020 o'clock 3", "2020-01-01 03:00"),
    ],
)
def test_date_patterns_mean_what_they_do_in_java(pattern, text, weka, arff):
    assert read_date(arff, pattern, text) == pd.Timestamp(weka)


@pytest.mark.parametrize(
    ("pattern", "text", "message"),
    [
        ("YYYY-MM-dd", "2020-06-15", "Line 2: cannot read 'YYYY'.* calendar year is yyyy"),
        ("yyyy-ww", "2020-10", "cannot read 'ww'"),
        ("yyyy-MM-DD", "2020-03-05", "line 5: .* is not a date"),
        ("HH:mm z", "03:04 IST", "is not a date"),
        ("ss.S", "05.123456", "is not a date"),
        ("kk:mm", "00:04", "is not a date"),
    ],
)
def test_date_that_could_be_misread_is_refused(pattern, text, message, arff):
    with pytest.raises(InputError, match=message):
        read_date(arff, pattern, text)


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
