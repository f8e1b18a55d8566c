"""Numbers as people write them: 1.234,5 and (12) and $3 and 40%."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Bools, Floats
from bagwise.table.spelling import plain

_LONGEST = 400
_MOST_SAMPLED = 10_000
_FEWEST_THOUSANDS = 5
_CURRENCY = "[$€£¥₹₩₽]"
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{_CURRENCY})? ?(?P<inner_sign>-)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,]|[ '][0-9])*+(?:[eE][-+]?[0-9]+)?)(?P<end_sign>-)?"
    rf"(?P<after> ?(?:%|{_CURRENCY}|°[CF]?)|(?<=[0-9]) [^\W\d_][^\s()]{{0,7}})?(?(open)\))"
)
_INFINITE = re.compile(r"[-+]?(inf|infinity|∞)", re.IGNORECASE)
_DIGITS = {
    # India groups by hundreds above the first thousand: 12,34,567.
    ".": re.compile(r"(\d*|[1-9]\d{0,2}((,\d\d)*,\d{3}|([, ']\d{3})+))(\.\d*)?([eE].*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([. ']\d{3})+)(,\d*)?([eE].*)?"),
}
_TO_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
_NOT_A_NUMBER = (np.nan, np.nan, "")


class Numbers(NamedTuple):
    """`values` is NaN where an item is no number, and `ambiguous` marks items such as 1.234 whose
    meaning nothing settles. `decimal` and `unit` are those that the values were read with.
    `amounts` also has the numbers whose own unit, in `units`, is not the column's."""

    values: Floats
    ambiguous: Bools
    decimal: str | None
    unit: str
    amounts: Floats
    units: Array


def parse_numbers(items: Sequence[object], decimal: str | None, *, certain: bool) -> Numbers:
    """Read a column's items. Unless `decimal` is certain, the items themselves can overrule it."""
    readings = [_readings(item) for item in items]
    with_point, with_comma = np.array([each[:2] for each in readings]).reshape(-1, 2).T
    lead = np.isnan(with_comma).sum() - np.isnan(with_point).sum()
    if lead and not certain:
        decimal = "." if lead > 0 else ","
    amounts = with_comma if decimal == "," else with_point
    ambiguous = ~np.isnan(amounts) & (with_point != with_comma) & (decimal is None)
    units = np.array([each[2] for each in readings], dtype=object)
    unit = _column_unit(units[~np.isnan(amounts)])
    if decimal is None and unit in ("$", "£") and (np.abs(with_point) >= 1000)[ambiguous].all():
        ambiguous[:] = False  # Nobody writes $1,200 for a dollar and twenty cents.
    fits = np.array([same_unit(each, unit) or not (each or unit == "%") for each in units], bool)
    return Numbers(np.where(fits, amounts, np.nan), ambiguous, decimal, unit, amounts, units)


def number_in(text: str, unit: str, decimal: str | None) -> float:
    """Fast path for one number that has the given unit, and no mark that is in doubt."""
    with_point, with_comma, own = _readings(text)
    value, other = (with_comma, with_point) if decimal == "," else (with_point, with_comma)
    if own != unit or value != value or not (other == value or other != other):
        raise ValueError(text)
    return value


@lru_cache(maxsize=256)
def same_unit(one: str, other: str) -> bool:
    """Letter case and a plural make no difference, but `ms` is not `m`."""
    return len({re.sub("(?<=..)s$", "", each.casefold()) for each in (one, other)}) == 1


def is_currency(unit: str) -> bool:
    return re.fullmatch(_CURRENCY, unit) is not None


def is_number(text: str) -> bool:
    if text.removeprefix("-").replace(".", "", 1).isdecimal():
        return True
    with_point, with_comma, unit = _readings(text)
    return not (np.isnan(with_point) and np.isnan(with_comma)) and not unit.isalpha()


def guess_decimal(
    texts: Iterable[str], separator: str | None = None, usual: str | None = None
) -> str | None:
    """The decimal mark of a file with these fields, or None if they leave it in doubt.

    `usual` is the mark to take if no field shows one.
    """
    points = commas = unsettled = thousands = 0
    doubtful = separator == ";"  # Semicolons are the custom where commas are decimal.
    for text in islice(texts, _MOST_SAMPLED):
        if "." in text or "," in text:
            with_point, with_comma, _ = _readings(text)
            fits_point, fits_comma = with_point == with_point, with_comma == with_comma
            points += fits_point and not fits_comma
            commas += fits_comma and not fits_point
            doubtful |= fits_point and fits_comma and "," in text
            if fits_point and fits_comma and "." in text:
                unsettled += 1
                thousands += text.endswith("00")
    if usual and not (points or commas):
        return usual
    if commas > points and (separator == ";" or not points):
        return ","
    if separator == ";" and thousands >= max(_FEWEST_THOUSANDS, unsettled / 5):
        return None  # 24.000 may be in thousands even beside 83.7, so each column must show which.
    return None if doubtful and not points else "."


def _readings(item: object) -> tuple[float, float, str]:
    """The item's value if the decimal mark is a point, its value if a comma, and its unit."""
    if isinstance(item, int | float):
        return float(item), float(item), ""
    text = plain(str(item))
    parts = _NUMBER.fullmatch(text) if len(text) <= _LONGEST else None
    if parts is None:
        return (np.inf, np.inf, "") if _INFINITE.fullmatch(text) else _NOT_A_NUMBER
    signs = [sign for sign in parts.group("open", "sign", "inner_sign", "end_sign") if sign]
    if len(signs) > 1:
        return _NOT_A_NUMBER
    unit = (parts["before"] or "") + (parts["after"] or "").strip()
    sign = -1 if signs and signs != ["+"] else 1
    digits = parts["digits"]
    point, comma = (sign * _value(digits, mark, unit == "%") for mark in ".,")
    return point, comma, unit


def _value(digits: str, decimal: str, percent: bool) -> float:
    if not _DIGITS[decimal].fullmatch(digits):
        return np.nan
    mantissa, _, exponent = digits.translate(_TO_PYTHON[decimal]).lower().partition("e")
    # Moving the exponent keeps 7.1% the very same float as 0.071.
    return float(f"{mantissa}e{int(exponent or 0) - 2 * percent}")


def _column_unit(units: Iterable[str]) -> str:
    """The unit of most values. A sign of currency counts even if only some have it."""
    counts = Counter(units)
    bare = counts.pop("", 0)
    unit, count = counts.most_common(1)[0] if counts else ("", 0)
    return unit if is_currency(unit) or count > bare else ""
