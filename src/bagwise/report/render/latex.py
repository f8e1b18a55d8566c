"""LaTeX tables that fit a two-column page. They need only the booktabs package.

A table takes the first of `_LAYOUTS` in which its estimated width fits. What is still too wide or
too long continues in further floats. On a narrower page, graphicx scales it down if it is loaded.
"""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from bagwise.files import write_text
from bagwise.report.document import Document, Paragraph, Plot, named
from bagwise.report.render.figure import save_figure
from bagwise.report.render.grid import Grid, Styled
from bagwise.report.render.latex_text import escape, printable
from bagwise.report.render.wrapping import ems, wrap

# In points, those of article.cls with two columns. The usual conference styles are larger.
_COLUMN, _PAGE, _HEIGHT = 229, 469, 540
# By size: the command, the em (small type has wider shapes) and the line height.
_FONTS = {
    9: (r"\small", 9.25, 11),
    8: (r"\footnotesize", 8.5, 9.5),
    7: (r"\scriptsize", 8.0, 8),
    6: (r"\fontsize{6}{7}\selectfont", 7.34, 7),
}
_BOLD = 1.16


class _TableLayout(NamedTuple):
    width: int
    font: int
    gap: float  # Points on each side of a column.
    heading_ems: float  # Headings wrap at this width, and other text at `text_ems`.
    text_ems: float = 14
    stacked: bool = False  # Whether a deviation goes below its value.


_LAYOUTS = (
    _TableLayout(_COLUMN, 9, 4, 8),
    _TableLayout(_COLUMN, 8, 3, 5.5),
    _TableLayout(_PAGE, 9, 5, 10, 20),
    _TableLayout(_PAGE, 8, 3, 5.5),
    _TableLayout(_PAGE, 7, 2, 4.6, 12),
    _TableLayout(_PAGE, 7, 2, 4.6, 12, stacked=True),
    _TableLayout(_PAGE, 7, 2, 3.8, 10, stacked=True),
    _TableLayout(_PAGE, 6, 1.5, 4.4, 10),
    _TableLayout(_PAGE, 6, 2, 4, 8, stacked=True),
)
_IN_PARTS = _TableLayout(_PAGE, 7, 3, 4.6, 12, stacked=True)


class _Line(NamedTuple):
    text: str
    bold: bool = False


Row = list[list[_Line]]  # The lines of each column.


def write(document: Document, folder: Path, label: str = "tab:") -> list[Path]:
    """Write each named table and paragraph as a .tex file, and each named figure as a PDF."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {folder / name: block for name, block in named(document, "latex").items()}
    for path, block in files.items():
        if isinstance(block, Plot):
            save_figure(block.draw(), path)
        elif isinstance(block, Paragraph):  # Sloppy, since long names cannot be hyphenated.
            write_text(path, f"\\begin{{sloppypar}}\n{escape(block.text)}\n\\end{{sloppypar}}\n")
        else:
            write_text(path, table(block, caption=block.caption, label=label + block.name))
    return list(files)


def table(grid: Grid, *, caption: str, label: str) -> str:
    """One or more floating tables under one number. `label` is ours and is not escaped."""
    for layout in (*_LAYOUTS, _IN_PARTS):
        header, *rows = wrapped = _wrapped(grid, layout)
        widths = [_width(column, layout) for column in zip(*wrapped, strict=True)]
        if sum(widths) <= layout.width:
            break
    caption_height = 12 * (2 + 10 * ems(caption) / layout.width)
    most_lines = (_HEIGHT - caption_height - 30) / _FONTS[layout.font][2] - max(map(len, header))
    first_summary = len(rows) - grid.summary_rows
    floats: list[str] = []
    for others in _split(widths[1:], layout.width - widths[0]):
        columns = [0, *(number + 1 for number in others)]
        for numbers in _split([max(map(len, row)) for row in rows], most_lines):
            body = [r"\toprule", *_set(header, columns, upwards=True), r"\midrule"]
            for number in numbers:
                if number == first_summary > numbers[0]:
                    body.append(r"\midrule")
                body += _set(rows[number], columns)
            if floats:
                heading = r"\addtocounter{table}{-1}\caption[]{Continued.}"
            else:
                heading = f"\\caption{{{escape(caption)}}}\n\\label{{{label}}}"
            floats.append(_float(heading, "".join(grid.sides[n] for n in columns), body, layout))
    return "\n".join(floats)


def _wrapped(grid: Grid, layout: _TableLayout) -> list[Row]:
    def lines(value: str, side: str, bold: bool) -> list[_Line]:
        if isinstance(value, Styled):
            bold |= value.bold
            if layout.stacked and value.deviation:
                return [
                    _Line(printable(value.value), bold),
                    _Line(f"±{printable(value.deviation)}"),
                ]
        text = printable(value)
        return [_Line(each, bold) for each in wrap(text, layout.text_ems if side == "l" else 30)]

    rows = [
        [
            lines(value, side, number in grid.strong)
            for value, side in zip(row, grid.sides, strict=True)
        ]
        for number, row in enumerate(grid.rows)
    ]
    header = []
    for number, name in enumerate(grid.header):
        below = max((ems(line.text) for row in rows for line in row[number]), default=0)
        header.append(
            [_Line(each) for each in wrap(printable(name), max(layout.heading_ems, below))]
        )
    return [header, *rows]


def _width(column: Sequence[list[_Line]], layout: _TableLayout) -> float:
    widest = max(ems(line.text) * (_BOLD if line.bold else 1) for each in column for line in each)
    return widest * _FONTS[layout.font][1] + 2 * layout.gap


def _split(sizes: Sequence[float], most: float) -> list[list[int]]:
    """The fewest runs of consecutive items that each total at most `most`, about equally full."""

    def runs(limit: float) -> list[list[int]]:
        found: list[list[int]] = [[]]
        for number, size in enumerate(sizes):
            if found[-1] and sum(sizes[each] for each in found[-1]) + size > limit:
                found.append([])
            found[-1].append(number)
        return found

    fewest = len(runs(most))
    return runs(min(most, sum(sizes) / fewest + max(sizes, default=0)))


def _set(row: Row, columns: list[int], *, upwards: bool = False) -> Iterator[str]:
    """A row's lines of LaTeX. Headings are aligned at the bottom."""
    step = -1 if upwards else 1
    lines = list(zip_longest(*(row[number][::step] for number in columns), fillvalue=_Line("")))
    for line in lines[::step]:
        texts = (rf"\textbf{{{escape(text)}}}" if bold else escape(text) for text, bold in line)
        yield " & ".join(texts) + r" \\"


def _float(heading: str, sides: str, body: list[str], layout: _TableLayout) -> str:
    kind = "table" if layout.width == _COLUMN else "table*"
    lines = [
        rf"\begin{{{kind}}}",
        r"\centering",
        heading,
        rf"\smallskip{_FONTS[layout.font][0]}\setlength{{\tabcolsep}}{{{layout.gap}pt}}",
        r"\providecommand{\resizebox}[3]{#3}% With graphicx, it shrinks to a narrower page.",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{sides}}}",
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"
