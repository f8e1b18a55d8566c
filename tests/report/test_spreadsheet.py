import csv
import io

import numpy as np
import pandas as pd
import pytest

from bagwise.report.render.spreadsheet import csv_text


def cells(frame, **options):
    return list(csv.reader(io.StringIO(csv_text(frame, **options), newline="")))


@pytest.mark.parametrize("dtype", [object, "string", "category"])
@pytest.mark.parametrize(
    "formula", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\rx", " =1", "＝1"]
)
def test_no_cell_or_header_becomes_a_formula(formula, dtype):
    frame = pd.DataFrame({formula: pd.Series([formula], dtype=dtype)})
    assert cells(frame) == [[f"'{formula}"]] * 2


def test_numbers_and_lone_signs_stay_as_they_are():
    texts = ["-1", "+1", "-1.5e-3", "-0,5", "-", "+"]
    frame = pd.DataFrame({"text": texts, "whole": -3, "real": -0.25})
    assert cells(frame, header=False) == [[text, "-3", "-0.25"] for text in texts]


def test_a_frame_survives_the_round_trip():
    frame = pd.DataFrame(
        {
            "text": ['a "b", c', "two\nlines", "bare\rreturn", None],
            "real": [0.1 + 0.2, np.nan, 1e-300, -np.inf],
            "whole": [2**62 + 1, 0, -1, 5],
        }
    )
    back = pd.read_csv(io.StringIO(csv_text(frame)))
    pd.testing.assert_frame_equal(back.fillna({"text": ""}), frame.fillna({"text": ""}))


def test_values_that_python_calls_equal_keep_their_own_spelling():
    frame = pd.DataFrame({"mixed": [1, True, 1.0, "1"]})
    assert cells(frame, header=False) == [["1"], ["True"], ["1.0"], ["1"]]


def test_a_blank_row_of_one_column_is_not_lost():
    assert cells(pd.DataFrame({"a": [np.nan, 1 / 3]}), digits=2) == [["a"], [""], ["0.33"]]


def test_blocks_join_into_the_whole():
    frame = pd.DataFrame({"a": list("xyz"), "b": [1.5, 2, 3]})
    blocks = [
        csv_text(frame[:2]),
        *(csv_text(each, header=False) for each in (frame[2:], frame[3:])),
    ]
    assert "".join(blocks) == csv_text(frame)


def test_rounding_keeps_a_tiny_p_value():
    frame = pd.DataFrame({"p": [1.23456e-12, 0.123456, np.nan], "n": 1})
    assert csv_text(frame, digits=3) == "p,n\n1.23e-12,1\n0.123,1\n,1\n"
