"""Dates as people write them, with or without a time of day.

pandas' own guess swaps day and month from row to row, takes "1.2.10" for a date, and reads a year
of two digits by today's date. So a pattern finds the parts, which are then read as ISO 8601.
"""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd

from bagwise.arrays import Array, Bools
from bagwise.errors import InputError

_MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {
    name[:letters]: str(number)
    for number, name in enumerate(_MONTHS.split(), 1)
    for letters in (3, 4, 9)
}
_PART = r"([0-9]{1,4}|[a-z]{3,9})"
_DATE = re.compile(
    rf"{_PART}([-/. ]) ?{_PART}(?:\2|,) ?([0-9]{{1,4}})"
    r"(?:(?:t|,? )([0-9]{1,2})(:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,6})?)?)[0-9]* ?([ap]m)?"
    r" ?(?:z|utc|([-+][0-9]{2}(?::?[0-9]{2})?))?)?"
)
_LAST_YEAR_OF_THIS_CENTURY = 68  # As in POSIX.
_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


class Dates(NamedTuple):
    """`values` is NaT where a text is no date, and `ambiguous` marks texts such as 01/02/2024 whose
    order nothing settles. `day_first` is None unless the order was known or had to be found."""

    values: Array
    ambiguous: Bools
    day_first: bool | None


def parse_dates(
    texts: Sequence[str], date_format: str | None, day_first: bool | None, *, certain: bool = True
) -> Dates:
    """Read one column in UTC: by `date_format` where it fits, and else by their shape.

    Unless `day_first` is certain, the texts themselves can overrule it.
    """
    if date_format and "%d" in date_format and "%m" in date_format:
        day_first, certain = date_format.index("%d") < date_format.index("%m"), True
    european, american = np.array(list(map(_readings, texts)), "M8[us]").reshape(-1, 2).T
    lead = np.isnat(american).sum() - np.isnat(european).sum()
    if lead and (day_first is None or not certain):
        day_first = bool(lead > 0)
    values = american if day_first is False else european
    ambiguous = ~np.isnat(values) & (european != american) & (day_first is None)
    if date_format:
        formatted = convert_dates(texts, date_format)
        values = np.where(np.isnat(formatted), values, formatted)
        ambiguous &= np.isnat(formatted)
    return Dates(values, ambiguous, day_first)


def is_date(text: str) -> bool:
    shape = _DATE.fullmatch(text.lower())
    return shape is not None and _in_iso(shape, True) is not None


def microseconds(iso_text: str | None) -> int | None:
    """Since 1970. pandas 2 would lose far years, and carry a time zone over to the next row."""
    try:
        time = datetime.fromisoformat(iso_text or "")
    except ValueError:
        return None
    return ((time if time.tzinfo else time.replace(tzinfo=UTC)) - _EPOCH) // _MICROSECOND


def convert_dates(texts: Sequence[str | None], date_format: str) -> Array:
    try:
        dates = pd.to_datetime(
            np.array(texts, object), format=date_format, errors="coerce", utc=True
        )
    except (ValueError, re.error) as error:
        raise InputError(f"Cannot use the date format {date_format!r}: {error}") from None
    return dates.tz_localize(None).to_numpy("datetime64[us]")


def _readings(text: str) -> tuple[int | None, int | None]:
    """The time if the day comes first, and if the month does."""
    if text[4:8:3] == "--" and (time := microseconds(text)) is not None:
        return time, time
    if shape := _DATE.fullmatch(text.lower()):
        return microseconds(_in_iso(shape, True)), microseconds(_in_iso(shape, False))
    return None, None


def _in_iso(shape: re.Match[str], day_first: bool) -> str | None:
    first, mark, second, third, hour, minutes, half, zone = shape.groups()
    if first.isdigit() and len(first) == 4:
        year, month, day = first, second, third
    elif len(third) not in (2, 4) or (mark == "." and len(first + second + third) < 6):
        return None  # A version, such as 1.2.10.
    elif second.isalpha() or (first.isdigit() and (day_first or mark == ".")):
        year, month, day = third, second, first
    else:
        year, month, day = third, first, second
    month = MONTH_NUMBERS.get(month, month)
    if not (month + day).isdigit() or max(len(month), len(day)) > 2:
        return None
    if len(year) == 2:
        year = ("20" if int(year) <= _LAST_YEAR_OF_THIS_CENTURY else "19") + year
    hours = int(hour or 0) if half is None else int(hour) % 12 + 12 * (half == "pm")
    return f"{year}-{month:0>2}-{day:0>2}T{hours:02}{minutes or ':00'}{zone or ''}"
