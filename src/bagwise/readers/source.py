"""What every format is opened as: column names, and rows that come a block at a time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from bagwise.arrays import Array, Floats
from bagwise.table.convert import Values

BLOCK_VALUES = 2_000_000

# Before 3.1, pandas rounds long numbers wrongly unless told; since, it objects to being told.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}


@dataclass(frozen=True)
class Block:
    """Some rows. Text with no type yet is of dtype object; declared nominals are categorical.

    `index` numbers the rows as the file does, and is named "line" or "row".
    `blank_rows` are the numbers of the empty rows that were skipped since the last block.
    """

    index: pd.Index
    columns: dict[str, Values]
    weights: Floats | None = None
    blank_rows: Sequence[int] = ()

    def take(self, rows: Array | slice) -> Self:
        columns = {name: values[rows] for name, values in self.columns.items()}
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, index=self.index[rows], columns=columns, weights=weights)


@dataclass(frozen=True)
class Source:
    """An opened table.

    `blocks` reads it from the start, and is told which columns are wanted as they were typed.
    `rows` and `size`, in unpacked bytes, are estimates by which too large a table is refused early.
    `declared` says that the format gives the types, so text is never parsed as numbers or dates.
    `decimal` is the file's decimal mark, or None if the file leaves that in doubt.
    `unnamed` are the columns whose names were made up. `target` and `ignored` are the source's own
    choice of class, and of columns that are no predictors; `nominal` are its categorical ones.
    `matrix` gives all the predictors of a sparse format as CSR, with the classes and line numbers.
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
    nominal: Collection[str] = ()
    matrix: Callable[[], tuple[Any, Array, pd.Index]] | None = None
