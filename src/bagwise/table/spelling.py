"""Normalising text, and the spellings of a missing value."""

import unicodedata

NEVER_A_VALUE = frozenset(
    ["", "?", "#n/a", "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "\\n"]
)
HARDLY_A_CATEGORY = frozenset(["na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "<null>"])
NO_NUMBER = (
    NEVER_A_VALUE
    | HARDLY_A_CATEGORY
    | {"none", "nil", "missing", "-", "--", "–", "—", ".", "~", "-nan"}
)
"""The three sets are in lower case. Among numbers or dates, all of them mean missing."""

_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—−", "''\"\"---", "\u200b\ufeff")


def tidy(text: str) -> str:
    """Normalise white space, zero-width characters and composed accents."""
    text = " ".join(text.split())
    return text if text.isascii() else unicodedata.normalize("NFC", text.strip("\u200b\ufeff"))


def plain(text: str) -> str:
    """Replace curly quotes, dashes and full-width characters with ASCII."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text).translate(_PLAIN_PUNCTUATION)


def loosely(text: str) -> str:
    """A key that is the same for texts that very probably mean the same."""
    return plain(tidy(text)).casefold().removesuffix(".")


def as_text(value: object) -> str:
    """Write a value as it would be typed."""
    if isinstance(value, float):
        return "" if value != value else repr(float(value)).removesuffix(".0")
    return "" if value is None else str(value)
