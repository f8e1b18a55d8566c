"""How bagwise tells users about their input: what was found, where, and what to try."""

import difflib
import math
import shlex
import subprocess
import sys
import unicodedata
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NoReturn

from bagwise.option_names import on_command_line, worded

_NAMES_LISTED = 14
# Controls, invisible formatting such as right-to-left overrides, surrogates and line separators.
_UNPRINTABLE = {"Cc", "Cf", "Cs", "Zl", "Zp"}
_JOINERS = "\u200c\u200d"  # Persian and emoji are spelt with these.
_NOT_IN_XML = "\ufffe\uffff"
_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


class InputError(ValueError):
    """A mistake in the user's data or options. The command line prints it and exits with 2."""

    def __init__(self, message: object = "") -> None:
        super().__init__(worded(str(message)))

    def __str__(self) -> str:
        return "\n".join(map(escape_controls, super().__str__().split("\n")))


class UnfitModelError(InputError):
    """No model was fit to save. The command line prints the `result` too, and exits with 1."""

    result: Any = None


def refuse_to_save(reason: str, path: object, result: object) -> NoReturn:
    error = UnfitModelError(f"{reason}, so nothing was written to '{path}'.")
    error.result = result
    raise error


class BagwiseWarning(UserWarning):
    """Something that bagwise doubts, for the user to decide. The command prints it and goes on."""


class BagwiseNote(BagwiseWarning):
    """Something that bagwise merely read or guessed, which needs no decision if it is right."""


class Note(str):
    """The text of a BagwiseNote, among the warnings that a result keeps."""


def note(message: str) -> None:
    warn(message, BagwiseNote)


def warn(message: str, kind: type[BagwiseWarning] = BagwiseWarning) -> None:
    """Issue a BagwiseWarning that points at the caller's line, outside this package."""
    package = str(Path(__file__).parent)
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    message = escape_controls(worded(message))
    if (collected := _collected.get()) is not None:
        collected.append(Note(message) if kind is BagwiseNote else message)
    warnings.warn(message, kind, stacklevel=level)


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """Keep a copy of this thread's warnings. `catch_warnings` would affect every other thread."""
    collected: list[str] = []
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)


def warned(messages: Iterable[str]) -> tuple[str, ...]:
    """Issue the warnings, and return them for a result to keep."""
    kept = tuple(map(worded, messages))
    for message in kept:
        warn(message)
    return kept


def escape_controls(text: object) -> str:
    """One line, in which every character that could steer a terminal is spelt out."""
    line = str(text)
    return line if line.isprintable() else "".join(map(_escaped, line))


def _escaped(character: str) -> str:
    if character in "\t\n":
        return " "
    hidden = unicodedata.category(character) in _UNPRINTABLE or character in _NOT_IN_XML
    return ascii(character)[1:-1] if hidden and character not in _JOINERS else character


def quoted(names: Iterable[object]) -> str:
    """List names for a message, cutting a long list short."""
    texts = [repr(str(name)) for name in names]
    rest = len(texts) - _NAMES_LISTED
    return ", ".join(texts[:_NAMES_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def as_argument(text: str) -> str:
    """Quote text for Python or the user's shell. That of Windows knows only double quotes."""
    if not on_command_line():
        return repr(text)
    if sys.platform != "win32":
        return shlex.quote(text)
    written = subprocess.list2cmdline([text])
    is_safe = written.startswith('"') or not set(text) & set("&|<>^(),;'")
    return written if is_safe else f'"{written}"'


def counted(number: int, noun: str) -> str:
    """Write "1 row" or "1,200 rows"."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def suggestion(name: object, known: Iterable[object]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    by_folded = {str(each).casefold(): str(each) for each in known}
    nearest = difflib.get_close_matches(str(name).casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    return f"Choose from {quoted(by_folded.values())}."


def check_choice(what: str, value: object, known: Collection[str]) -> None:
    if not isinstance(value, str) or value not in known:
        raise InputError(f"There is no {what} {value!r}. {suggestion(value, known)}")


def check_whole(name: str, value: Any, minimum: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")


def check_positive(name: str, value: Any) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} must be a number above 0, not {value!r}.")


def check_fraction(name: str, value: Any, example: str = "0.01 for one percentage point") -> None:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must lie between 0 and 1, such as {example}, not {value!r}.")
