"""Parquet files."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from bagwise.errors import InputError, quoted, warn
from bagwise.readers.layout import unique_names
from bagwise.readers.source import BLOCK_VALUES, Block, OpenedFile
from bagwise.table.convert import Values, array_of, plain_array


def open_parquet(path: Path) -> OpenedFile:
    try:
        from pyarrow import parquet, types
    except ImportError:
        raise InputError("Parquet needs pyarrow. Try: pip install pyarrow") from None

    with _reporting_damage(path), parquet.ParquetFile(path) as file:
        schema, metadata = file.schema_arrow, file.metadata
        from_pandas = schema.pandas_metadata or {}
        index = [name for name in from_pandas.get("index_columns", ()) if isinstance(name, str)]
        described = [(each["name"], each["pandas_type"]) for each in from_pandas.get("columns", ())]
        size = sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups))
    nested = [field.name for field in schema if types.is_nested(field.type)]
    if nested:
        warn(f"Left out {quoted(nested)}: a cell must hold one value, not a list or a record.")
    # pandas stores its index last, where it would be taken for the class.
    positions = [
        at
        for at, name in enumerate(schema.names)
        if name not in nested and not name.startswith("__index_level_")
    ]
    positions.sort(key=lambda at: schema.names[at] not in index)
    if not positions:
        raise InputError(f"'{path}' has no columns.")
    names = unique_names([schema.names[at] for at in positions])
    nominal = {field.name for field in schema if types.is_dictionary(field.type)}
    nominal |= {name for name, kind in described if kind == "categorical"}
    # Spelling out a dictionary of long texts could fill the memory.
    textual = [field.name for field in schema if str(field.type).endswith("string")]
    # In nanoseconds, which is the default, INT96 times overflow outside the years 1677 to 2262.
    settings = {"read_dictionary": textual, "coerce_int96_timestamp_unit": "us"}

    def blocks(as_typed: Collection[str]) -> Iterator[Block]:
        first = 1
        with _reporting_damage(path), parquet.ParquetFile(path, **settings) as file:
            for batch in file.iter_batches(max(1, BLOCK_VALUES // len(schema))):
                columns = {
                    name: _column(batch.column(at), name in nominal, name in as_typed)
                    for name, at in zip(names, positions, strict=True)
                }
                index = pd.RangeIndex(first, first + len(batch), name="row")
                yield Block(index, columns)
                first += len(batch)

    return OpenedFile(names, blocks, rows=metadata.num_rows, size=size)


def _column(array: Any, nominal: bool, as_typed: bool) -> Values:
    values: pd.Series[Any] = array.to_pandas(date_as_object=False, integer_object_nulls=as_typed)
    kind = str(array.type)
    if nominal:
        return pd.Categorical(values)
    if kind == "bool":
        return values.map({True: "True", False: "False"}).to_numpy(object)
    if kind.startswith(("decimal", "timestamp", "extension")):
        values = pd.Series(plain_array(array_of(values)))
    return values.to_numpy(None if values.dtype.kind in "iufmM" else object)


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    from pyarrow import ArrowException

    try:
        yield
    except (ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(f"Cannot read '{path}' as Parquet: {error}") from None
