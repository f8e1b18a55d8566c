"""Reading all of a source into memory, within the limits."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from bagwise.errors import InputError
from bagwise.files import PathLike
from bagwise.readers.source import Block, Cells, Source
from bagwise.readers.text import check_bytes
from bagwise.table.limits import check_cells


def read_whole(data: PathLike, source: Source, as_typed: Collection[str]) -> Block:
    check_cells(source.rows, len(source.names))
    check_bytes(data, source.size)
    blocks = _all_blocks(data, source, as_typed)
    textual = np.array([block.frame.dtypes == np.dtype(object) for block in blocks])
    mixed = np.array(source.names, dtype=object)[textual.any(axis=0) & ~textual.all(axis=0)]
    if len(mixed):
        # Words turned up late in a column, whose earlier cells had been taken for numbers.
        blocks.clear()
        blocks = _all_blocks(data, source, {*as_typed, *mixed})
    if len(blocks) == 1:
        return blocks[0]
    frames = [block.frame for block in blocks]
    index = frames[0].index.append([frame.index for frame in frames[1:]])
    columns = {name: _joined([frame[name] for frame in frames]) for name in source.names}
    weights = None
    if any(block.weights is not None for block in blocks):
        weights = np.concatenate(
            [np.ones(len(each.frame)) if each.weights is None else each.weights for each in blocks]
        )
    return Block(pd.DataFrame(columns, copy=False).set_axis(index), weights)


def _all_blocks(data: PathLike, source: Source, as_typed: Collection[str]) -> list[Block]:
    blocks, rows = [], 0
    for block in source.blocks(as_typed):
        blocks.append(block)
        rows += len(block.frame)
        check_cells(rows, len(source.names))
    if rows == 0:
        raise no_rows(data)
    return blocks


def no_rows(data: PathLike) -> InputError:
    return InputError(f"'{data}' has a header but no rows.")


def _joined(parts: list[Cells]) -> Cells:
    if isinstance(parts[0].dtype, pd.CategoricalDtype):
        unordered = [part.cat.as_unordered() if part.cat.ordered else part for part in parts]
        return pd.Series(union_categoricals(unordered))
    values = np.concatenate([part.to_numpy() for part in parts])
    return pd.Series(values, dtype=values.dtype, copy=False)
