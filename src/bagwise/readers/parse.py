"""From records to columns, each as plain numbers or else as the text that was typed."""

import csv
import io
import re
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Array, Bools
from bagwise.readers.records import FIELD
from bagwise.readers.source import EXACT_FLOATS
from bagwise.table.convert import Values, column_arrays

WIDE = 50
_MOST_ROWS_OF_A_WIDE_BATCH = 1000
_FIELDS_AT_A_TIME = 100_000  # As Python's strings they take 60 bytes each.
_RECORD = "\x1e"
_BLANKS = ["", "?", "NA", "N/A", "NaN", "nan", "NULL", "null"]  # Rarer ones are read as text.


def parse_records(
    records: list[str], names: list[str], textual: set[str], decimal: str | None
) -> dict[str, Values]:
    """The columns in `textual` stay text, and any others that are not all numbers join them."""
    is_text = np.array([name in textual for name in names])
    is_wide = len(names) > WIDE and len(records) < _MOST_ROWS_OF_A_WIDE_BATCH
    columns = (_parse_wide if is_wide else _parse_long)(records, is_text, decimal)
    textual.update(names[at] for at in np.flatnonzero(is_text))
    return dict(zip(names, columns, strict=True))


def _parse_long(records: list[str], is_text: Bools, decimal: str | None) -> list[Values]:
    columns = _read(records, is_text.tolist(), decimal)
    found = np.array([values.dtype.kind not in "if" for values in columns]) & ~is_text
    is_text |= found
    return _parse_long(records, is_text, decimal) if found.any() else columns


def _parse_wide(records: list[str], is_text: Bools, decimal: str | None) -> list[Values]:
    """pandas spends as long on a column as on a thousand numbers, so it gets them all as one."""
    numbers, texts = np.empty((len(is_text), len(records))), []
    step = max(1, _FIELDS_AT_A_TIME // len(is_text))
    for start in range(0, len(records), step):
        text = FIELD.join(records[start : start + step])
        if is_text.mean() > 0.2:  # pandas makes one string for all equal texts.
            fields = _read_column(text.replace(FIELD, _RECORD), True, decimal)
        else:
            fields = np.array(text.split(FIELD), dtype=object)
        fields = fields.reshape(-1, len(is_text))
        while (parsed := _numbers(fields[:, ~is_text], decimal)) is None:
            is_text[~is_text] = _has_words(fields[:, ~is_text], decimal)
            if start:
                return _parse_wide(records, is_text, decimal)
        numbers[~is_text, start : start + step] = parsed.T
        texts.append(fields[:, is_text])
    rows = iter(numbers[~is_text]), iter(np.concatenate(texts).T.copy())
    return [next(rows[each]) for each in is_text.tolist()]


def _numbers(fields: Array, decimal: str | None) -> Any:
    values = _read_column(_RECORD.join(fields.ravel().tolist()), False, decimal)[: fields.size]
    return values.reshape(fields.shape) if values.dtype.kind in "if" else None


def _read_column(text: str, is_text: bool, decimal: str | None) -> Array:
    # pandas would take blank lines at either end for no rows at all.
    return np.asarray(_read(["0", text, "0"], [is_text], decimal)[0])[1:-1]


def _has_words(fields: Array, decimal: str | None) -> Bools:
    """Mark the columns that made pandas fail. Text is parsed later, so too many do no harm."""
    texts = pd.Series(fields.ravel(), dtype=object)
    mark = re.escape(decimal or "\x1a")
    pattern = re.compile(
        rf" *[-+]?(?=.?[0-9])[0-9]{{0,18}}({mark}[0-9]*)?([eE][-+]?[0-9]{{1,2}})? *"
    )
    words = [text for text in texts.unique() if not (text in _BLANKS or pattern.fullmatch(text))]
    found: Any = texts.isin(words).to_numpy().reshape(fields.shape).any(axis=0)
    return found | ~found.any()


def _read(records: list[str], is_text: list[bool], decimal: str | None) -> list[Values]:
    blanks: Any = {at: _BLANKS for at, each in enumerate(is_text) if not each}
    frame = pd.read_csv(
        io.BytesIO(_RECORD.join(records).encode()),
        sep=FIELD,
        lineterminator=_RECORD,
        quoting=csv.QUOTE_NONE,
        header=None,
        skip_blank_lines=False,
        names=range(len(is_text)),
        dtype={at: object for at, each in enumerate(is_text) if each},
        na_values=blanks,
        keep_default_na=False,
        decimal=decimal or "\x1a",  # A mark in doubt is left for the whole column to settle.
        low_memory=False,
        **EXACT_FLOATS,
    )
    return column_arrays(frame)
