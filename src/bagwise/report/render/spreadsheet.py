"""CSV that is safe to open in a spreadsheet.

Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers, and the lone
signs that some data sets use as classes, stay as they are. The csv module and pandas would leave
semicolons and tabs unquoted, at which many spreadsheets start a new cell, and so a new formula.
"""

import re
from typing import Any

import numpy as np
import pandas as pd

from bagwise.files import PathLike, write_text

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER_OR_SIGN = re.compile(r"\s*[+-]((\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?%?)?\s*")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def csv_text(frame: pd.DataFrame, *, header: bool = True, digits: int | None = None) -> str:
    """The frame's columns, without its index. Floats keep all or `digits` significant digits.

    To write a large table in blocks, pass `header=False` for all but the first.
    """
    columns = [_column(series, digits) for _, series in frame.items()]
    lines = [",".join(map(_field, frame.columns))] if header else []
    lines += map(",".join, zip(*columns, strict=True))
    if len(columns) == 1:  # Readers skip an empty line.
        lines = [line or '""' for line in lines]
    return "\n".join([*lines, ""])


def write_csv(path: PathLike, frame: pd.DataFrame, *, digits: int | None = None) -> None:
    write_text(path, csv_text(frame, digits=digits))


def _column(series: "pd.Series[Any]", digits: int | None) -> list[str]:
    if series.dtype == np.float64:
        values = series.to_numpy()
        texts = list(map(repr if digits is None else f"{{:.{digits}g}}".format, values.tolist()))
        for row in np.flatnonzero(np.isnan(values)):
            texts[row] = ""
        return texts
    if series.dtype == object:  # Otherwise 1, 1.0 and True would be taken for one value.
        series = series.astype("string")
    codes, distinct = pd.factorize(series)  # A blank has the code -1.
    return np.array([*map(_field, distinct.to_numpy(object)), ""], dtype=object)[codes].tolist()


def _field(value: object) -> str:
    text = str(value)
    if _FORMULA.match(text) and not _NUMBER_OR_SIGN.fullmatch(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
