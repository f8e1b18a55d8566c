"""The order of the rows in time."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Array, Bools, Floats
from bagwise.errors import InputError
from bagwise.table.convert import Values, array_of
from bagwise.table.dates import MONTH_NUMBERS, parse_dates
from bagwise.table.labels import factorize
from bagwise.table.spelling import NO_NUMBER, as_text, tidy

_REMEDY = "name the format, as in `--date-format %d/%m/%Y`, or convert it with pd.to_datetime."
_PERIOD = r"(?P<kind>[hqmw]?)(?P<number>[0-9]{1,2})"
_PERIODS = [
    re.compile(rf"(?P<year>[0-9]{{4}})(?:[-/ ]|(?=[a-z])){_PERIOD}"),
    re.compile(rf"{_PERIOD}[-/ ](?P<year>[0-9]{{4}})"),
]
_MONTHS_IN = {"h": 6, "q": 3, "m": 1, "": 1}
_YEARS = (1900, 2100)


def time_ranks(
    values: Values, name: str, index: pd.Index, date_format: str | None = None
) -> Floats:
    """Rank numbers, dates, periods or their text from 0. `index` numbers the rows for messages."""

    def refuse(rows: Bools, complaint: str) -> None:
        if rows.any():
            row = int(rows.argmax())
            complaint = complaint.format(repr(as_text(values[row])[:60]))
            raise InputError(f"The time column {name!r}, {index.name} {index[row]}: {complaint}")

    blank = "the time is blank. Give every row a time, or remove the rows that have none."
    refuse(np.asarray(pd.isna(values)), blank)
    times: Any = array_of(pd.Series(values).infer_objects())
    is_number = times.dtype.kind in "iuf"
    is_time = times.dtype.kind in "mM" or isinstance(times.dtype, pd.PeriodDtype)
    if not is_time and (date_format or not is_number):
        codes, distinct = factorize(times.astype(object), name)
        texts = [tidy(as_text(each)) for each in distinct]
        refuse(np.array([text.lower() in NO_NUMBER for text in texts])[codes], blank)
        parsed, ambiguous = _parse(texts, date_format)
        refuse(pd.isna(parsed)[codes], f"{{}} is not a date or a number. If it is one, {_REMEDY}")
        refuse(ambiguous[codes], f"{{}} could have the day or the month first, so {_REMEDY}")
        times = parsed[codes]
    if times.dtype.kind in "iuf":
        refuse(
            _misordered(np.asarray(times, dtype=np.float64)),
            f"{{}} looks like a date that sorts wrongly, so {_REMEDY} "
            "If these are plain numbers, use their ranks.",
        )
    ranks, instants = pd.factorize(times, sort=True)
    if len(instants) == 1:
        raise InputError(
            f"The time column {name!r} is {as_text(values[0])!r} in every row, from {index.name} "
            f"{index[0]} on, so it cannot order them. Name another column."
        )
    return ranks.astype(np.float64)


def _parse(texts: list[str], date_format: str | None) -> tuple[Array, Bools]:
    """As dates or as numbers, and which of the dates are ambiguous."""
    numbers = pd.to_numeric(np.array(texts, dtype=object), errors="coerce")
    if date_format:  # Put back the leading zero that a number has lost.
        width = len(datetime(2000, 1, 1).strftime(date_format))
        texts = [
            each.zfill(width) if len(each) == width - 1 and each.isdecimal() else each
            for each in texts
        ]
    found = parse_dates(texts, date_format, None)
    for at in np.flatnonzero(np.isnat(found.values)):
        found.values[at] = period_start(texts[at].lower())
    # A format that fits few of the numbers was given for another column.
    if np.isnat(found.values).sum() <= max(pd.isna(numbers).sum(), len(texts) / 2):
        return found.values, found.ambiguous
    return numbers, np.zeros(len(texts), dtype=bool)


def period_start(text: str) -> date | None:
    """The first day of a half year, quarter, month or ISO week: 2019Q1, 2019-W05, Jan 2019."""
    text = re.sub("[a-z]{3,}", lambda word: MONTH_NUMBERS.get(word[0], "?"), text)
    for found in filter(None, (each.fullmatch(text) for each in _PERIODS)):
        year, kind, number = int(found["year"]), found["kind"], int(found["number"])
        with suppress(ValueError):
            if kind == "w":
                return date.fromisocalendar(year, number, 1)
            return date(year, (number - 1) * _MONTHS_IN[kind] + 1, 1)
    return None


def _misordered(numbers: Floats) -> Bools:
    """Mark a number that is out of order if all of them are read as dates, such as 311223."""
    distinct = np.unique(numbers)
    if np.isfinite(distinct).all() and distinct[0] > 0 and distinct[-1] < 2**53:
        for keys in _readings_as_dates(distinct):
            if (falls := np.diff(keys) < 0).any():
                return numbers == distinct[falls.argmax()]
    return np.zeros(len(numbers), dtype=bool)


def _readings_as_dates(numbers: Floats) -> Iterator[Floats]:
    """For each spelling of a date that fits all the sorted numbers, keys that sort by that date."""
    if (numbers % 1).any():
        yield from _readings_with_a_point(numbers)
        return
    lengths = np.floor(np.log10(numbers))
    years, rest = np.divmod(numbers, 10 ** (lengths - 3))
    if _within(years, *_YEARS) and _within(lengths, 4, 7):
        if np.ptp(lengths):
            yield years * 1e4 + rest  # 20239, 202310, 20241
        if _within(rest, 1, 12):
            return  # 201203 is a month, and not 20 December 2003.
    for clock in (1, 10**4, 10**6):  # A time of day may follow the date.
        for century in (10**4, 10**2):
            rest, years = np.divmod(numbers // clock, century)
            first, second = np.divmod(rest, 100)
            if century == 100:
                years = np.where(years <= 68, 2000, 1900) + years
            # A counter's last two digits take every value, and years do not.
            if not _within(years, *_YEARS) or (
                century == 100 and np.ptp(years) > 30 + 50 * first.any()
            ):
                continue
            if _within(rest, 1, 12 if century == 100 else 53):
                yield years * 1e4 + rest  # 052023
            for day, month in ((first, second), (second, first)):
                if _within(day, 1, 31) and _within(month, 1, 12):
                    yield years * 1e4 + month * 100 + day


def _readings_with_a_point(numbers: Floats) -> Iterator[Floats]:
    whole, fraction = np.divmod(np.round(numbers * 1e4, 4), 1e4)
    hundredths = fraction / 100
    if _within(whole, 1, 53) and _within(fraction, *_YEARS):
        yield fraction * 100 + whole  # 05.2023
    if (hundredths % 1).any():
        return
    if _within(whole, 1, 12) and np.ptp(hundredths) <= 30:
        yield hundredths * 100 + whole  # 05.23
    months = np.where(hundredths % 10, hundredths, hundredths / 10)
    if _within(whole, *_YEARS) and _within(months, 1, 12) and not _within(hundredths, 1, 12):
        yield whole * 100 + months  # 2023.9, 2023.11


def _within(numbers: Floats, low: int, high: int) -> bool:
    return bool(low <= numbers.min() and numbers.max() <= high)
