"""Text files as R, WEKA, Orange, KEEL, LIBSVM and other tools of the field write them."""

from pathlib import Path

import pandas as pd
import pytest

from bagwise import InputError
from bagwise.readers.aligned import read_blocks
from bagwise.readers.read import read_frame, read_table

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


@pytest.mark.parametrize("name", ["orange.tab", "orange-numeric.tab"])
@pytest.mark.parametrize("roles", ["\t\tclass", "\t\tc", "\t\t", ""])
def test_oranges_types_and_roles_are_no_rows(name, roles, write, read):
    X, y, notes = read(write((CASES / name).read_text().replace("\t\tclass", roles)))
    assert (X.shape, list(y.cat.categories), notes) == ((24, 2), ["no", "yes"], "")


def test_oranges_header_gives_types_and_roles(write, read):
    header = ["buy,rooms,age,note,who,w", "no yes,d,continuous,c,string,c", "class,,,meta,,weight"]
    path = write(header + [f"{['no', 'yes'][row % 2]},{row % 3},{row},1,x,2" for row in range(12)])
    X, y, notes = read(path)
    assert (X.dtypes.astype(str).to_dict(), y.name) == (
        {"rooms": "category", "age": "float64"},
        "buy",
    )
    assert "Left out 'w'" in notes
    assert read(path, numeric="rooms")[0].rooms.dtype == float


def test_oranges_header_of_one_line_gives_types_and_roles(write, read):
    rows = [f"{['no', 'yes'][row % 2]},{row % 3},{row},{row % 2}" for row in range(12)]
    X, y, _ = read(write(["cD#buy,D#rooms,age,mC#note", *rows]))
    assert X.dtypes.astype(str).to_dict() == {"D#rooms": "category", "age": "float64"}
    assert y.name == "cD#buy"


def test_names_of_notes_are_not_oranges_prefixes(write, read):
    X, y, _ = read(write(["c#4,D#4,key", *[f"{row},{row},{row % 2}" for row in range(12)]]))
    assert (list(X.dtypes), y.name) == ([float, float], "key")


@pytest.mark.parametrize(
    ("written", "value"),
    [
        (r'"5\" disk"', '5" disk'),
        (r'"say \"a, b\""', 'say "a, b"'),
        (r'"5\""', '5"'),
        (r'"C:\temp\"', "C:\\temp\\"),
        (r'"a \""b\"" c"', r"a \"b\" c"),
    ],
)
def test_a_backslash_escapes_a_quote_only_where_it_must(written, value, write, read):
    X, y, _ = read(write(['"part","class"', *[f'{written},"a"', '"tape","b"'] * 6]))
    assert (list(X.part[:2]), len(y)) == ([value, "tape"], 12)


def test_repeated_header_of_column_numbers_is_skipped(write, read):
    part = ["0,1,2,3", *[f"{row}.5,{row}.25,{row}.75,{row % 2}" for row in range(12)]]
    X, y, notes = read(write(part * 4))
    assert (len(X), set(y), "Line 14 repeats the header" in notes) == (48, {0, 1}, True)


def test_oranges_discrete_columns_forgive_letter_case(write, read):
    X, _, notes = read(write((CASES / "orange.tab").read_text().replace("red", "RED", 1)))
    assert (list(X.colour.cat.categories), "'RED' as 'red'" in notes) == (["blue", "red"], True)


def test_data_of_single_letters_is_not_taken_for_oranges_header(write, read):
    assert len(read(write(["u,v,class", *["c,d,s", "c,,w", "t,d,s"] * 6]))[1]) == 18


@pytest.mark.parametrize("repeat", ["p,q,cls", '\ufeff"p","q","cls"', "P, Q, CLS"])
def test_repeated_header_is_skipped(repeat, write, read, small_batches):
    lines = (CASES / "header-twice.csv").read_text().splitlines()
    X, y, notes = read(write([*lines[:13], repeat, *lines[14:]]))
    assert (len(X), X.p.dtype, list(y.cat.categories)) == (24, float, ["a", "b"])
    assert notes == "Line 14 repeats the header, so skipped it and any others like it."


def test_repeated_header_is_found_among_text_and_refused_in_another_order(write, read):
    part = ["colour,class", *["red,a", "blue,b"] * 4]
    X, y, notes = read(write(part * 3))
    assert (list(X), len(y), notes.count("Line 10 repeats")) == (["colour"], 24, 1)
    with pytest.raises(InputError, match="Line 10 repeats the header in another order"):
        read(write([*part, "class,colour", "a,red"]))


def test_rows_stay_if_the_names_are_also_values(write, read):
    assert len(read(write(["a,b", *["a,b", "b,a", "a,a", "b,b"] * 5]), header=1)[1]) == 20


def test_joined_files_of_r_lose_only_the_second_header(write, read):
    assert read(write(R_TABLE * 2))[0].shape == (48, 2)


def test_keels_outputs_are_the_target_and_null_is_missing(write, read):
    X, y, notes = read(CASES / "keel.dat")
    assert (X.shape, y.name, notes) == ((24, 2), "Class", "")
    text = (CASES / "keel.dat").read_text().replace("3.5, 1, no", "<null>, 1, <null>")
    X, y, _ = read(write(text.replace("P, Q", "P").replace("@outputs Class", "@output Q")))
    assert (list(X), y.name, X.P.isna()[1]) == (["P"], "Q", True)
    assert "with no class" in read(write(text))[2]
    assert read(CASES / "null.arff")[0].p.isna()[:5].tolist() == [False] * 3 + [True, False]
    with pytest.raises(InputError, match=r"Line 6: there is no attribute 'Klass'.*'Class'"):
        read(write(text.replace("@outputs Class", "@outputs Klass")))


def test_libsvms_omitted_values_are_zero(read, small_batches):
    X, y, notes = read(CASES / "libsvm.txt")
    pd.testing.assert_frame_equal(X, read(CASES / "libsvm-dense.txt")[0])
    assert X.iloc[0].to_dict() == {"feature_1": 0, "feature_2": 0, "feature_3": 1}
    assert (y[:2].tolist(), len(y), notes) == ([1, -1], 24, "")


def test_libsvm_rows_to_predict_need_not_reach_the_last_column(write):
    schema = read_table(write(["# from 0", "1 qid:3 0:1 3:2", "2", "", "2 1:5 # why"])).schema
    (rows,) = read_blocks(write(["0 1:7"]), schema)
    assert rows.table.values.T.tolist() == [[0, 7, 0, 0]]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 2:1 1:1", "Line 4 is not"),
        ("1,2 1:1", "Line 4 is not one number for the class"),
        ("1 1:x", "Line 4 is not"),
        ("1 2000000000:1", "past the limit"),
    ],
)
def test_faulty_libsvm_line_is_named(line, message, write, read):
    with pytest.raises(InputError, match=message):
        read(write(["1 1:1", "", "2 2:1", line, "1 1:3"]))


def test_times_of_day_are_not_taken_for_libsvm(write, read):
    assert read(write(["1\t10:30", "2\t11:45"] * 6))[1][0] == "10:30"


def test_oranges_types_may_be_blank(write, read):
    rows = [f"{['no', 'yes'][row % 2]}\t{row}\t{row % 3}" for row in range(12)]
    X, y, _ = read(write(["buy\tage\trooms", "\t\t", "class\t\t", *rows]))
    assert (X.shape, y.name, list(y.cat.categories)) == ((12, 2), "buy", ["no", "yes"])


def test_keels_inputs_alone_leave_the_target(write, read):
    text = (CASES / "keel.dat").read_text().replace("@outputs Class", "")
    X, y, _ = read(write(text.replace("P, Q", "P, Class")))
    assert (list(X), y.name) == (["P", "Class"], "Q")


@pytest.mark.parametrize(
    "header", ["buys,age,zone\ncategorical,numeric,categorical\nclass,,", "c#buys,age,D#zone"]
)
def test_oranges_other_words_and_its_missing_value(header, write, read):
    rows = [f"{['no', 'yes'][row % 2]},{row},{row % 3}" for row in range(12)]
    X, y, _ = read(write([header, *rows, "no,~,~"]))
    assert (y.name[-4:], list(X.dtypes.astype(str))) == ("buys", ["float64", "category"])
    assert X.isna().sum().tolist() == [1, 1]


def test_text_after_an_arff_date_is_ignored_as_in_java(write, read):
    header = ["@relation r", '@attribute t date "yyyy-MM-dd HH:mm:ss"', "@attribute c {a}", "@data"]
    assert read(write([*header, '"2020-01-02 10:00:00.0",a']))[0].t[0].hour == 10


def test_too_long_a_line_is_refused_wherever_it_ends(write, read, monkeypatch):
    monkeypatch.setattr("bagwise.readers.text.MAX_LINE", 100)
    with pytest.raises(InputError, match=r"Line 3 .* past the limit of 100"):
        read(write(["a,b", "1,x", "2," + "y" * 100, "3,x"]))


def test_a_row_of_dashes_under_the_header_holds_units(write):
    rows = [f"{row},{row % 3},{row % 2}" for row in range(12)]
    path = write(["a,b,class", "-,-,-", *rows])
    assert sum(each.table.n_rows for each in read_blocks(path, read_table(path).schema)) == 12
