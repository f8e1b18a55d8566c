"""From the lines of a CSV file to records, whose fields are joined by FIELD and need no quotes.

pandas pads a short line in silence and does not tell a row's line, so the records are found and
checked here, and pandas only converts them.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import repeat
from typing import Any, NamedTuple

from bagwise.errors import InputError, counted
from bagwise.readers.text import TextFile

FIELD = "\x1f"  # Python counts it as a space, so a record of empty fields strips to nothing.

# After an opening single quote come escaped quotes, apostrophes within a field, and other text.
_OPENED = r"(?<![^\x1f]) *+'((?:[\\']'|'(?! *(?:\x1f|$))|[^'%s])*+)(' *)?"
_SINGLE_QUOTED = re.compile(_OPENED % FIELD)
_SINGLE_QUOTED_FIELDS = re.compile(_OPENED % "")


class Records(NamedTuple):
    """A batch of records, with the number of each one's first line."""

    numbers: Sequence[int]
    texts: list[str]


def read_records(file: TextFile, separator: str, width: int = 0) -> Iterator[Records]:
    """`width` is the table's number of columns, if that is known yet."""
    batches, first = file.batches(), 1
    for lines in batches:
        text = "\n".join(lines)
        if '"' in text or separator == " ":
            numbers, texts = _unquoted(lines, first, batches, separator)
        else:
            numbers = range(first, first + len(lines))
            texts = text.replace(separator, FIELD).split("\n")
        if "'" in text or len(texts) < len(lines):
            texts = [_without_single_quotes(each, separator, width) for each in texts]
        yield Records(numbers, texts)
        first += len(lines)


def table_rows(records: Records, start: int, width: int, separator: str) -> Records:
    """The records from line `start` on, without the empty ones, and all of the same width."""
    gaps = set(map(str.count, records.texts, repeat(FIELD)))
    has_empty = "" in records.texts or any(map(str.isspace, records.texts))
    if gaps == {width - 1} and records.numbers[0] >= start and not has_empty:
        return records
    rows = {
        number: text if text.count(FIELD) == width - 1 else _trimmed(text, number, width, separator)
        for number, text in zip(*records, strict=True)
        if number >= start and text.strip() not in ("", "```")
    }
    return Records(list(rows), list(rows.values()))


def blank_rows(records: Records, start: int) -> list[int]:
    """The lines from `start` on that hold separators and nothing else."""
    pairs = zip(*records, strict=True)
    return [line for line, text in pairs if text.isspace() and FIELD in text and line >= start]


def _unquoted(lines: list[str], first: int, more: Iterator[list[str]], separator: str) -> Records:
    """Split the lines. If they end inside a quoted field, extend them with the next batch."""

    def ended(start: int) -> Iterator[str]:
        while start < len(lines):
            line = lines[start].strip() if separator == " " else lines[start]
            yield (_with_doubled_quotes(line, dialect) if '\\"' in line else line) + "\n"
            start += 1
            if start == len(lines):
                lines.extend(next(more, ()))

    # Spaces are skipped only if need be, since those inside single quotes belong to the value.
    padded = separator == " " or any(' "' in line for line in lines)
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": padded}
    reader, numbers, texts = csv.reader(ended(0), **dialect), [], []
    while (start := reader.line_num) < len(lines):
        try:
            text = FIELD.join(next(reader))
            if "\n" in text:  # A stray quote would swallow rows in silence, so this must be exact.
                next(csv.reader(ended(start), strict=True, **dialect))
        except csv.Error as error:
            raise InputError(
                f"Line {first + start} opens a quote that is not properly closed, or has too long "
                f'a cell ({error}). Inside quotes, write a quote as "".'
            ) from None
        numbers.append(first + start)
        texts.append(text)
    return Records(numbers, texts)


def _with_doubled_quotes(line: str, dialect: dict[str, Any]) -> str:
    """R puts a backslash before a quote in a cell. A line that is valid as it stands is kept."""
    for spelling in (line, line.replace('\\"', '""')):
        with suppress(csv.Error):
            next(csv.reader([spelling], strict=True, **dialect))
            return spelling
    return line


def _without_single_quotes(text: str, separator: str, width: int) -> str:
    """They hide separators only in a record that is too long, since `'t Hart,Jones'` is valid."""
    if "'" not in text:
        return text

    def unquote(found: re.Match[str]) -> str:
        inside = found[1].replace("\\'", "'").replace("''", "'")
        return inside.replace(FIELD, separator) if found[2] else found[0]

    too_long = text.count(FIELD) >= width
    return (_SINGLE_QUOTED_FIELDS if too_long else _SINGLE_QUOTED).sub(unquote, text)


def _trimmed(text: str, number: int, width: int, separator: str) -> str:
    """Drop empty fields at the end of a long record, and refuse any other ragged one."""
    fields = text.split(FIELD)
    if len(fields) > width and not "".join(fields[width:]).strip():
        return FIELD.join(fields[:width])
    remedy = "Is it cut short?"
    if len(fields) > width:
        remedy = f"A cell that holds {separator!r} must be in double quotes."
    raise InputError(
        f"Line {number} has {counted(len(fields), 'cell')}, but the table has "
        f"{counted(width, 'column')}. It begins {separator.join(fields)[:40]!r}. {remedy}"
    )
