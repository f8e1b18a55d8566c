"""CSV and its relatives."""

import itertools
import re
from collections.abc import Collection, Iterator

import pandas as pd

from bagwise.errors import InputError, warn
from bagwise.readers.header import Row
from bagwise.readers.layout import SAMPLE_ROWS, Layout, find_layout, take_sample
from bagwise.readers.numbers import guess_decimal
from bagwise.readers.options import Options
from bagwise.readers.parse import parse_records
from bagwise.readers.records import FIELD, Records, blank_rows, read_records, table_rows
from bagwise.readers.source import Block, Source
from bagwise.readers.text import TextFile

_SEPARATORS = ["\t", ";", "|", ","]  # Where several fit, the later ones are more likely text.
_QUOTED = re.compile(r"""["][^"]*"|'(?<![^\s;|,]')[^'\n]*'(?![^\s;|,])""")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?', re.IGNORECASE)


def open_delimited(file: TextFile, options: Options) -> Source:
    file.note_encoding()
    head = list(itertools.islice(filter(str.strip, file.head), SAMPLE_ROWS))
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
                columns = parse_records(texts, layout.names, textual, decimal)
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
