"""From the lines of a CSV file to records in standard CSV, each with its line number.

pandas pads a short line in silence and does not tell a row's line, so the records are counted and
checked here before it parses them.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from bagwise.errors import InputError
from bagwise.readers.text import TextFile


class Records(NamedTuple):
    """A batch of records, with the number of each one's first line and its number of fields."""

    numbers: Sequence[int]
    texts: list[str]
    widths: list[int]


def read_records(file: TextFile, separator: str, width: int = 0) -> Iterator[Records]:
    """`width` is the table's number of columns, if that is known yet."""
    batches, first = file.batches(), 1
    for lines in batches:
        text = "".join(lines)
        if '"' in text or separator == " ":
            records = _quoted_records(lines, first, batches, separator)
        else:
            widths = [line.count(separator) + 1 for line in lines]
            records = Records(range(first, first + len(lines)), lines, widths)
        if "'" in text or len(records.texts) < len(lines):
            for at, record in enumerate(records.texts):
                if "'" in record:
                    too_long = records.widths[at] > width
                    records.texts[at] = _with_double_quotes(record, separator, too_long)
                    if too_long and width:
                        records.widths[at] = len(fields_of(records.texts[at], separator))
        yield records
        first += len(lines)


def fields_of(record: str, separator: str, strict: bool = False) -> list[str]:
    if '"' not in record and separator != " ":
        return record.split(separator)
    return next(csv.reader([record], delimiter=separator, skipinitialspace=True, strict=strict))


def _quoted_records(
    lines: list[str], first: int, more: Iterator[list[str]], separator: str
) -> Records:
    """If the lines end inside a quoted field, they are extended with the next batch."""

    def repaired() -> Iterator[str]:
        for at, line in enumerate(lines):
            line = line.strip() if separator == " " else line
            lines[at] = _without_backslashes(line, separator) if '\\"' in line else line
            yield lines[at]
            if at + 1 == len(lines):
                lines.extend(next(more, ()))
        yield ""  # A quote that the last line leaves open then spans lines too.

    reader = csv.reader(repaired(), delimiter=separator, skipinitialspace=True)
    numbers, texts, widths = [], [], []
    while (start := reader.line_num) < len(lines):
        try:
            widths.append(len(next(reader)))
            texts.append("\n".join(lines[start : reader.line_num]))
            if reader.line_num > start + 1:  # A stray quote must not swallow rows in silence.
                fields_of(texts[-1], separator, strict=True)
        except csv.Error as error:
            raise InputError(
                f"Line {first + start} opens a quote that is not properly closed, or has too long "
                f'a cell ({error}). Inside quotes, write a quote as "".'
            ) from None
        numbers.append(first + start)
    return Records(numbers, texts, widths)


def _without_backslashes(line: str, separator: str) -> str:
    """R puts a backslash before a quote in a cell. A line that is valid as it stands is kept."""
    for spelling in (line, line.replace('\\"', '""')):
        with suppress(csv.Error):
            fields_of(spelling, separator, strict=True)
            return spelling
    return line


def _with_double_quotes(record: str, separator: str, too_long: bool) -> str:
    """Single quotes hide separators only in too long a record: `'t Hart,Jones'` is two fields."""

    def requote(found: re.Match[str]) -> str:
        if found["inside"] is None:
            return found[0]
        inside = found["inside"].replace("\\'", "'").replace("''", "'")
        return '"' + (inside if found["outer"] else inside.replace('"', '""')) + '"'

    return _quoted_field(separator, too_long).sub(requote, record)


@cache
def _quoted_field(separator: str, hides_separators: bool) -> re.Pattern[str]:
    """Matches a field in single quotes or, so that its content is passed over, in double ones."""
    gap = re.escape(separator)
    end = rf" *(?:{gap}|$)"
    # Inside come escaped quotes, apostrophes that do not end the field, and other text.
    other = rf"""(?(outer)(?:""|[^'"])|[^'{"" if hides_separators else gap}])"""
    inside = rf"""(?P<inside>(?:[\\']'|'(?!(?(outer)"){end})|{other})*+)"""
    single = rf"""(?P<outer>")?'{inside}'(?(outer)") *(?={gap}|$)"""
    return re.compile(rf"""(?<![^{gap}]) *+(?:{single}|"(?:""|[^"])*+")""")
