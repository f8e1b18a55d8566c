"""The ways in which people write the same text, or no value at all."""

import unicodedata

NEVER_A_VALUE = frozenset(
    ["", "?", "#n/a", "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "\\n"]
)
HARDLY_A_CATEGORY = frozenset(["na", "n/a", "n.a.", "<na>", "nan", "nat", "null"])
NO_NUMBER = (
    NEVER_A_VALUE | HARDLY_A_CATEGORY | {"none", "nil", "missing", "-", "--", "–", "—", ".", "-nan"}
)
"""The three sets are in lower case. Among numbers or dates, all of them mean missing."""

_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—−", "''\"\"---", "\u200b\ufeff")


def tidy(text: str) -> str:
    """Remove the differences that nobody can see."""
    text = " ".join(text.split())
    return text if text.isascii() else unicodedata.normalize("NFC", text.strip("\u200b\ufeff"))


def plain(text: str) -> str:
    """Undo the work of word processors and East Asian keyboards."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text).translate(_PLAIN_PUNCTUATION)


def loosely(text: str) -> str:
    """A key that is the same for texts that very probably mean the same."""
    return plain(tidy(text)).casefold().removesuffix(".")


def as_text(cell: object) -> str:
    """Write a cell that has a type as it would be typed."""
    if isinstance(cell, float):
        return "" if cell != cell else repr(float(cell)).removesuffix(".0")
    return "" if cell is None else str(cell)
