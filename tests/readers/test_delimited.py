import gzip

import numpy as np
import pandas as pd
import pytest

from bagwise import InputError
from bagwise.readers.read import read_frame

X = pd.DataFrame(
    {
        "price": [1250.5, 3.25, np.nan, -17.0, 12000.75, 0.5] * 2,
        "rooms": [1.0, 2, 3, 4, 5, 6, 6, 5, 4, 3, 2, 1],
        "town": pd.Categorical(["Köln", "St. Ives, Cambs", "O'Fallon", None] * 3),
    }
)
Y = pd.Series(pd.Categorical(["good", "bad", "bad"] * 4), name="class")


def saved(**style):
    return X.assign(**{"class": Y}).to_csv(index=False, lineterminator="\n", **style)


def each_line(change, text=None):
    return "".join(change(line) + "\n" for line in (text or saved()).splitlines())


def below_header(line):
    return saved().replace("class\n", f"class\n{line}\n")


GERMAN = saved(sep=";", decimal=",")
SAME_TABLE = {
    "clean": (saved(), ""),
    "tabs": (saved(sep="\t"), ""),
    "bars": (saved(sep="|"), "'|' as the separator"),
    "all quoted": (saved(quoting=1), ""),
    "CRLF": (saved().replace("\n", "\r\n"), ""),
    "CR": (saved().replace("\n", "\r"), ""),
    "no last line end": (saved().rstrip(), ""),
    "Ctrl-Z at the end": (saved() + "\x1a", ""),
    "BOM": (saved().encode("utf-8-sig"), ""),
    "UTF-16": (saved(sep="\t").encode("utf-16"), ""),
    "UTF-16 big-endian": (("\ufeff" + saved()).encode("utf-16-be"), ""),
    "UTF-32": (saved().encode("utf-32"), ""),
    "cp1252": (saved().encode("cp1252"), "as cp1252"),
    "decomposed accents": (saved().replace("ö", "o\u0308"), ""),
    "gzip": (gzip.compress(saved().encode()), ""),
    "padded": (saved(sep="\t").replace("\t", "  \t\u00a0"), ""),
    "space after commas": (saved(sep="\t", quoting=2).replace("\t", ", "), ""),
    "empty rows": ("\n" + below_header("\n,,,\n  ") + ",,,\n\n", ""),
    "empty last columns": (each_line(lambda line: line + ",,"), ""),
    "empty first column": (each_line(lambda line: "," + line), ""),
    "separator after rows only": (each_line(lambda x: x + ",").replace("class,", "class"), ""),
    "separator after header only": (saved().replace("class", "class,"), ""),
    "decimal comma": (GERMAN, "decimal comma"),
    "quoted decimal comma": (saved(decimal=","), "decimal comma"),
    "thousands points": (GERMAN.replace("1250", "1.250").replace("12000", "12.000"), "comma"),
    "thousands spaces": (GERMAN.replace("12000", "12\u202f000"), "decimal comma"),
    "thousands commas": (saved().replace("12000.75", '"12,000.75"'), ""),
    "title": ("Houses, 2024\n\n" + saved(), "line 3 as the header"),
    "padded title": ("Houses,,,\n,,,\nSource:,agents,,\n" + saved(), "line 4 as the header"),
    "title with a year": ("Houses,2024\n" + saved(), "line 2 as the header"),
    "group names": ("House,House,Place,Place\n" + saved(), "line 2 as the header"),
    "units": (below_header("EUR,count,,"), "line 2, which seems to hold units"),
    "total": (saved() + "Total,42,,\n", "line 14, which begins with 'Total'"),
    "Excel's hint": ("sep=;\n" + saved(sep=";"), ""),
    "code fence": ("```csv\n" + saved() + "```\n", "line 2 as the header"),
    "pandas' index": (X.assign(**{"class": Y}).to_csv(), "a row number"),
    "all at once": (("Häuser;;;\n\n" + GERMAN).replace("\n", "\r\n").encode("cp1252"), "line 3"),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_file_as_people_save_it_gives_the_clean_table(form, write, read):
    content, note = SAME_TABLE[form]
    found, y, notes = read(write(content))
    pd.testing.assert_frame_equal(found, X, check_exact=True)
    pd.testing.assert_series_equal(y, Y)
    assert note in notes if note else notes == ""


@pytest.mark.parametrize("columns", [["price", "rooms", "town"], ["town"]])
def test_first_line_is_data_when_there_is_no_header(columns, write, read):
    text = X[columns].assign(y=Y).to_csv(index=False, header=False)
    found, y, notes = read(write(text))
    assert (len(found), y.name) == (12, f"column_{len(columns) + 1}")
    assert "no header" in notes


@pytest.mark.parametrize("names", ["0,1,2,3,4", "2019,2020,2022,2024,class", "5,10,50,99,100"])
def test_numbers_can_be_column_names(names, write, read):
    rows = [f"{row}.5,1.{row},2.{row},3.{row},{row % 2}" for row in range(12)]
    found, y, notes = read(write([names, *rows]))
    assert ([*found, y.name], len(y), notes) == (names.split(","), 12, "")


def test_leading_rows_that_are_sparse_or_count_upwards_are_data(write, read):
    rows = ["1,2,3,4,x", "2,3,1,1,y"] * 6
    assert len(read(write(rows))[0]) == 12
    assert len(read(write([",,,,x", "1,,,,y", *rows]))[0]) == 14


def test_details_above_a_table_of_two_columns_are_not_its_header(write, read):
    found, y, _ = read(write(["Source,survey", "x,class", *["1,a", "2,b"] * 5]))
    assert (list(found), y.name, len(y)) == (["x"], "class", 10)


def test_options_replace_the_guesses(write, read):
    path = write("rubbish\n7 8\n1,5   да\n2,5 нет\n".encode("cp1251"))
    found, y, notes = read(path, header=2, separator="space", decimal=",", encoding="cp1251")
    assert (found["7"].tolist(), y.tolist(), notes) == ([1.5, 2.5], ["да", "нет"], "")
    assert len(read(write(["a,b", "c,d"]), header=0)[0]) == 2


def test_repeated_names_are_numbered(write, read):
    found, _, notes = read(write(["a,a,a_2,a,class", "1,2,3,4,x", "5,6,7,8,y"]))
    assert found.iloc[0].to_dict() == {"a": 1, "a_3": 2, "a_2": 3, "a_4": 4}
    assert "'a_3', 'a_4'" in notes


def test_cp1252_is_found_when_the_first_accent_comes_late(write, read):
    text = "town,class\n" + "Bonn-Bad-Godesberg,a\n" * 60_000 + "Köln,b\n"
    assert read(write(text.encode("cp1252")))[0].town.iloc[-1] == "Köln"


def test_quoted_cell_may_span_lines_and_batches(write, read, small_batches):
    rows = ['1,"one\n\n' + "long " * 20 + '\n""two""",a', '2,5" nail,b'] * 3
    found, _, _ = read(write(["n,note,class", *rows]))
    assert found.note.tolist() == ["one " + "long " * 20 + '"two"', '5" nail'] * 3
    with pytest.raises(InputError, match="Line 17 has 2 cells"):
        read(write(["n,note,class", *rows, "3,c"]))


def test_codes_stay_as_typed_when_words_come_in_a_later_block(write, read, small_batches):
    found, _, _ = read(write(["code,class", *["01,a", "1,b"] * 20, *["x,a"] * 20]))
    assert found.code.value_counts().to_dict() == {"01": 20, "1": 20, "x": 20}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (" \n\n,,\n", "is empty"),
        ("a,b,class\n", "a header but no rows"),
        (below_header("1,2,x"), "Line 2 has 3 cells, but the table has 4 columns"),
        (saved() + "\n1,2,St. Ives, Cambs,good\n", "Line 15 has 5 cells.*double quotes"),
        ("a;b;c\n1;2;x\n3;y\n4;5;x\n", "Line 3 has 2 cells"),
        (saved() + '1,2,x,"good\n1,2,x,bad\n', "Line 14 opens a quote"),
        ('a,b\n1,"x\n2,y\n3,"z\n4,y\n', "Line 2 opens a quote"),
        (saved().replace("-17.0", "-inf"), "'price', line 5: '-inf' is infinite"),
        (saved().replace("-17.0", "1e999"), "'price', line 5: .* is infinite"),
        ("a b class\n1 2 x\n3 4 y\n", "only one column.*separator='space'"),
        (gzip.compress(saved().encode())[:-20], "damaged gzip"),
        (bytes(range(256)) * 9, "not text"),
        (saved().replace("ö", "o").encode("utf-16-le"), "not text.*encoding="),
        (gzip.compress(b"a," * 200_001), "limit of 200,000 columns"),
        ('[{"a": 1, "b": 2}]', "JSON"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_faulty_file_gets_its_cause_and_place(content, message, write, read):
    with pytest.raises(InputError, match=message):
        read(write(content))


@pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")
def test_whole_table_is_read_without_a_target(write):
    path = write(["Errors", ";c45;knn", "01;0,5;0,25", "02;;0,75", "03;0,1;0,2", "Mean;0,3;0,4"])
    frame = read_frame(path, names_first=True, ignore="knn")
    assert frame.column_1.to_dict() == {3: "01", 4: "02", 5: "03"}
    np.testing.assert_array_equal(frame.drop(columns="column_1"), [[0.5], [np.nan], [0.1]])
