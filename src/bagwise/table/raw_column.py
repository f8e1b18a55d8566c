"""A column of a file, a frame or dicts, and its conversion to numbers or dates."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Array, Bools, Floats, Indices
from bagwise.errors import InputError, as_argument, note
from bagwise.table.convert import Values
from bagwise.table.dates import Dates, parse_dates
from bagwise.table.labels import factorize
from bagwise.table.numbers import Numbers, guess_decimal, parse_numbers
from bagwise.table.schema import Reading
from bagwise.table.spelling import NO_NUMBER, as_text, tidy
from bagwise.table.times import period_start

INFINITE = "is infinite. Replace it with a number, or leave it blank."
_NAME_THE_MARK = "Name the mark with `--decimal .` or `--decimal ,`."
_SAY_WHICH = "Say which with `--date-format %d/%m/%Y` or `--date-format %m/%d/%Y`."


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

    @property
    def is_text(self) -> bool:
        return self.values.dtype.kind in "OU" and not isinstance(self.values, pd.Categorical)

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


@dataclass(eq=False)
class Converter:
    """Converts the columns of one table, and remembers how from block to block.

    `missing`, `decimal` and `date_format` are what the user gave, and `file_decimal` is the mark
    that the file shows. `declared` says that its format gives the types. `trained` is a model's
    reading of each column, which settles what these and the values leave in doubt.
    """

    missing: tuple[str, ...] = ()
    decimal: str | None = None
    date_format: str | None = None
    is_file: bool = False
    file_decimal: str | None = None
    declared: bool = False
    trained: dict[str, Reading] = field(default_factory=dict)
    _readings: dict[str, Reading] = field(default_factory=dict)
    _decimals: dict[str, str | None] = field(default_factory=dict)
    _noted: set[str] = field(default_factory=set)

    def reading(self, name: str) -> Reading:
        """How the column has been read."""
        decimal = self.decimal or ("," if self.file_decimal == "," else None)
        return self._readings.get(name) or Reading(decimal=decimal)

    @cached_property
    def spellings(self) -> set[str]:
        return {tidy(each).lower() for each in self.missing}

    @cached_property
    def sentinels(self) -> Array:
        """The numbers, such as -999, that mean missing."""
        numbers = [each.replace(self.file_decimal or ".", ".") for each in self.missing]
        return pd.to_numeric(np.array(numbers, dtype=object), errors="coerce")

    def to_keep(self, column: RawColumn) -> str:
        """How the user says that a column holds categories, spelled as they are."""
        return f"--nominal {column.option}" if self.is_file else "the category dtype"

    def blank(self, column: RawColumn, spellings: Collection[str] = NO_NUMBER) -> Bools:
        """Mark the values that mean missing, by the usual spellings and by the user's own."""
        return column.among({*spellings, *self.spellings} if self.missing else spellings)

    def try_numbers(self, column: RawColumn) -> Numbers:
        values = zip(column.distinct, column.texts, self.blank(column), strict=True)
        return parse_numbers(
            [np.nan if blank else text if type(v) is str else v for v, text, blank in values],
            self.decimal or self._likely_decimal(column),
            certain=self.decimal is not None,
        )

    def _likely_decimal(self, column: RawColumn) -> str | None:
        trained = self._trained(column).decimal
        if column.name in self._decimals:
            return self._decimals[column.name]
        if not self.is_file:
            return guess_decimal(column.texts, usual=trained)
        return None if (trained, self.file_decimal) == (",", ".") else self.file_decimal

    def accept_numbers(self, column: RawColumn, numbers: Numbers) -> Floats:
        if numbers.ambiguous.any():
            doubt = "could have a decimal mark or a thousands separator."
            raise self._ambiguity(column, numbers.ambiguous, doubt, _NAME_THE_MARK)
        self._decimals[column.name] = numbers.decimal
        trained, decimal = self._trained(column), self.reading(column.name).decimal
        if numbers.decimal == "," and "," not in (decimal, trained.decimal):
            self._note_once(f"Read column {column.name!r} with a decimal comma.")
        decimal = numbers.decimal if any("," in text for text in column.texts) else decimal
        self._readings[column.name] = Reading(numbers.unit, decimal)
        if numbers.unit and not trained.unit:
            scale = ", so that 50% is 0.5" if numbers.unit == "%" else ""
            self._note_once(f"Read column {column.name!r} as numbers in {numbers.unit!r}{scale}.")
        return self._finite(column, column.expand(numbers.values, np.nan))

    def numbers(self, column: RawColumn) -> Floats:
        if column.values.dtype.kind in "iuf":
            return self._finite(column, np.asarray(column.values, dtype=np.float64))
        numbers = self.try_numbers(column)
        if (words := np.isnan(numbers.values) & ~self.blank(column)).any():
            raise self.stray_word(column, words, "number")
        return self.accept_numbers(column, numbers)

    def try_dates(self, column: RawColumn) -> Dates:
        pairs = zip(column.texts, self.blank(column), strict=True)
        texts = ["" if blank else text for text, blank in pairs]
        trained, so_far = self._trained(column), self._readings.get(column.name)
        day_first = (so_far or trained).day_first
        date_format = self.date_format or trained.date_format
        dates = parse_dates(texts, date_format, day_first, certain=so_far is not None)
        if column.name in self.trained:  # It may have been a frame's column of periods.
            for at in np.flatnonzero(np.isnat(dates.values)):
                dates.values[at] = period_start(texts[at].lower())
        return dates

    def accept_dates(self, column: RawColumn, dates: Dates) -> Array:
        if dates.ambiguous.any():
            doubt = "could have the day or the month first."
            raise self._ambiguity(column, dates.ambiguous, doubt, _SAY_WHICH)
        self._readings[column.name] = Reading("", None, self.date_format, dates.day_first)
        known = self._trained(column).day_first
        if dates.day_first not in (None, known) and not self.date_format:
            first = "day" if dates.day_first else "month"
            self._note_once(f"Read column {column.name!r} as dates with the {first} first.")
        return column.expand(dates.values, "NaT")

    def dates(self, column: RawColumn) -> Array:
        if column.values.dtype.kind == "M":
            return np.asarray(column.values)
        dates = self.try_dates(column)
        if (words := np.isnat(dates.values) & ~self.blank(column)).any():
            raise self.stray_word(column, words, "date")
        return self.accept_dates(column, dates)

    def _trained(self, column: RawColumn) -> Reading:
        return self.trained.get(column.name, Reading())

    def _ambiguity(self, column: RawColumn, marked: Bools, doubt: str, remedy: str) -> InputError:
        remedy = remedy if self.is_file else "Convert the column first."
        return column.error(column.first(marked), f"{doubt} {remedy}")

    def _finite(self, column: RawColumn, numbers: Floats) -> Floats:
        """Blank the numbers, such as -999, that the user says mean missing, and refuse infinity."""
        if self.missing:
            numbers = np.where(np.isin(numbers, self.sentinels), np.nan, numbers)
        if (infinite := np.isinf(numbers)).any():
            raise column.error(int(infinite.argmax()), INFINITE)
        return numbers

    def _note_once(self, message: str) -> None:
        if message not in self._noted:
            self._noted.add(message)
            note(message)

    def stray_word(
        self, column: RawColumn, words: Bools, kind: str, remedy: str = ""
    ) -> InputError:
        """The error for the first of the `words` in a column of numbers or dates."""
        text = column.texts[words.argmax()][:60]
        ways = f"Correct it, or use `--missing {as_argument(text)}`{remedy}."
        if not self.is_file:
            ways = "Correct it, or make it None."
            ways += " For categories, use that dtype." if remedy else ""
        elif kind == "date" and text.isdecimal():
            ways = "If it is a spreadsheet's day number, format the column as dates and save again."
        elif kind == "date":
            ways += " --date-format names another way of writing dates."
        elif np.isfinite(parse_numbers([text], None, certain=False).values[0]):
            ways += " Its decimal mark or unit is not that of the other cells; see --decimal."
        return column.error(column.first(words), f"is not a {kind}. {ways}")
