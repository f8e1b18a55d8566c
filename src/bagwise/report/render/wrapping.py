"""Breaking long names, such as RandomForestClassifier, into lines."""

import math
import re
from collections.abc import Iterator

# The widths of Computer Modern, in ems and rounded up. Times is narrower.
_EMS = {
    **dict.fromkeys("0123456789/*•◦†↑↓aceogsz", 0.5),
    **dict.fromkeys("bdhknpquvxy_", 0.56),
    **dict.fromkeys(".,:;'!il", 0.28),
    **dict.fromkeys(" -jf", 0.34),
    **dict.fromkeys("()[]rtI", 0.4),
    **dict.fromkeys("%m", 0.84),
    **dict.fromkeys("MW…—∞", 1.17),
}
_NAME = re.compile(r".+?(?:[ /,-]+|(?=\()|$)")
_WORD = re.compile(r".+?(?:[ _/,=-]+|(?<=[a-z])(?=[A-Z])|(?=\()|$)")  # Also ends at a capital.


def ems(text: str) -> float:
    return sum(_EMS.get(character, 0.78) for character in text)


def _words(text: str, width: float) -> Iterator[str]:
    """A name such as n_estimators is split into its parts only if it cannot stay whole."""
    for name in _NAME.findall(text):
        yield from [name] if ems(name.rstrip()) <= width else _WORD.findall(name)


def wrap(text: str, width: float) -> list[str]:
    """Lines of about `width` ems. Only a word that is wider than that is hyphenated."""
    lines = [""]
    for word in _words(text, width):
        if lines[-1] and ems((lines[-1] + word).rstrip()) > width:
            lines.append("")
        if ems(word.rstrip()) <= width:
            lines[-1] += word
            continue
        share = ems(word) / math.ceil(ems(word) / (width - 0.8))
        for character in word:
            if ems(lines[-1]) >= share or ems(f"{lines[-1]}{character}-") > width:
                lines[-1:] = [f"{lines[-1]}-", ""]
            lines[-1] += character
    return [line.strip() for line in lines]
