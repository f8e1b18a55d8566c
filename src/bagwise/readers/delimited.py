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

from bagwise.errors import InputError, counted, warn
from bagwise.readers.layout import SAMPLE_ROWS, Layout, Row, find_layout, take_sample, without_total
from bagwise.readers.numbers import guess_decimal
from bagwise.readers.options import Options
from bagwise.readers.source import EXACT_FLOATS, Block, Source
from bagwise.readers.text import BATCH_CHARACTERS, TextFile

_SEPARATORS = ["\t", ";", "|", ","]  # Where several fit, the later ones are more likely text.
_NOT_A_SEPARATOR = re.compile(r'"[^"]*"|[^\t;|,\n"]+|"')
_EXCEL_HINT = re.compile(r'"?sep=(.)"?', re.IGNORECASE)
_CELL, _RECORD = "\x1f", "\x1e"
_BLANKS = ["", "?", "NA", "N/A", "NaN", "nan", "NULL", "null"]  # Rarer ones take the slow road.


def open_delimited(file: TextFile, options: Options) -> Source:
    file.note_encoding()
    head = list(itertools.islice(filter(str.strip, next(file.batches(), [])), SAMPLE_ROWS))
    hint = _EXCEL_HINT.fullmatch(head[0].strip(" ")) if head else None
    separator = options.separator or (hint[1] if hint else _guess_separator(file, head))
    records = _records(file, separator, start=2 if hint else 1)
    rows = (Row(number, record.split(_CELL)) for number, record in records)
    sample = take_sample(rows, options.header)
    if not sample:
        raise InputError(f"'{file.path}' is empty" + (" from --header on." if head else "."))
    layout = find_layout(sample, options.header, "line")
    body = (cell for row in sample if row.number >= layout.start for cell in row.cells)
    decimal = options.decimal or guess_decimal(body, separator)

    def blocks(as_typed: Collection[str]) -> Iterator[Block]:
        textual = set(as_typed)
        for numbers, records in _batches(file, separator, layout):
            frame = _parse(records, layout.names, textual, decimal)
            yield Block(frame.set_axis(pd.Index(numbers, name="line")))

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


def _records(file: TextFile, separator: str, start: int) -> Iterator[tuple[int, str]]:
    """Yield the number of each record's first line, and its cells joined by _CELL."""
    lines = enumerate(file.lines(), 1)
    for number, line in lines:
        if '"' in line or separator == " ":
            record = _CELL.join(_split_quoted(line, number, lines, separator))
        else:
            record = line.replace(separator, _CELL)
        if number >= start:
            yield number, record


def _split_quoted(
    line: str, number: int, following: Iterator[tuple[int, str]], separator: str
) -> list[str]:
    taken = [(line.strip() if separator == " " else line) + "\n"]

    def continued() -> Iterator[str]:
        yield taken[0]
        for _, more in following:
            taken.append(more + "\n")
            yield taken[-1]

    try:
        cells = next(csv.reader(continued(), delimiter=separator, skipinitialspace=True))
        if len(taken) > 1 or (cells and cells[-1].endswith("\n")):
            # A stray quote would swallow rows in silence, so a cell of several lines must be exact.
            next(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise InputError(
            f"Line {number} opens a quote that is not properly closed, or has too long a cell "
            f'({error}). Inside quotes, write a quote as "".'
        ) from None
    return cells


def _batches(
    file: TextFile, separator: str, layout: Layout
) -> Iterator[tuple[list[int], list[str]]]:
    """Yield line numbers and records of the table's width. Empty rows are skipped."""
    numbers: list[int] = []
    records: list[str] = []
    size, gaps = 0, len(layout.names) - 1
    for number, record in _records(file, separator, layout.start):
        if not record or record.isspace():  # Python counts _CELL as a space.
            continue
        if record.count(_CELL) != gaps:
            record = _trimmed(record, number, gaps + 1, separator)
        numbers.append(number)
        records.append(record)
        size += len(record)
        if size >= BATCH_CHARACTERS:
            yield numbers, records
            numbers, records, size = [], [], 0
    if records:
        yield numbers, records


def _trimmed(record: str, number: int, width: int, separator: str) -> str:
    """Drop empty cells at the end of a long record, and refuse any other ragged one."""
    cells = record.split(_CELL)
    if len(cells) > width and not "".join(cells[width:]).strip():
        return _CELL.join(cells[:width])
    remedy = "Is it cut short?"
    if len(cells) > width:
        remedy = f"A cell that holds {separator!r} must be in double quotes."
    raise InputError(
        f"Line {number} has {counted(len(cells), 'cell')}, but the table has "
        f"{counted(width, 'column')}. It begins {separator.join(cells)[:40]!r}. {remedy}"
    )


def _parse(
    records: list[str], names: list[str], textual: set[str], decimal: str | None
) -> pd.DataFrame:
    """Give each column as plain numbers or else as typed. `textual` learns of the latter."""
    frame = pd.read_csv(
        io.BytesIO(_RECORD.join(["", *records]).encode()),
        sep=_CELL,
        lineterminator=_RECORD,
        quoting=csv.QUOTE_NONE,
        header=None,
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
