"""Reading all of a source into memory, within the limits."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from bagwise.errors import InputError
from bagwise.files import PathLike
from bagwise.readers.source import Block, Source
from bagwise.readers.text import check_bytes
from bagwise.table.convert import Values
from bagwise.table.limits import check_size


def read_whole(data: PathLike, source: Source, as_typed: Collection[str]) -> Block:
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


def _compact_blocks(source: Source, as_typed: Collection[str]) -> Iterator[Block]:
    """Small integers wait in one or two bytes each, which nearly halves the peak memory."""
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
