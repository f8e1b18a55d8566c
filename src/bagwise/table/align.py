"""From new rows to a table in the schema of a fitted model."""

import difflib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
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
from bagwise.table.labels import UNSEEN, match
from bagwise.table.limits import check_size
from bagwise.table.names import absent_columns, find_columns, locate
from bagwise.table.schema import Column, Label, Schema
from bagwise.table.table import Table

_ROWS_TO_DOUBT_A_BLANK_COLUMN = 10
_FEW_ROWS = 300  # Up to here a loop in Python beats the overhead of pandas.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NUMBERS = {float, int, bool, np.float64, np.int64, type(None)}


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
    Without `encode` the values are left unread, for a scikit-learn member that takes `X` itself.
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
        elif order is not None and not isinstance(X, pd.DataFrame):
            X = X[:, order]
        elif order is not None:
            pairs = zip(X.columns[order], schema.names, strict=True)
            labels = [name if isinstance(own, str) and schema.named else own for own, name in pairs]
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
    if schema.ignored and X.shape[1] == schema.n_columns + len(schema.ignored):
        return schema.positions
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


def dict_columns(schema: Schema, rows: Sequence[Any]) -> list[Sequence[Any]]:
    """The values of each of the schema's columns. An absent key gives None, with a warning."""
    if set(map(type, rows)) == {dict}:  # A defaultdict would invent what is absent.
        with suppress(KeyError):
            return [[row[name] for row in rows] for name in schema.names]
    matched: dict[tuple[Any, ...], list[Any]] = {}
    ordered = []
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping):
            raise InputError(f"Row {number} is a {type(row).__name__}, and others are dicts.")
        if (keys := tuple(row)) not in matched:
            matched[keys] = _match_keys(schema.names, keys)
        values = [*row.values(), None]
        ordered.append([values[at] for at in matched[keys]])
    lacking = {column for found in matched.values() for column, at in enumerate(found) if at < 0}
    if absent := [schema.names[column] for column in sorted(lacking)]:
        warn(f"Where a row has no {quoted(absent)}, it counts as missing. Give None to say so.")
    return list(zip(*ordered, strict=True))


def plain_numbers(
    values: Sequence[Any], column: Column, code_of: Mapping[Label | None, float]
) -> Sequence[Any] | None:
    """Fast path for values that already have the column's type. Otherwise give None."""
    try:
        if column.categories is not None:
            return [code_of[value] for value in values]
        if column.is_date:
            return list(map(_days, values))
    except (KeyError, TypeError, ValueError):
        return None
    return values if _NUMBERS.issuperset(map(type, values)) else None


def _match_keys(names: Sequence[str], keys: Sequence[Any]) -> list[int]:
    """The index of each name's key, or -1. A key that seems misspelt is refused."""
    found = locate(names, keys)
    present = [name for name, indices in zip(names, found, strict=True) if indices]
    used = set(find_columns(present or names, keys))
    spare = [str(key) for at, key in enumerate(keys) if at not in used]
    for name, indices in zip(names, found, strict=True):
        if not indices and (near := difflib.get_close_matches(name, spare, n=1, cutoff=0.8)):
            raise absent_columns([name], near)
    return [indices[0] if indices else -1 for indices in found]


def _days(value: Any) -> float | None:
    if value is None:
        return None
    if type(value) not in (str, date, datetime):
        raise TypeError
    time = datetime.fromisoformat(str(value))
    return (time.replace(tzinfo=time.tzinfo or UTC) - _EPOCH) / timedelta(days=1)
