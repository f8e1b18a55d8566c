"""CSV and its relatives."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence

import pandas as pd

from bagwise.errors import InputError, counted, note
from bagwise.readers.csv_columns import parse_records
from bagwise.readers.csv_records import Records, fields_of, read_records
from bagwise.readers.header import Row
from bagwise.readers.layout import SAMPLE_ROWS, Layout, find_layout, take_sample
from bagwise.readers.options import FileOptions
from bagwise.readers.source import Block, OpenedFile
from bagwise.readers.text import TextFile
from bagwise.table.numbers import guess_decimal

_SEPARATORS = ["\t", ";", "|", ","]  # The first wins a tie: a comma may be part of the values.
_QUOTED = re.compile(r"""["][^"]*"|'(?<![^\s;|,]')[^'\n]*'(?![^\s;|,])""")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?', re.IGNORECASE)


def open_delimited(file: TextFile, options: FileOptions) -> OpenedFile:
    file.note_encoding()
    head = list(itertools.islice(filter(str.strip, file.head), SAMPLE_ROWS))
    hint = _EXCEL_HINT.fullmatch(head[0].strip(" ")) if head else None
    separator = options.separator or (hint[1] if hint else _guess_separator(file, head))
    rows = (
        Row(number, fields_of(text, separator))
        for records in read_records(file, separator)
        for number, text, _ in zip(*records, strict=True)
        if not (hint and number == 1)
    )
    sample = take_sample(rows, options.header)
    if not sample:
        raise InputError(f"'{file.path}' is empty" + (" from --header on." if head else "."))
    layout = find_layout(sample, options.header, "line")
    body = (text for row in sample if row.number >= layout.start for text in row.fields)
    decimal = options.decimal or guess_decimal(body, separator, options.usual_decimal)

    def blocks(as_typed: Collection[str]) -> Iterator[Block]:
        textual, blank = set(as_typed), list[int]()
        for records in read_records(file, separator, len(layout.names)):
            numbers, texts = _data_rows(records, layout, separator, blank)
            if texts:
                columns = parse_records(texts, layout.names, textual, separator, decimal)
                yield Block(pd.Index(numbers, name="line"), columns, blank_rows=blank)
                blank = []

    if decimal == "," and decimal not in (options.decimal, options.usual_decimal):
        note(f"Read '{file.path}' with a decimal comma. If that is wrong, use `--decimal .`.")
    return layout.source(blocks, rows=file.n_lines - layout.start, size=file.size, decimal=decimal)


def _data_rows(
    records: Records, layout: Layout, separator: str, blank: list[int]
) -> tuple[Sequence[int], list[str]]:
    """Leave out titles, repeated headers and empty rows. Those of empty cells go to `blank`."""
    is_empty = re.compile(rf'[\s"{re.escape(separator)}]*+(```)?').fullmatch
    words = [max(name.split(), key=len) for name in layout.header[:50] if name.isascii()]

    def may_be_header(text: str) -> bool:
        return bool(layout.header) and all(map(text.lower().__contains__, words))

    n_columns, (numbers, texts, widths) = len(layout.names), records
    is_regular = numbers[0] >= layout.start and set(widths) == {n_columns}
    if is_regular and not any(map(is_empty, texts)) and not may_be_header("".join(texts)):
        return numbers, texts
    rows = {}
    for number, text, width in zip(*records, strict=True):
        if number < layout.start or is_empty(text):
            blank += [number] * (number >= layout.start and width > 1)
        elif not (may_be_header(text) and layout.is_header(number, fields_of(text, separator))):
            if width != n_columns:
                _check_ragged(text, number, n_columns, separator)
            rows[number] = text
    return list(rows), list(rows.values())


def _check_ragged(record: str, number: int, n_columns: int, separator: str) -> None:
    """A record may be too long by empty fields only, and never too short."""
    fields = fields_of(record, separator)
    if len(fields) < n_columns or "".join(fields[n_columns:]).strip():
        remedy = f"A cell that holds {separator!r} must be in double quotes."
        raise InputError(
            f"Line {number} has {counted(len(fields), 'cell')}, but the table has "
            f"{counted(n_columns, 'column')}. It begins {record[:40]!r}. "
            + (remedy if len(fields) > n_columns else "Is it cut short?")
        )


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
        note(f"Took {separator!r} as the separator in '{file.path}'.")
    return separator
