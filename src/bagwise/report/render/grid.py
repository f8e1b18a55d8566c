"""A table of formatted text, to be rendered for a terminal, a page, LaTeX or Markdown."""

from collections.abc import Sequence
from typing import NamedTuple, Self


class Styled(str):
    """A value that may be bold, and have a deviation and a mark: "•68.4 ± 7.1" as plain text.

    The mark comes first, so that the digits of a column stay aligned. On the page, a `tone` (good,
    mixed, bad or plain) makes it a badge, and a `note` stands below it in small type.
    """

    value: str
    deviation: str
    bold: bool
    tone: str
    note: str

    def __new__(
        cls,
        value: str,
        *,
        deviation: str = "",
        bold: bool = False,
        mark: str = "",
        tone: str = "",
        note: str = "",
    ) -> Self:
        entry = super().__new__(cls, mark + value + (f" ± {deviation}" if deviation else ""))
        entry.value, entry.deviation, entry.bold = mark + value, deviation, bold
        entry.tone, entry.note = tone, note
        return entry


class Grid(NamedTuple):
    """Values are formatted but not escaped: they may hold users' text. Any may be `Styled`.

    `align` has an "l" or an "r" for each column; by default only the first is on the left.
    `strong` holds the numbers of the rows to emphasise, where the medium can. The last
    `summary_rows` rows, such as mean ranks, are set off by a rule. The default text shows the
    first `rows_in_text` rows. On a phone, a `stacked` table of long texts has one cell a line.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str = ""
    strong: Sequence[int] = ()
    summary_rows: int = 0
    caption: str = ""
    name: str = ""
    rows_in_text: int | None = None
    stacked: bool = False

    @property
    def sides(self) -> str:
        return self.align or "l".ljust(len(self.header), "r")
