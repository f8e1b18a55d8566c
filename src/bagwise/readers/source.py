"""What every format is opened as: column names, and rows that come a block at a time."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from bagwise.arrays import Floats
from bagwise.errors import InputError

Cells: TypeAlias = "pd.Series[Any]"
"""A named column. Its index holds each cell's place in the file, and is named "line" or "row"."""


class Block(NamedTuple):
    """Some rows. Text that has no type yet is of dtype object; declared nominals are categorical."""

    frame: pd.DataFrame
    weights: Floats | None = None


@dataclass(frozen=True)
class Source:
    """An opened table.

    `blocks` reads it from the start, and is told which columns are wanted as they were typed.
    `declared` says that the format gives the types, so that text is no number or date in disguise.
    `decimal` is the file's decimal mark, if known. `target` and `ignored` are the source's own
    choice of class, and of columns that are no predictors.
    """

    names: list[str]
    blocks: Callable[[Collection[str]], Iterator[Block]]
    declared: bool = False
    has_header: bool = True
    decimal: str | None = None
    target: str | None = None
    ignored: tuple[str, ...] = ()


def frame_source(frame: pd.DataFrame) -> Source:
    """A typed table that is already in memory."""
    rows = frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))
    return Source(list(rows.columns), lambda as_typed: iter([Block(rows)]), declared=True)


def place(cells: Cells, position: int) -> str:
    return f"Column {cells.name!r}, {cells.index.name} {cells.index[position]}"


def bad_cell(cells: Cells, position: int, complaint: str) -> InputError:
    """The error for one cell: "Column 'price', line 14: '3,5' is not a number."."""
    return InputError(f"{place(cells, position)}: {str(cells.iloc[position])[:60]!r} {complaint}")
