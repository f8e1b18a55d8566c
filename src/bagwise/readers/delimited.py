"""CSV and its relatives.

Each record is checked for its number of cells and rewritten without quotes, between control
characters. pandas' C parser then converts a block of them, and has no dialect to misjudge.
"""

import csv
import io
import itertools
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

import pandas as pd

from bagwise.errors import InputError, warn
from bagwise.readers.layout import SAMPLE_ROWS, Row, find_layout, take_sample, without_total
from bagwise.readers.numbers import guess_decimal
from bagwise.readers.options import Options
from bagwise.readers.records import CELL, blank_rows, read_records, table_rows
from bagwise.readers.source import EXACT_FLOATS, Block, Source
from bagwise.readers.text import TextFile

_SEPARATORS = ["\t", ";", "|", ","]  # Where several fit, the later ones are more likely text.
_NOT_A_SEPARATOR = re.compile(r'"[^"]*"|[^\t;|,\n"]+|"')
_EXCEL_HINT = re.compile(r'"?sep=(.)"?', re.IGNORECASE)
_RECORD = "\x1e"
_BLANKS = ["", "?", "NA", "N/A", "NaN", "nan", "NULL", "null"]  # Rarer ones take the slow road.


def open_delimited(file: TextFile, options: Options) -> Source:
    file.note_encoding()
    head = list(itertools.islice(filter(str.strip, next(file.batches(), [])), SAMPLE_ROWS))
    hint = _EXCEL_HINT.fullmatch(head[0].strip(" ")) if head else None
    separator = options.separator or (hint[1] if hint else _guess_separator(file, head))
    rows = (
        Row(number, text.split(CELL))
        for records in read_records(file, separator)
        for number, text in zip(*records, strict=True)
        if not (hint and number == 1)
    )
    sample = take_sample(rows, options.header)
    if not sample:
        raise InputError(f"'{file.path}' is empty" + (" from --header on." if head else "."))
    layout = find_layout(sample, options.header, "line")
    body = (cell for row in sample if row.number >= layout.start for cell in row.cells)
    decimal = options.decimal or guess_decimal(body, separator)

    def blocks(as_typed: Collection[str]) -> Iterator[Block]:
        textual, blank = set(as_typed), list[int]()
        for records in read_records(file, separator):
            numbers, texts = table_rows(records, layout.start, len(layout.names), separator)
            if len(texts) < len(records.texts):
                blank += blank_rows(records, layout.start)
            if texts:
                frame = _parse(texts, layout.names, textual, decimal)
                yield Block(frame.set_axis(pd.Index(numbers, name="line")), blank_rows=blank)
                blank = []

    if decimal == "," and not options.decimal:
        warn(f"Read '{file.path}' with a decimal comma. If that is wrong, use `--decimal .`.")
    return Source(
        layout.names,
        lambda as_typed: without_total(blocks(as_typed)),
        rows=file.n_lines - layout.start,
        size=file.size,
        decimal=decimal,
        unnamed=layout.unnamed,
    )


def _guess_separator(file: TextFile, head: list[str]) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = _SEPARATORS
    skeleton = list(filter(None, _NOT_A_SEPARATOR.sub("", "\n".join(head)).split("\n")))
    # A title or a ragged line can leave a short file with no regular pattern; one line has one.
    for lines in (skeleton, skeleton[len(skeleton) // 2 :][:1]):
        with suppress(csv.Error):
            separator = sniffer.sniff("\n".join(lines), "".join(_SEPARATORS)).delimiter
            if separator not in ",\t":
                warn(f"Took {separator!r} as the separator in '{file.path}'.")
            return separator
    return ","


def _parse(
    records: list[str], names: list[str], textual: set[str], decimal: str | None
) -> pd.DataFrame:
    """Give each column as plain numbers or else as typed. `textual` learns of the latter."""
    frame = pd.read_csv(
        io.BytesIO(_RECORD.join(records).encode()),
        sep=CELL,
        lineterminator=_RECORD,
        quoting=csv.QUOTE_NONE,
        header=None,
        skip_blank_lines=False,
        names=names,
        dtype=dict.fromkeys(textual, object),
        na_values={name: _BLANKS for name in names if name not in textual},
        keep_default_na=False,
        decimal=decimal or "\x1a",  # A mark in doubt is left for the whole column to settle.
        low_memory=False,
        **EXACT_FLOATS,
    )
    others = {str(name) for name, dtype in frame.dtypes.items() if dtype.kind not in "if"}
    if others <= textual:
        return frame
    textual |= others
    return _parse(records, names, textual, decimal)
