"""Where the table lies among the rows that a person saved: its header, first row and last.

The later rows of a sample show what each column holds. A field *fits* if it is a number or date in
a column of those, or recurs in a column of repeated words. The data begin at the first row that
mostly fits, and the header is the fullest row above that.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest
from typing import NamedTuple

import numpy as np

from bagwise.errors import InputError, counted, quoted, warn
from bagwise.readers.numbers import is_number
from bagwise.readers.source import Block
from bagwise.table.dates import is_date
from bagwise.table.spelling import NO_NUMBER, as_text, tidy

SAMPLE_ROWS = 200
MAX_COLUMNS = 200_000
_MOST_ROWS_SEARCHED = 100_000
_SAMPLE_FIELDS = 20_000
_FEWEST_SAMPLE_ROWS = 12
_MOST_ROWS_ABOVE_DATA = 30
_FRACTION = re.compile(r"-?[0-9]*[.,][0-9]+")
_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean)( rank)?:?", re.IGNORECASE)


class Row(NamedTuple):
    number: int
    fields: list[str]


@dataclass(frozen=True)
class Layout:
    """`start` is the number of the first line or row that can hold data.

    `ignored` are the columns that are no predictors.
    """

    names: list[str]
    unnamed: frozenset[str]
    start: int
    ignored: tuple[str, ...] = ()


def take_sample(rows: Iterator[Row], header: int | None) -> list[Row]:
    """The first rows that are not empty, tidied, from the header on if that is known."""
    sample: list[Row] = []
    for number, fields in islice(rows, (header or 0) + _MOST_ROWS_SEARCHED):
        if len(fields) > MAX_COLUMNS:
            raise InputError(f"The table is past the limit of {MAX_COLUMNS:,} columns.")
        tidied = list(map(tidy, fields))
        if any(tidied) and number >= (header or 0):
            sample.append(Row(number, tidied))
        enough = len(sample) * len(fields) >= _SAMPLE_FIELDS and len(sample) >= _FEWEST_SAMPLE_ROWS
        if enough or len(sample) == SAMPLE_ROWS:
            break
    return sample


def find_layout(sample: list[Row], header: int | None, unit: str) -> Layout:
    """`header` is the header's number if the user gave it, and `unit` is "line" or "row"."""
    if header is None:
        names, start = _guess(sample, unit)
    elif header == 0:
        names, start = None, sample[0].number
    elif sample[0].number == header:
        names, start = sample[0].fields, header + 1
    else:
        raise InputError(f"--header names {unit} {header}, which is empty.")
    body = [row.fields for row in sample if row.number >= start]
    if names is None:
        names = [""] * Counter(map(len, body)).most_common(1)[0][0]
    has_row_names = _has_row_names(names, body)
    names = [""] * has_row_names + names
    rows = [names, *(fields[: len(names)] for fields in body)]
    width = max(at + 1 for fields in rows for at, field in enumerate(fields) if field)
    unnamed = {at: f"column_{at + 1}" for at in range(width) if not names[at]}
    named = unique_names([name or unnamed[at] for at, name in enumerate(names[:width])])
    return Layout(named, frozenset(named[at] for at in unnamed), start, (named[0],) * has_row_names)


def unique_names(names: list[str]) -> list[str]:
    taken, seen, unique = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        new = name
        while seen[name] > 1 and (new := f"{name}_{seen[name]}") in taken:
            seen[name] += 1
        taken.add(new)
        unique.append(new)
    renamed = [new for name, new in zip(names, unique, strict=True) if new != name]
    if renamed:
        warn(f"Some columns have the same name. The later ones are now called {quoted(renamed)}.")
    return unique


def without_total(blocks: Iterator[Block]) -> Iterator[Block]:
    """Drop a last row that sums up the others."""
    last = next(blocks, None)
    if last is None:
        return
    for block in blocks:
        yield last
        last = block
    filled = [(tidy(as_text(values[-1])), values) for values in last.columns.values()]
    (label, values), *others = [each for each in filled if each[0]] or filled
    is_total = _TOTAL.fullmatch(label) and np.count_nonzero(values == values[-1]) == 1
    if is_total and all(is_number(text) for text, _ in others):
        warn(f"Left out {last.index.name} {last.index[-1]}, which begins with {label!r}.")
        last = last.take(slice(-1))
    if len(last.index):
        yield last


def _has_row_names(names: list[str], body: list[list[str]]) -> bool:
    """Whether each row starts with a name of its own that has no header, as R writes them."""
    firsts = {fields[0] for fields in body if fields[0] and not _FRACTION.fullmatch(fields[0])}
    n_names = max((at + 1 for at, name in enumerate(names) if name), default=0)
    longer = [len(fields) for fields in body if any(fields[n_names : n_names + 1])]
    if not (n_names and names[0]) or len(firsts) < len(body) or 2 * len(longer) <= len(body):
        return False
    if min(longer) == len(names) + 1:
        warn("The header is one cell short, so took the first cell of each row as the row's name.")
    elif min(longer) == len(names):  # A spreadsheet pads the header, and so hides the difference.
        warn(
            f"Column {n_names + 1} has no name. If the names are shifted because each row starts "
            "with its own name, as R writes them, put an empty cell at the start of the header."
        )
    return min(longer) == len(names) + 1


def _guess(sample: list[Row], unit: str) -> tuple[list[str] | None, int]:
    """The header's fields, if there is one, and the number at which the data start."""
    filled = [sum(map(bool, row.fields)) for row in sample]
    usual = sorted(filled)[len(filled) // 2]
    wide = [row for row, count in zip(sample, filled, strict=True) if 2 * count > usual]
    columns = _Columns([row.fields for row in wide])
    leading = wide[:_MOST_ROWS_ABOVE_DATA]
    first = next((at for at, row in enumerate(leading) if columns.is_data(row.fields)), 1)
    if first == 0 and not columns.named_by_numbers(wide[0].fields):
        # A row with many blanks is data too, if it is as long as the others and fits.
        alike = (row for row in sample if len(row.fields) >= len(wide[0].fields))
        start = next(row.number for row in alike if columns.is_data(row.fields))
        warn(
            f"Found no header, so the data begin in {unit} {start} and the columns are called "
            f"column_1, column_2, ... If that is the header, use --header {start}."
        )
        return None, start
    above = [row for row in wide[:first] if not columns.votes(row.fields)[0]] or wide[:1]
    if max(filled) == 2 and any(columns.typed):  # "Source,survey" is as full as the header.
        above.reverse()
    header = max(above, key=lambda row: len(set(row.fields) - {""}))
    if header is not sample[0]:
        skipped = counted(sample.index(header), unit)
        warn(
            f"Took {unit} {header.number} as the header, and skipped {skipped} above it. "
            "If that is wrong, use --header."
        )
    below = sample[sample.index(header) + 1 :]
    if len(below) > 2 and columns.has_units(below[0].fields):
        warn(f"Skipped {unit} {below[0].number}, which seems to hold units, not data.")
        return header.fields, below[0].number + 1
    return header.fields, header.number + 1


class _Columns:
    """What the columns of a sample hold."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.columns = list(zip_longest(*rows, fillvalue=""))
        self.typed = [_mostly_values(fields[len(rows) // 2 :]) for fields in self.columns]
        self.counts = [Counter(filter(None, fields)) for fields in self.columns]

    def votes(self, row: list[str]) -> tuple[int, int]:
        """How many fields fit, and how many do not."""
        fits = [
            _is_value(field) if typed else counts[field] > 1
            for field, typed, counts in zip(row, self.typed, self.counts, strict=False)
            if field.lower() not in NO_NUMBER and (typed or len(counts) <= counts.total() / 2 + 1)
        ]
        return sum(fits), len(fits) - sum(fits)

    def is_data(self, row: list[str]) -> bool:
        fitting, misfits = self.votes(row)
        return fitting > misfits

    def has_units(self, row: list[str]) -> bool:
        """Whether nothing in the row fits, and its words stand mainly above the numbers."""
        fitting, misfits = self.votes(row)
        pairs = list(zip(row, self.typed, strict=False))
        beside = [field for field, typed in pairs if not typed and field.lower() not in NO_NUMBER]
        return not fitting and misfits > len(beside) and any(typed for _, typed in pairs)

    def named_by_numbers(self, row: list[str]) -> bool:
        """Whether a first row that seems to fit is a header all the same, such as 0, 1, 2."""
        pairs = zip(row, self.columns, self.typed, strict=False)
        numbered = [
            (field, fields[1:]) for field, fields, typed in pairs if typed and _is_value(field)
        ]
        if len(numbered) < 2 or not all(
            field.isdecimal() and len(field) < 9 for field, _ in numbered
        ):
            return False
        steps = {int(after) - int(before) for (before, _), (after, _) in pairwise(numbered)}
        if min(steps) < 1 or self.votes(row)[0] > len(numbered):
            return False
        below = [
            field for _, fields in numbered for field in fields if field.lower() not in NO_NUMBER
        ]
        fractional = sum(not field.isdecimal() for field in below) > max(6, 0.7 * len(below))
        return (steps == {1} and len(numbered) > 3) or fractional or self.votes(row)[1] > 0


def _is_value(text: str) -> bool:
    return is_number(text) or is_date(text)


def _mostly_values(fields: Sequence[str]) -> bool:
    known = [field for field in fields if field.lower() not in NO_NUMBER][:20]
    return sum(map(_is_value, known)) > 0.7 * len(known)
