"""Reading the columns of a frame to learn from, as a file's are read."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bagwise.arrays import Floats
from bagwise.table.column_types import as_categories, guess_values, key_codes, plain_categories
from bagwise.table.convert import Values, column_arrays, plain_array
from bagwise.table.raw_column import Converter, RawColumn
from bagwise.table.schema import Reading

_ATTRIBUTE = "bagwise"


class FrameColumns(NamedTuple):
    """Typed columns, with how each was read. Those among `keys` are IDs, and blank."""

    arrays: list[Values]
    readings: list[Reading]
    keys: dict[str, Floats]
    missing: tuple[str, ...]


def read_frame_columns(X: pd.DataFrame, names: list[str], used: Collection[str]) -> FrameColumns:
    """Only text is guessed at. Any other dtype says what a column is."""
    arrays, keys = list(map(plain_array, column_arrays(X))), {}
    convert, index = Converter(), pd.RangeIndex(1, len(X) + 1, name="row")
    for at, (name, values) in enumerate(zip(names, arrays, strict=True)):
        if values.dtype.kind != "O" or not (column := RawColumn(name, values, index)).is_text:
            continue
        if all(isinstance(each, bool) for each in column.distinct):
            continue
        typed: Values | None = plain_categories(column, convert)
        if typed is not None or (typed := guess_values(column, convert)) is not None:
            arrays[at] = typed
        elif name not in used and (key := key_codes(column, convert)) is not None:
            keys[name], arrays[at] = key, np.full(len(X), np.nan)
        elif all(isinstance(each, str) for each in column.distinct):
            arrays[at] = as_categories(column, convert)
    readings, missing = _noted(X.attrs.get(_ATTRIBUTE, {}), dict(zip(names, arrays, strict=True)))
    return FrameColumns(
        arrays, [readings.get(n) or convert.reading(n) for n in names], keys, missing
    )


def note_readings(X: pd.DataFrame, readings: Mapping[str, Reading], missing: Sequence[str]) -> None:
    """Record in the frame's `attrs` how its file was read, for a model that is trained on it."""
    columns = {
        name: [*reading, float(X[name].abs().max()) if reading.unit else None]
        for name, reading in readings.items()
        if name in X and reading != Reading()
    }
    if columns or missing:
        X.attrs[_ATTRIBUTE] = {"columns": columns, "missing": list(missing)}


def _noted(notes: Any, arrays: dict[str, Any]) -> tuple[dict[str, Reading], tuple[str, ...]]:
    """What `note_readings` recorded, unless the user has since scaled a column up or filled it."""
    if not notes:
        return {}, ()
    numbers = {name: values for name, values in arrays.items() if values.dtype.kind == "f"}
    readings = {
        name: Reading(*reading)
        for name, (*reading, largest) in notes["columns"].items()
        if largest is None or (name in numbers and not (abs(numbers[name]) > largest).any())
    }
    sentinels = Converter(notes["missing"]).sentinels
    is_filled = len(sentinels) and any(np.isin(each, sentinels).any() for each in numbers.values())
    return readings, () if is_filled else tuple(notes["missing"])
