"""A table of formatted text, to be rendered for a terminal, a page, LaTeX or Markdown."""

from collections.abc import Sequence
from typing import NamedTuple


class Grid(NamedTuple):
    """Values are formatted but not escaped: they may hold users' text as it is.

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
