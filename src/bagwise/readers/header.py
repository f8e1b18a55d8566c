"""Finding the header among the first rows of a file.

The later rows of a sample show what each column holds. A field *fits* if it is a number or date in
a column of those, or recurs in a column of repeated words. The data begin at the first row that
mostly fits, and the header is the fullest row above that.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from bagwise.errors import counted, note
from bagwise.table.column_types import is_value
from bagwise.table.spelling import NO_NUMBER

MOST_ROWS_ABOVE_DATA = 30
_END_COLUMNS = 500


class Row(NamedTuple):
    number: int
    fields: list[str]


def guess_header(sample: list[Row], unit: str) -> tuple[list[str] | None, int]:
    """The header's fields, if there is one, and the number at which the data start."""
    filled = [sum(map(bool, row.fields)) for row in sample]
    usual = sorted(filled)[len(filled) // 2]
    wide = [row for row, count in zip(sample, filled, strict=True) if 2 * count > usual]
    columns = _SampleColumns(_without_repeated_header([row.fields for row in wide]))
    leading = wide[:MOST_ROWS_ABOVE_DATA]
    first = next((at for at, row in enumerate(leading) if columns.is_data(row.fields)), 1)
    if first == 0 and not columns.named_by_numbers(wide[0].fields):
        # A row with many blanks is data too, if it is as long as the others and fits.
        alike = (row for row in sample if len(row.fields) >= len(wide[0].fields))
        start = next(row.number for row in alike if columns.is_data(row.fields))
        note(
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
        note(
            f"Took {unit} {header.number} as the header, and skipped {skipped} above it. "
            "If that is wrong, use --header."
        )
    below = sample[sample.index(header) + 1 :]
    if len(below) > 2 and columns.has_units(below[0].fields):
        note(f"Skipped {unit} {below[0].number}, which seems to hold units, not data.")
        return header.fields, below[0].number + 1
    return header.fields, header.number + 1


def _without_repeated_header(rows: list[list[str]]) -> list[list[str]]:
    """In files that were joined the header recurs, which must not make it look like data."""
    others = [fields for fields in rows if fields != rows[0]]
    if not 1 < len(rows) - len(others) <= len(rows) / 5:
        return rows
    pairs = (pair for fields in others for pair in zip(rows[0], fields, strict=False))
    return rows if any(name and name == value for name, value in pairs) else [rows[0], *others]


class _SampleColumns:
    """What the columns of a sample hold."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.columns = list(zip_longest(*map(_ends, rows), fillvalue=""))
        self.typed = [_mostly_values(fields[len(rows) // 2 :]) for fields in self.columns]
        self.counts = [Counter(filter(None, fields)) for fields in self.columns]

    def votes(self, row: list[str]) -> tuple[int, int]:
        """How many fields fit, and how many do not."""
        fits = [
            is_value(field) if typed else counts[field] > 1
            for field, typed, counts in zip(_ends(row), self.typed, self.counts, strict=False)
            if field.lower() not in NO_NUMBER and (typed or len(counts) <= counts.total() / 2 + 1)
        ]
        return sum(fits), len(fits) - sum(fits)

    def is_data(self, row: list[str]) -> bool:
        fitting, misfits = self.votes(row)
        return fitting > misfits

    def has_units(self, row: list[str]) -> bool:
        """Whether nothing in the row fits, and its words stand mainly above the numbers."""
        if not "".join(row).strip("-–—[]()"):
            return True  # A dash is how a column without a unit is marked.
        fitting, misfits = self.votes(row)
        pairs = list(zip(_ends(row), self.typed, strict=False))
        beside = [field for field, typed in pairs if not typed and field.lower() not in NO_NUMBER]
        return not fitting and misfits > len(beside) and any(typed for _, typed in pairs)

    def named_by_numbers(self, row: list[str]) -> bool:
        """Whether a first row that seems to fit is a header all the same, such as 0, 1, 2."""
        pairs = zip(_ends(row), self.columns, self.typed, strict=False)
        numbered = [
            (field, fields[1:]) for field, fields, typed in pairs if typed and is_value(field)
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


def _ends(row: list[str]) -> list[str]:
    """In a very wide table, the first and last columns tell as much as all of them."""
    return row if len(row) <= 2 * _END_COLUMNS else row[:_END_COLUMNS] + row[-_END_COLUMNS:]


def _mostly_values(fields: Sequence[str]) -> bool:
    known = [field for field in fields if field.lower() not in NO_NUMBER][:20]
    return sum(map(is_value, known)) > 0.7 * len(known)
