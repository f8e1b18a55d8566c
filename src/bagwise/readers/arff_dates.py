"""ARFF's date patterns, which are those of Java's SimpleDateFormat.

They cannot be translated for strptime, which differs on fractions of a second, on years of two
digits, on hours from 1 to 24 and on the parts that a pattern leaves out.
"""

import re
from datetime import datetime, timedelta

from bagwise.table.dates import MONTH_NUMBERS

_TOKEN = re.compile(r"([A-Za-z])\1*|''|'(?:[^']|'')*+'|.", re.DOTALL)
_NUMBERS = "yMdDHkKhmsS"
_ZONE = r"[a-z]{1,4}+(?![-+][0-9])|(?:gmt|utc)?[-+][0-9]{1,2}(?::?[0-9]{2})?"
_WORDS = {"b": "[a-z]{3,9}+", "E": "[a-z]{3,9}+", "a": "[ap]m", "z": _ZONE}
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "est": -5, "edt": -4}
_ZONE_HOURS |= {"mst": -7, "mdt": -6, "pst": -8, "pdt": -7}  # CST, IST and BST are ambiguous.
_HOURS = {"H": range(24), "k": range(1, 25), "K": range(12), "h": range(1, 13)}
# Java's century ends twenty years from today. Ours is fixed, so that a file always reads the same.
_LAST_YEAR_OF_THIS_CENTURY = 46


class DatePattern:
    """Raises ValueError, with the letters, for a pattern that it cannot read."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        tokens = [found[0] for found in _TOKEN.finditer(pattern)]
        letters = list(map(_letter, tokens))
        parts = []
        for at, (token, letter) in enumerate(zip(tokens, letters, strict=True)):
            if letter is None:
                parts.append(re.escape(token[1:-1].replace("''", "'") or token[0]))
            elif letter not in (*_NUMBERS, *_WORDS) or letter in letters[:at]:
                raise ValueError(token)
            else:  # A number has a fixed width only if another follows it at once.
                is_fixed = any(each in tuple(_NUMBERS) for each in letters[at + 1 : at + 2])
                digits = f"[0-9]{{{len(token) if is_fixed else '1,9'}}}+"
                parts.append(f" *+(?P<{letter}>{_WORDS.get(letter, digits)})")
        self._regex = re.compile("".join(parts), re.IGNORECASE | re.ASCII)
        self._has_short_year = "y" in tokens or "yy" in tokens

    def parse(self, text: str) -> datetime | None:
        """The time in UTC, or None if the text does not fit. As in Java, any rest is ignored."""
        found = self._regex.match(text.lower())
        try:
            return found and self._time(found.groupdict())
        except (ValueError, KeyError, OverflowError):
            return None

    def _time(self, parts: dict[str, str]) -> datetime | None:
        if "b" in parts:
            parts["M"] = MONTH_NUMBERS[parts["b"]]
        number = {letter: int(text) for letter, text in parts.items() if letter in _NUMBERS}
        year, hour = number.get("y", 1970), 12 * (parts.get("a") == "pm")
        if self._has_short_year and len(parts["y"]) == 2:
            year += 2000 if year <= _LAST_YEAR_OF_THIS_CENTURY else 1900
        for letter in filter(number.__contains__, _HOURS):
            hour = number[letter] % 24 if letter in "Hk" else number[letter] % 12 + hour
            if number[letter] not in _HOURS[letter]:
                return None
        clock = hour, number.get("m", 0), number.get("s", 0), 1000 * number.get("S", 0)
        time = datetime(year, number.get("M", 1), number.get("d", 1), *clock)
        if "D" in number:
            time = time.replace(month=1, day=1) + timedelta(number["D"] - 1)
        month_and_day = number.get("M", time.month), number.get("d", time.day)
        if (year, *month_and_day) != time.timetuple()[:3] or (parts.get("a") == "pm" and hour < 12):
            return None  # The parts contradict each other.
        return time - _offset(parts.get("z", "z"))


def _letter(token: str) -> str | None:
    """The token's field, with b for a month's name and z for any zone, or None for plain text."""
    if not (token[0].isascii() and token[0].isalpha()):
        return None
    return (
        "b" if token.startswith("MMM") else {"Z": "z", "X": "z", "b": "?"}.get(token[0], token[0])
    )


def _offset(zone: str) -> timedelta:
    found = re.search(r"([-+])([0-9]{1,2}?):?([0-9]{2})?$", zone)
    if found is None:
        return timedelta(hours=_ZONE_HOURS[zone])
    return int(f"{found[1]}1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
