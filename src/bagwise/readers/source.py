"""What every format is opened as: column names, and rows that come a block at a time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import pandas as pd

from bagwise.arrays import Floats
from bagwise.errors import InputError
from bagwise.readers.spelling import as_text

BLOCK_CELLS = 2_000_000

# Before 3.1, pandas rounds long numbers wrongly unless told; since, it objects to being told.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}

# A named column. Its index holds each cell's place in the file, and is named "line" or "row".
if TYPE_CHECKING:
    Cells: TypeAlias = pd.Series[Any]
else:
    Cells = pd.Series


class Block(NamedTuple):
    """Some rows. Text with no type yet is of dtype object; declared nominals are categorical.

    `blank_rows` are the places of rows of empty cells that were skipped since the last block.
    """

    frame: pd.DataFrame
    weights: Floats | None = None
    blank_rows: Sequence[int] = ()


@dataclass(frozen=True)
class Source:
    """An opened table.

    `blocks` reads it from the start, and is told which columns are wanted as they were typed.
    `rows` and `size`, in unpacked bytes, are estimates by which too large a table is refused early.
    `declared` says that the format gives the types, so that text is no number or date in disguise.
    `decimal` is the file's decimal mark, or None if the file leaves that in doubt.
    `unnamed` are the columns whose names were made up. `target` and `ignored` are the source's own
    choice of class, and of columns that are no predictors.
    """

    names: list[str]
    blocks: Callable[[Collection[str]], Iterator[Block]]
    rows: int = 0
    size: int = 0
    declared: bool = False
    decimal: str | None = "."
    unnamed: Collection[str] = ()
    target: str | None = None
    ignored: tuple[str, ...] = ()


def frame_source(frame: pd.DataFrame) -> Source:
    """A typed table that is already in memory."""
    rows = frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))
    return Source(list(rows.columns), lambda as_typed: iter([Block(rows)]), declared=True)


def bad_cell(cells: Cells, position: int, complaint: str) -> InputError:
    """The error for one cell, as in "Column 'price', line 14: '3,5' is not a number"."""
    place = f"Column {cells.name!r}, {cells.index.name} {cells.index[position]}"
    return InputError(f"{place}: {as_text(cells.iloc[position])[:60]!r} {complaint}")
