"""Reading all of a source into memory, within the limits."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from bagwise.arrays import Floats
from bagwise.errors import InputError
from bagwise.files import PathLike
from bagwise.readers.source import Block, Cells, Source
from bagwise.readers.text import check_bytes
from bagwise.table.limits import check_cells


class _Parts(NamedTuple):
    """For each block: its places in the file, its weights, and a piece of each column."""

    places: list[pd.Index]
    weights: list[Floats]
    columns: dict[str, list[Any]]


def read_whole(data: PathLike, source: Source, as_typed: Collection[str]) -> Block:
    """All the rows. Whole numbers become floats, except in the columns wanted as typed."""
    check_cells(source.rows, len(source.names))
    check_bytes(data, source.size)
    parts = _gather(source, as_typed)
    if not parts.places:
        raise no_rows(data)
    mixed = [
        name
        for name, pieces in parts.columns.items()
        if len({piece.dtype == object for piece in pieces}) > 1
    ]
    if mixed:
        # Words turned up late in a column, whose earlier cells had been taken for numbers.
        parts.columns.clear()
        parts = _gather(source, {*as_typed, *mixed})
    columns = {name: _joined(parts.columns.pop(name), name in as_typed) for name in source.names}
    frame = pd.DataFrame(columns, copy=False).set_axis(parts.places[0].append(parts.places[1:]))
    return Block(frame, np.concatenate(parts.weights))


def no_rows(data: PathLike) -> InputError:
    return InputError(f"'{data}' has a header but no rows.")


def _gather(source: Source, as_typed: Collection[str]) -> _Parts:
    parts, rows = _Parts([], [], {name: [] for name in source.names}), 0
    for frame, weights, _ in source.blocks(as_typed):
        rows += len(frame)
        check_cells(rows, len(source.names))
        parts.places.append(frame.index)
        parts.weights.append(np.ones(len(frame)) if weights is None else weights)
        for pieces, (_, cells) in zip(parts.columns.values(), frame.items(), strict=True):
            pieces.append(_compact(cells))
    return parts


def _compact(cells: Cells) -> Any:
    """Counts and flags wait in one or two bytes a cell, which nearly halves the peak memory."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.array
    values = cells.to_numpy()
    if values.dtype.kind == "i":
        largest = max(-int(values.min()), int(values.max()))
        return values.astype(np.min_scalar_type(max(-largest - 1, np.iinfo(np.int64).min)))
    return values


def _joined(pieces: list[Any], as_typed: bool) -> Cells:
    if isinstance(pieces[0], pd.Categorical):
        return pd.Series(union_categoricals(pieces, ignore_order=True))
    to_float = pieces[0].dtype.kind in "iu" and not as_typed
    values = np.concatenate(pieces, dtype=np.float64 if to_float else None)
    return pd.Series(values, dtype=values.dtype, copy=False)
