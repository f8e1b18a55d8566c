"""From CSV records to columns, each as plain numbers or else as the text that was typed."""

import io
import re
import sys
from contextlib import suppress
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Floats
from bagwise.readers.csv_records import fields_of
from bagwise.readers.source import EXACT_FLOATS
from bagwise.table.convert import Values, column_arrays

WIDE = 50
_MOST_ROWS_OF_A_WIDE_BATCH = 1000
_MOST_COLUMNS_WITH_CODES = 500
_CODE = re.compile(" *0[0-9]{2,} *")
# Rarer spellings of a missing number make the column text, which is parsed later.
_BLANKS = dict.fromkeys(["", "?", "NA", "N/A", "NaN", "nan", "NULL", "null"], "nan")


def parse_records(
    records: list[str], names: list[str], textual: set[str], separator: str, decimal: str | None
) -> dict[str, Values]:
    """The columns in `textual` stay text, and any others that are not all numbers join them."""
    is_wide = len(names) > WIDE and len(records) < _MOST_ROWS_OF_A_WIDE_BATCH
    parse = _parse_wide if is_wide else _parse_long
    columns = parse(records, names, textual, separator, decimal)
    # If numbers of one width have leading zeros, as postcodes do, then the smallest has.
    for at, name in enumerate(names if len(names) <= _MOST_COLUMNS_WITH_CODES else ()):
        if name not in textual:
            smallest = records[np.fmin(np.asarray(columns[name]), np.inf).argmin()]
            if _CODE.fullmatch(fields_of(smallest, separator)[at]):
                textual.add(name)
    is_stale = any(columns[name].dtype != object for name in textual)
    return parse(records, names, textual, separator, decimal) if is_stale else columns


def _parse_long(
    records: list[str], names: list[str], textual: set[str], separator: str, decimal: str | None
) -> dict[str, Values]:
    text = "\n".join(records)
    blanks: Any = {name: list(_BLANKS) for name in names if name not in textual}
    frame = pd.read_csv(
        io.BytesIO(text.encode()),
        sep=separator,
        skipinitialspace=separator == " " or ' "' in text,
        names=names,
        usecols=range(len(names)),
        index_col=False,
        dtype=dict.fromkeys(textual, object),
        na_values=blanks,
        keep_default_na=False,
        decimal=decimal or "\x1a",  # A mark in doubt is left for the whole column to settle.
        low_memory=False,
        **EXACT_FLOATS,
    )
    columns = dict(zip(names, column_arrays(frame), strict=True))
    if words := {name for name in blanks if columns[name].dtype.kind not in "if"}:
        textual |= words
        return _parse_long(records, names, textual, separator, decimal)
    return columns


def _parse_wide(
    records: list[str], names: list[str], textual: set[str], separator: str, decimal: str | None
) -> dict[str, Values]:
    """Row by row, since pandas spends as long on each column as on a thousand numbers."""
    is_text = [name in textual for name in names]
    is_number = [not each for each in is_text]
    numbers = np.empty((len(records), sum(is_number)))
    texts = np.empty((len(records), sum(is_text)), object)
    for row, record in enumerate(records):
        fields = fields_of(record, separator)
        if (parsed := _floats(list(compress(fields, is_number)), decimal)) is None:
            # Looking as far ahead again keeps the number of restarts logarithmic.
            rest = (fields_of(each, separator) for each in records[row : 2 * row + 1])
            columns = zip(names, *rest, strict=False)
            textual.update(name for name, *cells in columns if _floats(cells, decimal) is None)
            return _parse_wide(records, names, textual, separator, decimal)
        numbers[row] = parsed
        texts[row] = np.fromiter(map(sys.intern, compress(fields, is_text)), object)
    parts = iter(numbers.T.copy()), iter(texts.T.copy())
    return {name: next(parts[name in textual]) for name in names}


def _floats(fields: list[str], decimal: str | None) -> Floats | None:
    text = "".join(fields)
    if "_" in text or ("." in text and decimal != "."):  # float() would take 1_000 and 1.000.
        return None
    if decimal == ",":
        fields = [each.replace(",", ".") for each in fields]
    for texts in (fields, map(_BLANKS.get, fields, fields)):
        with suppress(ValueError):
            return np.fromiter(map(float, texts), float, len(fields))
    return None
