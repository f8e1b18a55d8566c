"""LaTeX tables for a paper. They need only the booktabs package."""

import unicodedata
from collections.abc import Sequence

from bagwise.report.render.grid import Grid
from bagwise.report.render.text import escape_controls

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
    "α": r"$\alpha$",
    "χ": r"$\chi$",
    "²": "$^2$",
    "–": "--",
    "—": "---",
    "…": r"\dots{}",
    "’": "'",
}
_PLAIN_LETTERS = "ßæÆøØœŒłŁ"
_PLAIN_ACCENTS = set("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327")


def escape(text: object) -> str:
    """Text that pdflatex sets as it is. A character that it has no glyph for becomes [U+4E2D]."""
    return "".join(map(_escaped, unicodedata.normalize("NFC", escape_controls(text))))


def table(grid: Grid, *, caption: str, label: str) -> str:
    """A floating booktabs table. `label` is ours and is not escaped."""
    rows = [_row(row, number in grid.strong) for number, row in enumerate(grid.rows)]
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{escape(caption)}}}",
        rf"\label{{{label}}}",
        r"\smallskip",
        rf"\begin{{tabular}}{{{grid.sides}}}",
        r"\toprule",
        _row(grid.header, False),
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: Sequence[str], strong: bool) -> str:
    escaped = [rf"\textbf{{{escape(cell)}}}" if strong else escape(cell) for cell in cells]
    return " & ".join(escaped) + r" \\"


def _escaped(character: str) -> str:
    if character in _COMMANDS:
        return _COMMANDS[character]
    base, *accents = list(unicodedata.normalize("NFD", character))
    latin = character < "\u0180" and base.isascii() and set(accents) <= _PLAIN_ACCENTS
    return character if latin or character in _PLAIN_LETTERS else f"{{[}}U+{ord(character):04X}]"
