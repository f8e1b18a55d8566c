"""CSV and its relatives."""

import csv
import io
import itertools
import re
from collections.abc import Collection, Iterator

import pandas as pd

from bagwise.errors import InputError, warn
from bagwise.readers.header import Row
from bagwise.readers.layout import SAMPLE_ROWS, Layout, find_layout, take_sample
from bagwise.readers.numbers import guess_decimal
from bagwise.readers.options import Options
from bagwise.readers.records import FIELD, Records, blank_rows, read_records, table_rows
from bagwise.readers.source import EXACT_FLOATS, Block, Source
from bagwise.readers.text import TextFile
from bagwise.table.convert import Values, column_arrays

_SEPARATORS = ["\t", ";", "|", ","]  # Where several fit, the later ones are more likely text.
_QUOTED = re.compile(r"""["][^"]*"|(?<![^\s;|,])'[^'\n]*'(?![^\s;|,])""")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?', re.IGNORECASE)
_RECORD = "\x1e"
_BLANKS = ["", "?", "NA", "N/A", "NaN", "nan", "NULL", "null"]  # Rarer ones are read as text.


def open_delimited(file: TextFile, options: Options) -> Source:
    file.note_encoding()
    head = list(itertools.islice(filter(str.strip, next(file.batches(), [])), SAMPLE_ROWS))
    hint = _EXCEL_HINT.fullmatch(head[0].strip(" ")) if head else None
    separator = options.separator or (hint[1] if hint else _guess_separator(file, head))
    rows = (
        Row(number, text.split(FIELD))
        for records in read_records(file, separator)
        for number, text in zip(*records, strict=True)
        if not (hint and number == 1)
    )
    sample = take_sample(rows, options.header)
    if not sample:
        raise InputError(f"'{file.path}' is empty" + (" from --header on." if head else "."))
    layout = find_layout(sample, options.header, "line")
    body = (text for row in sample if row.number >= layout.start for text in row.fields)
    decimal = options.decimal or guess_decimal(body, separator)

    def blocks(as_typed: Collection[str]) -> Iterator[Block]:
        textual, blank = set(as_typed), list[int]()
        for records in read_records(file, separator, len(layout.names)):
            numbers, texts = table_rows(
                _without_headers(records, layout), layout.start, len(layout.names), separator
            )
            if len(texts) < len(records.texts):
                blank += blank_rows(records, layout.start)
            if texts:
                columns = _parse(texts, layout.names, textual, decimal)
                yield Block(pd.Index(numbers, name="line"), columns, blank_rows=blank)
                blank = []

    if decimal == "," and not options.decimal:
        warn(f"Read '{file.path}' with a decimal comma. If that is wrong, use `--decimal .`.")
    return layout.source(blocks, rows=file.n_lines - layout.start, size=file.size, decimal=decimal)


def _without_headers(records: Records, layout: Layout) -> Records:
    """Most batches are cleared by one search for a word of the header, and most records too."""
    words = [max(name.split(), key=len) for name in layout.header[:50] if name.isascii()]

    def has_words(text: str) -> bool:
        return all(map(text.lower().__contains__, words))

    if not (layout.header and has_words("".join(records.texts))):
        return records
    rows = {
        number: text
        for number, text in zip(*records, strict=True)
        if not (has_words(text) and layout.is_header(number, text.split(FIELD)))
    }
    return Records(list(rows), list(rows.values()))


def _guess_separator(file: TextFile, head: list[str]) -> str:
    """The one that most lines hold equally often. csv.Sniffer fails on a title or a short line."""
    lines = _QUOTED.sub("\0", "\n".join(head)).split("\n")

    def regularity(separator: str) -> int:
        runs = itertools.groupby(line.count(separator) for line in lines if line.strip())
        return max((len(list(run)) for count, run in runs if count), default=0)

    separator = max(_SEPARATORS, key=regularity)
    if not regularity(separator):  # By default R writes quoted names with spaces between them.
        separator = " " if any(line.startswith("\0 \0") for line in lines) else ","
    if separator not in ",\t":
        warn(f"Took {separator!r} as the separator in '{file.path}'.")
    return separator


def _parse(
    records: list[str], names: list[str], textual: set[str], decimal: str | None
) -> dict[str, Values]:
    """Give each column as plain numbers or else as typed. The latter join `textual`."""
    frame = pd.read_csv(
        io.BytesIO(_RECORD.join(records).encode()),
        sep=FIELD,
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
    columns = dict(zip(names, column_arrays(frame), strict=True))
    others = {name for name, values in columns.items() if values.dtype.kind not in "if"}
    if others <= textual:
        return columns
    textual |= others
    return _parse(records, names, textual, decimal)
