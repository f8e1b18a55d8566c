"""A column as the file holds it, and its conversion to numbers or dates."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Array, Bools, Floats, Indices
from bagwise.errors import InputError, as_argument, warn
from bagwise.readers.numbers import Numbers, parse_numbers
from bagwise.readers.options import FileOptions
from bagwise.readers.source import OpenedFile
from bagwise.table.convert import Values
from bagwise.table.dates import Dates, parse_dates
from bagwise.table.labels import factorize
from bagwise.table.spelling import NO_NUMBER, as_text, tidy

_INFINITE = "is infinite. Replace it with a number, or leave it blank."


@dataclass(eq=False)
class RawColumn:
    """A column with no type yet. Each distinct value is parsed once, so masks are over those."""

    name: str
    values: Values
    index: pd.Index

    @cached_property
    def _factorized(self) -> tuple[Indices, list[Any]]:
        nominal = isinstance(self.values, pd.Categorical)  # Only the categories in use count.
        return factorize(self.values.astype(object) if nominal else self.values, self.name)

    @property
    def distinct(self) -> list[Any]:
        return self._factorized[1]

    @cached_property
    def texts(self) -> list[str]:
        return [tidy(as_text(value)) for value in self.distinct]

    @cached_property
    def counts(self) -> Indices:
        return np.bincount(self._factorized[0] + 1, minlength=len(self.distinct) + 1)[1:]

    @property
    def option(self) -> str:
        """The name as it would be typed after an option."""
        return as_argument(self.name)

    def among(self, spellings: Collection[str]) -> Bools:
        return np.array([text.lower() in spellings for text in self.texts], dtype=bool)

    def expand(self, results: Array, blank: object) -> Array:
        """From one result for each distinct value to one for each row."""
        return np.concatenate([results, np.array([blank], results.dtype)])[self._factorized[0]]

    def first(self, mask: Bools) -> int:
        """The first row that holds one of the marked values."""
        return int(self.expand(mask, False).argmax())

    def error(self, row: int, complaint: str) -> InputError:
        """As in "Column 'price', line 14: '3,5' is not a number"."""
        where = f"Column {self.name!r}, {self.index.name} {self.index[row]}"
        return InputError(f"{where}: {as_text(self.values[row])[:60]!r} {complaint}")


class Converter:
    """Converts the columns of one source, and remembers its guesses from block to block."""

    def __init__(self, source: OpenedFile, options: FileOptions) -> None:
        self.source, self.options = source, options
        self.missing = {tidy(each).lower() for each in options.missing}
        numbers = [each.replace(source.decimal or ".", ".") for each in options.missing]
        self._sentinels = pd.to_numeric(np.array(numbers, dtype=object), errors="coerce")
        self._decimals: dict[str, str | None] = {}
        self._day_first: dict[str, bool | None] = {}
        self._warned: set[str] = set()

    def blank(self, column: RawColumn, spellings: Collection[str] = NO_NUMBER) -> Bools:
        """Mark the values that mean missing, by the usual spellings and by the user's own."""
        return column.among({*spellings, *self.missing} if self.missing else spellings)

    def try_numbers(self, column: RawColumn) -> Numbers:
        values = zip(column.distinct, column.texts, self.blank(column), strict=True)
        return parse_numbers(
            [np.nan if blank else text if type(v) is str else v for v, text, blank in values],
            self.options.decimal or self._decimals.get(column.name, self.source.decimal),
            certain=self.options.decimal is not None,
        )

    def accept_numbers(self, column: RawColumn, numbers: Numbers) -> Floats:
        if numbers.ambiguous.any():
            raise column.error(
                column.first(numbers.ambiguous),
                "could have a decimal mark or a thousands separator. "
                "Name the decimal mark with `--decimal .` or `--decimal ,`.",
            )
        self._decimals[column.name] = numbers.decimal
        if numbers.decimal == "," and "," not in (self.source.decimal, self.options.decimal):
            self._warn_once(f"Read column {column.name!r} with a decimal comma.")
        if numbers.unit:
            scale = ", so that 50% is 0.5" if numbers.unit == "%" else ""
            self._warn_once(f"Read column {column.name!r} as numbers in {numbers.unit!r}{scale}.")
        return self._finite(column, column.expand(numbers.values, np.nan))

    def numbers(self, column: RawColumn) -> Floats:
        if column.values.dtype.kind in "iuf":
            return self._finite(column, np.asarray(column.values, dtype=np.float64))
        numbers = self.try_numbers(column)
        if (words := np.isnan(numbers.values) & ~self.blank(column)).any():
            raise stray_word(column, words, "number")
        return self.accept_numbers(column, numbers)

    def try_dates(self, column: RawColumn) -> Dates:
        pairs = zip(column.texts, self.blank(column), strict=True)
        texts = ["" if blank else text for text, blank in pairs]
        return parse_dates(texts, self.options.date_format, self._day_first.get(column.name))

    def accept_dates(self, column: RawColumn, dates: Dates) -> Array:
        if dates.ambiguous.any():
            raise column.error(
                column.first(dates.ambiguous),
                "could have the day or the month first. "
                "Say which with `--date-format %d/%m/%Y` or `--date-format %m/%d/%Y`.",
            )
        self._day_first[column.name] = dates.day_first
        if dates.day_first is not None and not self.options.date_format:
            first = "day" if dates.day_first else "month"
            self._warn_once(f"Read column {column.name!r} as dates with the {first} first.")
        return column.expand(dates.values, "NaT")

    def dates(self, column: RawColumn) -> Array:
        if column.values.dtype.kind == "M":
            return np.asarray(column.values)
        dates = self.try_dates(column)
        if (words := np.isnat(dates.values) & ~self.blank(column)).any():
            raise stray_word(column, words, "date")
        return self.accept_dates(column, dates)

    def _finite(self, column: RawColumn, numbers: Floats) -> Floats:
        """Blank the numbers, such as -999, that the user says mean missing, and refuse infinity."""
        if self.missing:
            numbers = np.where(np.isin(numbers, self._sentinels), np.nan, numbers)
        if (infinite := np.isinf(numbers)).any():
            raise column.error(int(infinite.argmax()), _INFINITE)
        return numbers

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            warn(message)


def stray_word(column: RawColumn, words: Bools, kind: str, remedy: str = "") -> InputError:
    """The error for the first of the `words` in a column of numbers or dates."""
    text = column.texts[words.argmax()][:60]
    ways = f"Correct it, or use `--missing {as_argument(text)}`{remedy}."
    if kind == "date" and text.isdecimal():
        ways = "If it is a spreadsheet's day number, format the column as dates and save again."
    elif kind == "date":
        ways += " --date-format names another way of writing dates."
    elif np.isfinite(parse_numbers([text], None, certain=False).values[0]):
        ways += " Its decimal mark or unit is not that of the other cells; see --decimal."
    return column.error(column.first(words), f"is not a {kind}. {ways}")
