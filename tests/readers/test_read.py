import gzip
import hashlib

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from bagwise import BagwiseWarning, InputError, read_data
from bagwise.readers.read import read_table
from bagwise.table.encode import make_table

ROWS = ["age,Income,class", *(f"{20 + row},{row % 4},{'ab'[row % 2]}" for row in range(12))]


@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("iris", datasets.load_iris),
        ("wine", datasets.load_wine),
        ("wdbc", datasets.load_breast_cancer),
        ("digits", datasets.load_digits),
    ],
)
def test_uci_sets_have_scikit_learns_values(name, load, read):
    X, y, notes = read(name)
    np.testing.assert_array_equal(X, load().data)
    assert y.tolist() == load().target_names[load().target].astype(str).tolist()
    assert notes == ""


@pytest.mark.parametrize(
    ("name", "digest"),
    [("waveform", "58bebea41ce3"), ("led", "4c6ac718cc80"), ("monks", "6ed9d8b4ce45")],
)
def test_generated_sets_never_change(name, digest):
    table = read_table(name)
    cells = np.rint(100 * np.vstack([table.values, table.y])).astype("<i4")
    assert hashlib.sha256(cells.tobytes()).hexdigest()[:12] == digest


def test_generated_sets_follow_their_definitions():
    X, y = read_data("monks")
    assert not X.duplicated().any()
    assert ((X.head_shape == X.body_shape) | (X.jacket_color == "red")).equals(y == "yes")
    X, y = read_data("led")
    assert (X[y == "8"] == "off").mean(axis=None) == pytest.approx(0.1, abs=0.03)
    X, y = read_data("waveform")
    assert X.x1.std() == pytest.approx(1, abs=0.03)
    assert X[["x7", "x11", "x15"]][y == "0"].mean().tolist() == pytest.approx([3, 2, 3], abs=0.15)


def test_target_and_ignored_columns_are_found_by_name(write, read):
    X, y, _ = read(write(ROWS), target="income", ignore="class")
    assert (list(X), y.name, y.dtype) == (["age"], "Income", np.int64)
    assert read(write(ROWS), ignore="class")[1].name == "Income"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "clas"}, "no column 'clas'. Did you mean 'class'"),
        ({"ignore": ["age", "incom"]}, "Did you mean 'Income'"),
        ({"ignore": "age,Income"}, "no usable column"),
        ({"target": "age", "group": "age"}, "cannot also be"),
        ({"nominal": "age", "numeric": "age"}, "both nominal and numeric"),
        ({"sheet": 1}, "not a workbook"),
        ({"encoding": "klingon"}, "no encoding"),
        ({"separator": "::"}, "one character"),
        ({"decimal": ";"}, "`decimal` must"),
        ({"header": 99}, "`header`"),
    ],
)
def test_bad_option_is_explained(options, message, write):
    with pytest.raises(InputError, match=message):
        read_table(write(ROWS), **options)


def test_missing_file_suggests_the_nearest_name(write, tmp_path):
    write(ROWS, "credit.csv")
    with pytest.raises(InputError, match=r"no file .*Did you mean '.*credit\.csv'"):
        read_data(tmp_path / "credti.csv")
    with pytest.raises(InputError, match="Did you mean 'iris'"):
        read_data("irsi")
    with pytest.raises(InputError, match="is a folder"):
        read_data(tmp_path)


def test_rows_with_no_class_are_dropped_and_counted(write, read):
    X, y, notes = read(write([*ROWS, "50,1,", "51,2,?"]))
    assert (len(X), len(y), notes) == (12, 12, "Dropped 2 rows with no class in 'class'.")


@pytest.mark.parametrize(
    ("typed", "classes"),
    [
        (["Good", "good", "good", "bad"], ["bad", "good"]),
        (["1", "2.0", "10", ""], [1, 2, 10]),
        (["1", "2", "3", "U"], ["1", "2", "3", "U"]),
        (["01", "02"], ["01", "02"]),
        (["None", "Mild"], ["Mild", "None"]),
        (["0", "1", "None"], [0, 1]),
        (["+", "-"], ["+", "-"]),
    ],
)
@pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")
def test_classes(typed, classes, write):
    path = write(["x,class", *(f"{row},{label}" for row, label in enumerate(typed * 3))])
    assert list(read_table(path).schema.classes) == classes


@pytest.mark.parametrize("spelling", ["{}", "{}.0", '"${:,}"', "{} kg"])
def test_a_target_that_seldom_repeats_is_a_number(spelling, write):
    prices = [100 * row for row in range(60)]
    path = write(["x,price", *(f"{n % 3},{spelling.format(n)}" for n in prices), "1,"])
    y = read_data(path)[1]
    assert (y.dtype, y.tolist()) == (float, prices)
    frame = pd.read_csv(path)
    for table in read_table(path), make_table(frame[["x"]], frame["price"], task="auto"):
        assert (table.schema.task, table.y.tolist()) == ("regression", prices)
    assert read_table(path, nominal="price").schema.n_classes == 60
    assert read_table(path, task="classification").schema.n_classes == 60


@pytest.mark.parametrize(
    ("spelling", "task"),
    [("{}", "classification"), ("{} kg", "classification"), ("{}.5", "regression")],
)
def test_a_few_values_are_classes_unless_they_are_fractions_or_the_user_says(spelling, task, write):
    path = write(["x,size", *(f"{row},{spelling.format(row % 4)}" for row in range(60))])
    assert read_table(path).schema.task == task
    assert np.ptp(read_table(path, task="regression").y) == 3.0


@pytest.mark.parametrize(("cell", "message"), [("inf", "infinite"), ("ask us", "'ask us'")])
def test_a_fault_in_a_numeric_target_is_named_with_its_line(cell, message, write):
    path = write(["x,price", *(f"{row % 3},{row}.5" for row in range(60)), f"1,{cell}"])
    with pytest.raises(InputError, match=f"line 62.*{message}"):
        read_table(path)


@pytest.mark.parametrize(
    "content",
    [
        "a,b,class\n" + "1,2,x\n" * 500 + "a ragged line that is never reached\n",
        "@relation r\n@attribute a real\n@attribute b real\n@data\n" + "{}\n" * 600 + "never\n",
    ],
    ids=["csv", "sparse arff"],
)
def test_file_that_unpacks_to_too_many_cells_is_refused_unparsed(content, write, monkeypatch):
    monkeypatch.setattr("bagwise.table.limits.MAX_VALUES", 1000)
    with pytest.raises(InputError, match="past the limit of 1,000 cells"):
        read_data(write(gzip.compress(content.encode())))


@pytest.mark.parametrize(("limit", "unit"), [("MAX_BYTES", "bytes"), ("MAX_LINE", "characters")])
def test_too_much_text_is_refused(limit, unit, write, monkeypatch, small_batches):
    monkeypatch.setattr(f"bagwise.readers.text.{limit}", 1000)
    with pytest.raises(InputError, match=f"past the limit of 1,000 {unit}"):
        read_data(write(gzip.compress(b"a,b\n1," + b"x" * 2000)))


def test_a_last_column_of_notes_is_not_taken_for_the_class_in_silence(write, recwarn):
    path = write(["age,risk,note", *(f"{row},{'ab'[row % 2]},seen {row}x" for row in range(40))])
    read_table(path, target="note")
    assert not recwarn
    read_table(path)
    assert "Took 'note' as the class, although it has 40" in str(recwarn.pop().message)


def test_a_customer_typed_in_two_letter_cases_is_one_group(write):
    path = write(["firm,age,risk", "Acme,1,a", "Acme,2,b", "ACME ,3,a", "Bolt,4,b"])
    with pytest.warns(BagwiseWarning, match="took 'ACME' as 'Acme'"):
        assert list(read_table(path, group="firm").groups) == [0, 0, 0, 1]
    assert len(set(read_table(path, group="firm", nominal="firm").groups)) == 3


def test_class_of_a_stray_row_or_two_is_named_with_its_line(write, read):
    notes = read(write([*ROWS[:5], "", "0,0,see note", *ROWS[5:], "1,1,c", "2,1,c"]))[2]
    assert "the class 'see note' (line 7), 'c' (line 16)." in notes
    rare = [f"1,1,class {number}" for number in range(9)]
    assert "(line 16) and 6 more." in read(write(ROWS + rare))[2]
    assert read(write([*ROWS, *["1,1,c"] * 3]))[2] == ""


def test_escape_codes_in_a_name_are_spelt_out_and_can_be_typed_so(write, read):
    rows = [f"id{row},{row},{'ab'[row % 2]}" for row in range(20)]
    path = write(["\x1b[2Jid,x,class", *rows])
    assert r"nominal='\x1b[2Jid'" in read(path)[2]
    assert read(path, ignore=r"\x1b[2Jid")[2] == ""
    with pytest.raises(InputError, match=r"ignore='\\x1b\[2Jx'"):
        read(write(["id,\x1b[2Jx,class", *rows, "a,word,b"]))
