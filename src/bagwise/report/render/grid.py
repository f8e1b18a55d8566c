"""A table of finished text, which the terminal, a page, LaTeX and Markdown each set their way."""

from collections.abc import Sequence
from typing import NamedTuple


class Grid(NamedTuple):
    """Cells are formatted but not escaped: they may hold users' text as it is.

    `align` has an "l" or an "r" for each column; by default only the first is on the left.
    `strong` holds the numbers of the rows to emphasise, where the medium can.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str = ""
    strong: Sequence[int] = ()

    @property
    def sides(self) -> str:
        return self.align or "l".ljust(len(self.header), "r")
