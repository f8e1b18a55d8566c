"""An opened file of any format: its column names, and its rows in blocks or all at once."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from bagwise.arrays import Array, Floats
from bagwise.errors import InputError
from bagwise.files import PathLike
from bagwise.readers.options import FileOptions
from bagwise.readers.text import check_bytes
from bagwise.table.convert import Values
from bagwise.table.limits import check_size
from bagwise.table.raw_column import Converter

BLOCK_VALUES = 2_000_000

# Before 3.1, pandas needs this option to round long numbers exactly. 3.1 deprecates it.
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
class OpenedFile:
    """An opened table.

    `blocks` reads it from the start, and is told which columns are wanted as they were typed.
    `rows` and `size`, in unpacked bytes, are estimates by which too large a table is refused early.
    `declared` says that the format gives the types, so text is never parsed as numbers or dates.
    `decimal` is the file's decimal mark, or None if the file leaves that in doubt.
    `unnamed` are the columns whose names were made up. `target` and `ignored` are the source's own
    choice of class, and of columns that are no predictors; `nominal` are its categorical ones.
    `missing` are the format's own spellings of a missing value.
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
    missing: tuple[str, ...] = ()
    matrix: Callable[[], tuple[Any, Array, pd.Index]] | None = None

    def converter(self, options: FileOptions) -> Converter:
        given = (*options.missing, *self.missing), options.decimal, options.date_format
        return Converter(*given, is_file=True, file_decimal=self.decimal, declared=self.declared)


def read_all_rows(data: PathLike, source: OpenedFile, as_typed: Collection[str]) -> Block:
    """All the rows. Whole numbers become floats, except in the columns wanted as typed."""
    check_size(source.rows, len(source.names))
    check_bytes(data, source.size)
    blocks = list(_compact_blocks(source, as_typed))
    if not blocks:
        raise no_rows(data)
    is_text = {n: {block.columns[n].dtype == object for block in blocks} for n in source.names}
    if mixed := [name for name, found in is_text.items() if len(found) > 1]:
        # Words turned up late in a column, whose earlier values had been taken for numbers.
        blocks.clear()
        blocks += _compact_blocks(source, {*as_typed, *mixed})
    columns = {
        name: _joined([block.columns.pop(name) for block in blocks], name in as_typed)
        for name in source.names
    }
    weights = [np.ones(len(b.index)) if b.weights is None else b.weights for b in blocks]
    index = blocks[0].index.append([block.index for block in blocks[1:]])
    return Block(index, columns, np.concatenate(weights))


def no_rows(data: PathLike) -> InputError:
    return InputError(f"'{data}' has a header but no rows.")


def _compact_blocks(source: OpenedFile, as_typed: Collection[str]) -> Iterator[Block]:
    """Store small integers in one or two bytes each, which nearly halves the peak memory."""
    rows = 0
    for block in source.blocks(as_typed):
        rows += len(block.index)
        check_size(rows, len(source.names))
        for name, values in block.columns.items():
            if isinstance(values, np.ndarray) and values.dtype.kind == "i":
                bound = max(-max(-int(values.min()), int(values.max())) - 1, -(2**63))
                block.columns[name] = values.astype(np.min_scalar_type(bound))
        yield block


def _joined(pieces: list[Any], as_typed: bool) -> Values:
    if isinstance(pieces[0], pd.Categorical):
        return union_categoricals(pieces, ignore_order=True)
    to_float = pieces[0].dtype.kind in "iu" and not as_typed
    return np.concatenate(pieces, dtype=np.float64 if to_float else None)
