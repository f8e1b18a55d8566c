"""Converting a column to a type that is already chosen. Each distinct cell is read once."""

import shlex
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bagwise.arrays import Array, Bools
from bagwise.errors import InputError, warn
from bagwise.readers.dates import Dates, parse_dates
from bagwise.readers.numbers import Numbers, parse_numbers
from bagwise.readers.options import Options
from bagwise.readers.source import Cells, Source, bad_cell
from bagwise.readers.spelling import NO_NUMBER, as_text, loosely, tidy
from bagwise.table.schema import Label


class Distinct:
    """The different cells of a column: tidied `values`, the same as `texts`, and their `counts`."""

    def __init__(self, cells: Cells, *, verbatim: bool = False) -> None:
        self.cells = cells
        self.codes, found = pd.factorize(cells.astype(object).to_numpy())
        self.values = [
            tidy(each) if isinstance(each, str) and not verbatim else each for each in found
        ]
        self.texts = list(map(as_text, self.values))
        self.counts = np.bincount(self.codes + 1, minlength=len(found) + 1)[1:]

    @property
    def option(self) -> str:
        """The column's name as it would be typed after an option."""
        return shlex.quote(str(self.cells.name))

    def among(self, spellings: Collection[str]) -> Bools:
        return np.array([text.lower() in spellings for text in self.texts], dtype=bool)

    def spread(self, values: Array, blank: object) -> Cells:
        """The column in which each distinct cell is replaced by its entry in `values`."""
        extended = np.append(values, np.array([blank], dtype=values.dtype))
        cells = self.cells
        return pd.Series(extended[self.codes], cells.index, values.dtype, cells.name)

    def first(self, marked: Bools) -> int:
        """The first row that holds one of the marked cells."""
        return int(np.append(marked, False)[self.codes].argmax())

    def error(self, marked: Bools, complaint: str) -> InputError:
        return bad_cell(self.cells, self.first(marked), complaint)


@dataclass
class Converter:
    """Converts the columns of one source, and remembers its guesses from block to block."""

    source: Source
    options: Options
    _decimals: dict[object, str | None] = field(default_factory=dict)
    _day_first: dict[object, bool | None] = field(default_factory=dict)
    _noted: set[str] = field(default_factory=set)

    def note(self, message: str) -> None:
        if message not in self._noted:
            self._noted.add(message)
            warn(message)

    def blank(self, distinct: Distinct, spellings: Collection[str] = NO_NUMBER) -> Bools:
        """Mark the cells that mean missing, by the usual spellings and by the user's own."""
        return distinct.among({*spellings, *(tidy(each).lower() for each in self.options.missing)})

    def try_numbers(self, distinct: Distinct) -> Numbers:
        pairs = zip(distinct.values, self.blank(distinct), strict=True)
        return parse_numbers(
            [np.nan if blank else value for value, blank in pairs],
            self.options.decimal or self._decimals.get(distinct.cells.name, self.source.decimal),
            certain=self.options.decimal is not None,
        )

    def accept_numbers(self, distinct: Distinct, numbers: Numbers) -> Cells:
        name = distinct.cells.name
        if numbers.unclear.any():
            raise distinct.error(
                numbers.unclear,
                "could have a decimal mark or a thousands separator. "
                "Name the decimal mark with `--decimal .` or `--decimal ,`.",
            )
        self._decimals[name] = numbers.decimal
        if numbers.decimal == "," and "," not in (self.source.decimal, self.options.decimal):
            self.note(f"Read column {name!r} with a decimal comma.")
        if numbers.unit:
            scale = ", so that 50% is 0.5" if numbers.unit == "%" else ""
            self.note(f"Read column {name!r} as numbers in {numbers.unit!r}{scale}.")
        infinite = np.isinf(numbers.values)
        if infinite.any():
            raise distinct.error(infinite, _INFINITE)
        return self._without_sentinels(distinct.spread(numbers.values, np.nan))

    def numbers(self, cells: Cells, remedy: str = "") -> Cells:
        if cells.dtype.kind in "iuf":
            infinite = np.isinf(cells.to_numpy()) if cells.dtype.kind == "f" else np.False_
            if infinite.any() and not np.isinf(self._sentinels()).any():
                raise bad_cell(cells, int(infinite.argmax()), _INFINITE)
            return self._without_sentinels(cells if cells.dtype == float else cells.astype(float))
        distinct = Distinct(cells)
        numbers = self.try_numbers(distinct)
        words = np.isnan(numbers.values) & ~self.blank(distinct)
        if words.any():
            raise self.stray_word(distinct, words, "number", remedy)
        return self.accept_numbers(distinct, numbers)

    def try_dates(self, distinct: Distinct) -> Dates:
        known = self._day_first.get(distinct.cells.name)
        texts = np.where(self.blank(distinct), "", np.array(distinct.texts, dtype=object))
        return parse_dates(texts.tolist(), self.options.date_format, known)

    def accept_dates(self, distinct: Distinct, dates: Dates) -> Cells:
        if dates.unclear.any():
            raise distinct.error(
                dates.unclear,
                "could have the day or the month first. "
                "Say which with `--date-format %d/%m/%Y` or `--date-format %m/%d/%Y`.",
            )
        self._day_first[distinct.cells.name] = dates.day_first
        if dates.day_first is not None and not self.options.date_format:
            first = "day" if dates.day_first else "month"
            self.note(f"Read column {distinct.cells.name!r} as dates with the {first} first.")
        return distinct.spread(dates.values, "NaT")

    def dates(self, cells: Cells, remedy: str = "") -> Cells:
        if cells.dtype.kind == "M":
            return cells
        distinct = Distinct(cells)
        dates = self.try_dates(distinct)
        words = np.isnat(dates.values) & ~self.blank(distinct)
        if words.any():
            raise self.stray_word(distinct, words, "date", remedy)
        return self.accept_dates(distinct, dates)

    def known_categories(self, cells: Cells, categories: Sequence[Label]) -> Cells:
        """Respell the cells that plainly mean a category. Unseen ones stay, to be reported."""
        distinct = Distinct(cells, verbatim=True)
        exact, alike = set(categories), defaultdict(list)
        for category in categories:
            for key in {tidy(str(category)), loosely(str(category))}:
                alike[key].append(category)
        missing = NO_NUMBER | {tidy(each).lower() for each in self.options.missing}

        def respell(value: object, text: str) -> object:
            if value in exact:
                return value
            for key in (tidy(text), loosely(text)):
                if len(alike[key]) == 1:
                    return alike[key][0]
            return None if tidy(text).lower() in missing else value

        respelled = list(map(respell, distinct.values, distinct.texts))
        return distinct.spread(np.array(respelled, dtype=object), None)

    def stray_word(self, distinct: Distinct, words: Bools, kind: str, remedy: str) -> InputError:
        text = distinct.texts[distinct.codes[distinct.first(words)]][:60]
        ways = f"Correct it, or use `--missing {shlex.quote(text)}`{remedy}."
        if kind == "date" and text.isdecimal():
            ways = "If it is a spreadsheet's day number, format the column as dates and save again."
        elif kind == "date":
            ways += " --date-format names another way of writing dates."
        elif np.isfinite(parse_numbers([text], None, certain=False).values[0]):
            ways += " Its decimal mark or unit is not that of the other cells; see --decimal."
        return distinct.error(words, f"is not a {kind}. {ways}")

    def _sentinels(self) -> Array:
        """The numbers, such as -999, that the user says mean missing."""
        spellings = [each.replace(self.source.decimal or ".", ".") for each in self.options.missing]
        return pd.to_numeric(np.array(spellings, dtype=object), errors="coerce")

    def _without_sentinels(self, cells: Cells) -> Cells:
        return cells.mask(cells.isin(self._sentinels())) if self.options.missing else cells


_INFINITE = "is infinite. Replace it with a number, or leave it blank."
