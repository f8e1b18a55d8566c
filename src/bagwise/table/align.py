"""From new rows to a table in the schema of a fitted model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Floats
from bagwise.errors import InputError, counted, quoted, warn
from bagwise.table.convert import (
    as_rows,
    check_finite,
    column_arrays,
    column_numbers,
    is_dicts,
    matrix_numbers,
    to_list,
)
from bagwise.table.dicts import dict_columns, plain_numbers
from bagwise.table.labels import UNSEEN, match
from bagwise.table.limits import check_size
from bagwise.table.names import find_columns
from bagwise.table.schema import Column, Schema
from bagwise.table.table import Table

_ROWS_TO_DOUBT_A_BLANK_COLUMN = 10
_FEW_ROWS = 300  # Up to here a loop in Python beats the overhead of pandas.


@dataclass
class Mismatches:
    """What did not fit the schema, gathered over one or more blocks of rows."""

    rows: int = 0
    unseen: dict[str, int] = field(default_factory=dict)
    unseen_example: dict[str, object] = field(default_factory=dict)
    blank: Any = True  # Whether each column has been blank so far.

    def count(self, values: Floats) -> None:
        self.rows += values.shape[1]
        self.blank &= np.isnan(values).all(axis=1)

    def report(self, schema: Schema) -> None:
        for name, count in self.unseen.items():
            warn(
                f"Column {name!r} has {counted(count, 'value')} that the model has never seen, "
                f"such as {self.unseen_example[name]!r}. They count as missing."
            )
        if self.rows >= _ROWS_TO_DOUBT_A_BLANK_COLUMN:
            columns = [schema.columns[at] for at in np.flatnonzero(self.blank)]
            if blank := [column.name for column in columns if not column.always_blank]:
                warn(f"Blank in every row, unlike in the training data: {quoted(blank)}.")


def align_rows(
    schema: Schema, X: Any, mismatches: Mismatches | None = None, *, encode: bool = True
) -> Table:
    """Encode rows to be predicted. Frames and dicts are matched by name, and arrays by position.

    Mismatches are warned about, unless the caller gathers them to report once for many blocks.
    Without `encode` the values are left unread, for a foreign member that takes `X` as it is.
    """
    arrays: Sequence[Any] | None = None
    if is_dicts(X):
        arrays = dict_columns(schema, X)
        if not encode:
            blanked = ([np.nan if value is None else value for value in each] for each in arrays)
            X = pd.DataFrame(dict(zip(schema.names, blanked, strict=True)))
            X = X if schema.named else X.set_axis(range(schema.n_columns), axis=1)
        n_rows = len(X)
    else:
        X = as_rows(X)
        n_rows, order = X.shape[0], _column_order(schema, X)
        if encode and isinstance(X, pd.DataFrame):
            arrays = column_arrays(X)
            arrays = arrays if order is None else [arrays[at] for at in order]
        elif order is not None:
            pairs = zip(X.columns[order], schema.names, strict=True)
            labels = [name if isinstance(own, str) else own for own, name in pairs]
            X = X.iloc[:, order].set_axis(labels, axis=1)
    if not encode:
        return Table(schema, np.empty((0, n_rows)), source=X)
    check_size(n_rows, schema.n_columns)
    found = Mismatches() if mismatches is None else mismatches
    if arrays is None and schema.all_numeric:
        values = matrix_numbers(X)
        check_finite(values, schema.names)
    else:
        arrays = arrays or list(X.T.toarray() if hasattr(X, "toarray") else X.T)
        values = encode_columns(schema, arrays, found)
    if mismatches is not None or n_rows >= _ROWS_TO_DOUBT_A_BLANK_COLUMN:
        found.count(values)
    if mismatches is None:
        found.report(schema)
    return Table(schema, values)


def _column_order(schema: Schema, X: Any) -> list[int] | None:
    """The index in X of each of the schema's columns, or None if they are in place."""
    if isinstance(X, pd.DataFrame) and schema.named:
        labels = to_list(X.columns)
        if tuple(labels) == schema.names:
            return None
        # Labels that are not text count as names only if they are the model's own.
        if any(isinstance(each, str) for each in labels) or {*schema.names} <= {*map(str, labels)}:
            return find_columns(schema.names, labels)
    if X.shape[1] != schema.n_columns:
        raise InputError(
            f"X has {X.shape[1]} features, but bagwise is expecting {schema.n_columns} "
            "features as input."
        )
    return None


def encode_columns(
    schema: Schema, arrays: Sequence[Any], found: Mismatches, missing: Collection[str] = ("",)
) -> Floats:
    """Encode an array or a list for each of the schema's columns. `missing` is as in `match`."""
    encoded = np.empty((len(arrays), len(arrays[0])))
    for at, (column, values) in enumerate(zip(schema.columns, arrays, strict=True)):
        if column.always_blank:
            encoded[at] = np.nan  # Training could not even tell the column's type.
        else:
            encoded[at] = _encode(values, column, schema.code_of[at], found, missing)
    check_finite(encoded, schema.names)
    return encoded


def _encode(
    values: Any,
    column: Column,
    code_of: dict[Any, float],
    found: Mismatches,
    missing: Collection[str],
) -> Any:
    is_list = isinstance(values, list | tuple)
    if isinstance(values, pd.Categorical) and column.categories is not None:
        numbers = plain_numbers(to_list(values.categories), column, code_of)
        if numbers is not None:
            return np.array([*numbers, np.nan]).take(values.codes)
    elif is_list or (values.dtype.kind == "O" and len(values) <= _FEW_ROWS):
        numbers = plain_numbers(values if is_list else to_list(values), column, code_of)
        if numbers is not None:
            return numbers
    values = np.fromiter(values, object, len(values)) if is_list else values
    if column.categories is None:
        return column_numbers(values, column)
    codes = match(values, column.name, column.categories, missing)
    unseen = np.flatnonzero(codes == UNSEEN)
    if len(unseen):
        found.unseen[column.name] = found.unseen.get(column.name, 0) + len(unseen)
        found.unseen_example.setdefault(column.name, str(values[int(unseen[0])]))
    return np.where(codes < 0, np.nan, codes)
