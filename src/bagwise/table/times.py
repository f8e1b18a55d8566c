"""The order of the rows in time."""

from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Array, Bools, Floats
from bagwise.errors import InputError
from bagwise.table.convert import Values, array_of
from bagwise.table.dates import convert_dates, parse_dates
from bagwise.table.labels import factorize
from bagwise.table.spelling import NO_NUMBER, as_text, tidy

_REMEDY = "name the format, as in `--date-format %d/%m/%Y`, or convert it with pd.to_datetime."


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
    if times.dtype.kind not in "iufmM" and not isinstance(times.dtype, pd.PeriodDtype):
        codes, distinct = factorize(times.astype(object), name)
        texts = [tidy(as_text(each)) for each in distinct]
        refuse(np.array([text.lower() in NO_NUMBER for text in texts])[codes], blank)
        parsed, ambiguous = _parse(texts, date_format)
        refuse(pd.isna(parsed)[codes], f"{{}} is not a date or a number. If it is one, {_REMEDY}")
        refuse(ambiguous[codes], f"{{}} could have the day or the month first, so {_REMEDY}")
        times = parsed[codes]
    if times.dtype.kind in "iuf":
        numbers = np.asarray(times, dtype=np.float64)
        if date_format and (dates := _formatted(numbers, date_format)) is not None:
            times = dates
        else:
            refuse(_misordered(numbers), f"{{}} looks like a date that sorts wrongly, so {_REMEDY}")
    ranks, instants = pd.factorize(times, sort=True)
    if len(instants) == 1:
        raise InputError(
            f"The time column {name!r} is {as_text(values[0])!r} in every row, from {index.name} "
            f"{index[0]} on, so it cannot order them. Name another column."
        )
    return ranks.astype(np.float64)


def _parse(texts: list[str], date_format: str | None) -> tuple[Array, Bools]:
    """As dates or as numbers, whichever fits more of them, and which of the dates are ambiguous."""
    dates = parse_dates(texts, date_format or "%Y-%m", None)
    numbers = pd.to_numeric(np.array(texts, dtype=object), errors="coerce")
    if np.isnat(dates.values).sum() <= pd.isna(numbers).sum():
        return dates.values, dates.ambiguous
    return numbers, np.zeros(len(texts), dtype=bool)


def _formatted(numbers: Floats, date_format: str) -> Array | None:
    """Whole numbers as dates, if all fit the format once a lost leading zero is put back."""
    if (numbers % 1).any():
        return None
    width = len(datetime(2000, 1, 1).strftime(date_format))
    distinct, codes = np.unique(numbers, return_inverse=True)
    dates = convert_dates([f"{each:0{width}.0f}" for each in distinct], date_format)
    return None if np.isnat(dates).any() else dates[codes]


def _misordered(numbers: Floats) -> Bools:
    """All true for dates such as 31012023, or for months such as 2023.9 and 2023.11."""
    whole, hundredths = np.divmod(np.round(100 * numbers, 6), 100)
    if hundredths.any():
        years, months = whole, set(np.unique(hundredths))
        fits = bool(months & {11, 12}) and months <= {11, 12, *range(10, 100, 10)}
    else:
        first, rest = np.divmod(whole, 1_000_000)
        second, years = np.divmod(rest, 10_000)
        low, high = np.minimum(first, second), np.maximum(first, second)
        fits = bool(((low >= 1) & (low <= 12) & (high <= 31)).all())
        fits = fits and _formatted(numbers, "%Y%m%d") is None
    return np.full(len(numbers), fits and bool(((years >= 1900) & (years <= 2100)).all()))
