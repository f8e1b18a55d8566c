"""From the lines of a CSV file to records, whose cells are joined by CELL and need no quotes."""

import csv
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from bagwise.errors import InputError, counted
from bagwise.readers.text import TextFile

CELL = "\x1f"


class Records(NamedTuple):
    """A batch of records, with the number of each one's first line."""

    numbers: Sequence[int]
    texts: list[str]


def read_records(file: TextFile, separator: str) -> Iterator[Records]:
    lines = _Lines(file)
    while lines.refill():
        first, last = lines.taken + 1, lines.taken + len(lines.waiting)
        text = "\n".join(lines.waiting)
        if '"' in text or separator == " ":
            numbers, texts = [], []
            while lines.taken < last:
                numbers.append(lines.taken + 1)
                texts.append(CELL.join(_split_quoted(lines, separator)))
            yield Records(numbers, texts)
        else:
            lines.waiting.clear()
            lines.taken = last
            yield Records(range(first, last + 1), text.replace(separator, CELL).split("\n"))


def table_rows(records: Records, start: int, width: int, separator: str) -> Records:
    """The records from line `start` on, without the empty ones, and all of the same width."""
    gaps = set(map(str.count, records.texts, repeat(CELL)))
    # Python counts CELL as a space.
    has_empty = "" in records.texts or any(map(str.isspace, records.texts))
    if records.numbers[0] >= start and gaps == {width - 1} and not has_empty:
        return records
    rows = {
        number: text if text.count(CELL) == width - 1 else _trimmed(text, number, width, separator)
        for number, text in zip(*records, strict=True)
        if number >= start and text.strip() not in ("", "```")
    }
    return Records(list(rows), list(rows.values()))


def blank_rows(records: Records, start: int) -> list[int]:
    """The lines from `start` on that hold separators and nothing else."""
    pairs = zip(*records, strict=True)
    return [number for number, text in pairs if text.isspace() and CELL in text and number >= start]


class _Lines:
    """A file's lines, taken a batch at a time or, since a quoted cell can span batches, singly."""

    def __init__(self, file: TextFile) -> None:
        self._batches = file.batches()
        self.waiting = deque[str]()
        self.taken = 0

    def refill(self) -> bool:
        if not self.waiting:
            self.waiting.extend(next(self._batches, ()))
        return bool(self.waiting)

    def take(self) -> str:
        self.taken += 1
        return self.waiting.popleft()


def _split_quoted(lines: _Lines, separator: str) -> list[str]:
    line = lines.take().strip() if separator == " " else lines.take()
    number, record = lines.taken, [line + "\n"]

    def continued() -> Iterator[str]:
        yield record[0]
        while lines.refill():
            record.append(lines.take() + "\n")
            yield record[-1]

    try:
        cells = next(csv.reader(continued(), delimiter=separator, skipinitialspace=True))
        if len(record) > 1 or (cells and cells[-1].endswith("\n")):
            # A stray quote would swallow rows in silence, so a cell of several lines must be exact.
            next(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise InputError(
            f"Line {number} opens a quote that is not properly closed, or has too long a cell "
            f'({error}). Inside quotes, write a quote as "".'
        ) from None
    return cells


def _trimmed(text: str, number: int, width: int, separator: str) -> str:
    """Drop empty cells at the end of a long record, and refuse any other ragged one."""
    cells = text.split(CELL)
    if len(cells) > width and not "".join(cells[width:]).strip():
        return CELL.join(cells[:width])
    remedy = "Is it cut short?"
    if len(cells) > width:
        remedy = f"A cell that holds {separator!r} must be in double quotes."
    raise InputError(
        f"Line {number} has {counted(len(cells), 'cell')}, but the table has "
        f"{counted(width, 'column')}. It begins {separator.join(cells)[:40]!r}. {remedy}"
    )
