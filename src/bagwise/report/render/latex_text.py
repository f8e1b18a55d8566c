"""Users' text in LaTeX."""

import re
import unicodedata

from bagwise.report.render.text import escape_controls

_GREEK = {
    "SMALL": "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho "
    "sigma tau upsilon phi chi psi omega",
    "CAPITAL": "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega",
}
_COMMANDS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"${character}$" for character in "<>|"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    # At the start of a row these would be read as arguments of the rule or line break before it.
    "[": "{[}",
    "*": "{*}",
    "−": "$-$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "∞": r"$\infty$",
    **{
        unicodedata.lookup(f"GREEK {case} LETTER {name.replace('ambda', 'amda')}"): f"$\\{name}$"
        for case, names in _GREEK.items()
        for name in names.split()
    },
    "²": "$^2$",
    "–": "--",
    "—": "---",
    "…": r"\dots{}",
    "’": "'",
    '"': r"\texttt{\char34}",
    "•": r"$\bullet$",
    "◦": r"$\circ$",
    "†": r"$\dagger$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
}
_PLAIN_LETTERS = "ßæÆøØœŒłŁ"
_PLAIN_ACCENTS = set("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327")


def escape(text: object) -> str:
    """Text that pdflatex sets as it is."""
    escaped = "".join(_COMMANDS.get(each, each) for each in printable(text))
    return re.sub(r"(?<=-)(?=-)", "{}", escaped) if "--" in str(text) else escaped


def printable(text: object) -> str:
    """A character that pdflatex has no glyph for becomes [U+4E2D]."""
    characters = unicodedata.normalize("NFC", escape_controls(text))
    return "".join(each if _has_glyph(each) else f"[U+{ord(each):04X}]" for each in characters)


def _has_glyph(character: str) -> bool:
    base, *accents = list(unicodedata.normalize("NFD", character))
    latin = character < "\u0180" and base.isascii() and set(accents) <= _PLAIN_ACCENTS
    return latin or character in _PLAIN_LETTERS or character in _COMMANDS
