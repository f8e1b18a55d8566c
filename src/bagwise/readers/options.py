"""The user's options for reading a file."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Self

from bagwise import defaults
from bagwise.errors import InputError, check_choice, escape_controls, suggestion
from bagwise.table.target import TASKS

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True)
class FileOptions:
    """The arguments of `read_data`, which documents them. What is None is guessed."""

    target: str | None = None
    task: str = defaults.TASK
    group: str | None = None
    time: str | None = None
    ignore: tuple[str, ...] = ()
    use: tuple[str, ...] = ()
    nominal: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    sheet: str | int | None = None
    header: int | None = None
    separator: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    encoding: str | None = None
    usual_decimal: str | None = None  # A model's, for a file that shows none.

    @classmethod
    def of(cls, **given: Any) -> Self:
        """Check the options, and accept one name where a list is expected."""
        for field in fields(cls):
            if field.default == ():
                given[field.name] = _as_tuple(given.get(field.name))
        if given.get("separator") in _SEPARATOR_NAMES:
            given["separator"] = _SEPARATOR_NAMES[given["separator"]]
        options = cls(**given)
        options._check()
        return options

    def _check(self) -> None:
        check_choice("task", self.task, TASKS)
        separator = self.separator
        if separator is not None and not re.fullmatch(r'(?!["\r\n])[\0-\x7f]', separator):
            raise InputError(f"--separator must be one character, or 'tab', not {separator!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be '.' or ',', not {self.decimal!r}.")
        if self.header is not None and (not isinstance(self.header, int) or self.header < 0):
            raise InputError(f"--header must be a line number, or 0 for none, not {self.header!r}.")
        if self.encoding is not None:
            try:
                codecs.encode("", self.encoding)
            except (LookupError, TypeError):
                raise InputError(
                    f"There is no encoding {self.encoding!r}. Try utf-8, utf-16 or cp1252."
                ) from None


def find_column(name: object, names: list[str]) -> str:
    """The column that the user means: letter case and padding are ignored if only one fits."""
    if str(name) in names:
        return str(name)
    alike = [each for each in names if _key(each) == _key(name)]
    if len(alike) != 1:
        raise InputError(f"There is no column {name!r}. {suggestion(name, names)}")
    return alike[0]


def find_all(wanted: Iterable[object], names: list[str]) -> list[str]:
    """Find several columns. "a,b" names two, unless a column is called just that."""
    parts = (
        part for name in map(str, wanted) for part in ([name] if name in names else name.split(","))
    )
    return list(dict.fromkeys(find_column(part, names) for part in parts))


def _key(name: object) -> str:
    return escape_controls(name).strip().casefold()  # A name can be typed as a message shows it.


def _as_tuple(names: Any) -> tuple[str, ...]:
    if names is None:
        return ()
    return tuple(map(str, [names] if isinstance(names, str | int) else names))
