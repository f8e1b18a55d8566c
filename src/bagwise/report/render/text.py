"""Plain text for a terminal of 80 columns. Control characters are escaped."""

import math
from collections.abc import Iterable

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from bagwise.errors import escape_controls as escape_controls
from bagwise.report.document import Block, Bullets, Document, Heading, Paragraph, blocks
from bagwise.report.render.grid import Grid

WIDTH = 80
_GAP = "  "
_NARROWEST_NAME = 12


def render(document: Document, *, details: bool = False) -> str:
    """Figures and facts are left out."""
    shown = blocks(document.parts, "details" if details else "text")
    texts = list(filter(None, (_block(each, details) for each in shown)))
    most = math.inf if details else document.most_lines or math.inf
    while len(texts) > 2 and "\n\n".join(texts).count("\n") >= most:
        del texts[-2]
    return "\n\n".join(texts)


def _block(block: Block, details: bool) -> str:
    match block:
        case Heading(text, level, in_text) if details or in_text:
            line = clip(text, WIDTH)
            return f"{line}\n{'=-'[level > 2] * cell_len(line)}"
        case Paragraph(text, _, label):
            return paragraph(f"{label}: {text}" if label else text)
        case Bullets(items, mark):
            return "\n".join(paragraph(each, first=mark, indent=" " * len(mark)) for each in items)
        case Grid():
            rows = block.rows if details else block.rows[: block.rows_in_text]
            hidden = len(block.rows) - len(rows)
            lines = [paragraph(block.caption), table(block._replace(rows=rows))]
            return "\n".join(filter(None, [*lines, f"... and {hidden:,} more" * bool(hidden)]))
    return ""


def clip(text: object, width: int) -> str:
    """Escaped text of at most `width` columns. The end is kept, since long names differ there."""
    line = escape_controls(text)
    if cell_len(line) <= width:
        return line
    tail = (width - 1) // 3
    start = set_cell_size(line, width - 1 - tail).rstrip()
    return f"{start}…{set_cell_size(line[::-1], tail).rstrip()[::-1]}"


def paragraph(text: str, *, first: str = "", indent: str = "", width: int = WIDTH) -> str:
    """Wrap at spaces. The first line starts with `first` and the others with `indent`."""
    room = width - max(cell_len(first), cell_len(indent))
    words = " ".join(filter(None, escape_controls(text).split(" ")))
    lines = (line.plain.rstrip() for line in Text(words).wrap(Console(), room, overflow="fold"))
    return (first or indent) + f"\n{indent}".join(lines)


def table(grid: Grid, *, width: int = WIDTH) -> str:
    """Align the columns. To fit, left-aligned ones are clipped, widest first; numbers never are.

    rich's tables cut off the ends of names, by which long ones differ.
    """
    rows = [[escape_controls(text) for text in row] for row in (grid.header, *grid.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    names = [column for column, side in enumerate(grid.sides) if side == "l"]
    for _ in range(sum(widths) + len(_GAP) * (len(widths) - 1) - width if names else 0):
        widest = max(names, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST_NAME:
            break
        widths[widest] -= 1
    rows.insert(1, ["-" * each for each in widths])
    return "\n".join(_GAP.join(map(_padded, row, widths, grid.sides)).rstrip() for row in rows)


def p_value(p: float) -> str:
    if math.isnan(p):
        return "n/a"
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def p_phrase(p: float) -> str:
    """Write "p = 0.031" or "p < 0.001", for a sentence."""
    return "p < 0.001" if p < 0.001 else f"p = {p_value(p)}"


def listed(names: Iterable[object]) -> str:
    """Write "a, b and c"."""
    *others, last = [str(name) for name in names] or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def _padded(text: str, width: int, side: str) -> str:
    shown = clip(text, width)
    padding = " " * (width - cell_len(shown))
    return shown + padding if side == "l" else padding + shown
