"""From new rows to a table in the schema of a fitted model."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Floats, Ints
from bagwise.errors import InputError, counted, quoted, warn
from bagwise.table.convert import (
    Values,
    array_of,
    as_rows,
    check_finite,
    column_arrays,
    column_numbers,
    matrix_numbers,
)
from bagwise.table.encode import checked_weights, group_codes, per_row, without_unlabelled
from bagwise.table.labels import UNSEEN, match
from bagwise.table.limits import check_size
from bagwise.table.schema import Schema
from bagwise.table.spelling import as_text
from bagwise.table.table import Table
from bagwise.table.times import time_ranks

_ROWS_TO_DOUBT_A_BLANK_COLUMN = 10


@dataclass
class Mismatches:
    """What did not fit the schema, gathered over one or more blocks of rows."""

    rows: int = 0
    unseen: Counter[str] = field(default_factory=Counter)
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
    """Encode rows to be predicted. Frames are matched by column name, and arrays by position.

    Mismatches are warned about, unless the caller gathers them to report once for many blocks.
    Without `encode` the values are left unread, for a foreign member that takes `X` as it is.
    """
    X = as_rows(X)
    n_rows = X.shape[0]
    is_frame = isinstance(X, pd.DataFrame)
    if is_frame and schema.named and _goes_by_name(schema, X):
        if tuple(X.columns) != schema.names:
            X = X.iloc[:, find_columns(schema.names, list(X.columns))]
            pairs = zip(X.columns, schema.names, strict=True)
            X = X.set_axis([name if isinstance(own, str) else own for own, name in pairs], axis=1)
    elif X.shape[1] != schema.n_columns:
        raise InputError(
            f"X has {X.shape[1]} features, but bagwise is expecting {schema.n_columns} "
            "features as input."
        )
    if not encode:
        return Table(schema, np.empty((0, n_rows)), source=X)
    check_size(n_rows, schema.n_columns)
    found = Mismatches() if mismatches is None else mismatches
    if is_frame or not schema.all_numeric:
        frame = X if is_frame else pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X)
        values = encode_columns(schema, column_arrays(frame), found)
    else:
        values = matrix_numbers(X)
        check_finite(values, schema.names)
    if mismatches is not None or n_rows >= _ROWS_TO_DOUBT_A_BLANK_COLUMN:
        found.count(values)
    if mismatches is None:
        found.report(schema)
    return Table(schema, values, source=X)


def align_labelled(
    schema: Schema,
    X: Any,
    y: Any,
    *,
    weights: Any = None,
    groups: Any = None,
    times: Any = None,
    encode: bool = True,
) -> Table:
    """Encode rows to be scored, as `align_rows` does, with their true classes and weights."""
    if y is None:
        raise InputError(f"Scoring needs each row's true class, {schema.target!r}. Pass it as y.")
    table = align_rows(schema, X, encode=encode)
    if table.n_rows == 0:
        raise InputError("The table has no rows.")
    index = pd.RangeIndex(1, table.n_rows + 1, name="row")
    codes = class_codes(schema, array_of(per_row("y", y, table.source)), index)
    if weights is not None:
        weights = per_row("sample_weight", weights, table.source)
    if groups is not None:
        table = replace(table, groups=group_codes(per_row("groups", groups, table.source)))
    if times is not None:
        when = array_of(per_row("time", times, table.source))
        table = replace(table, times=time_ranks(when, "time", index))
    return with_classes(table, codes, weights)


def class_codes(
    schema: Schema, labels: Values, index: pd.Index, missing: Collection[str] = ("",)
) -> Ints:
    """Code true classes. An unknown one is refused: leaving its rows out would raise the score."""
    codes = match(labels, schema.target, schema.classes, missing)
    if (codes == UNSEEN).any():
        row = int((codes == UNSEEN).argmax())
        raise InputError(
            f"The class in {index.name} {index[row]} is {as_text(labels[row])[:60]!r}, which the "
            f"model has never seen. It knows {quoted(schema.classes)}. Correct or remove such rows."
        )
    return codes.astype(np.int32)


def with_classes(table: Table, codes: Ints, weights: Any) -> Table:
    checked = None if weights is None else checked_weights(weights)
    return without_unlabelled(replace(table, y=codes, weights=checked))


def find_columns(wanted: Sequence[str], offered: Sequence[object]) -> list[int]:
    """Locate columns by name, forgiving letter case and padding where that is unambiguous."""
    exact, loose = defaultdict(list), defaultdict(list)
    taken = set(wanted)
    for position, name in enumerate(map(str, offered)):
        exact[name].append(position)
        if name not in taken:
            loose[name.strip().casefold()].append(position)
    indices = [exact[name] or loose[name.strip().casefold()] for name in wanted]
    absent = [name for name, found in zip(wanted, indices, strict=True) if not found]
    if absent:
        spare = [str(name) for name in offered if str(name) not in taken]
        near = difflib.get_close_matches(absent[0], spare, n=1) if len(absent) == 1 else []
        hint = f" Did you mean {near[0]!r}?" if near else ""
        others = f" The columns that it does not use are {quoted(spare)}." * bool(
            spare and not near
        )
        it = "it" if len(absent) == 1 else "them"
        raise InputError(
            f"The data has no column {quoted(absent)}.{hint} The model needs {it}: add {it} or, "
            f"if the name has changed, rename {it}.{others}"
        )
    for name, found in zip(wanted, indices, strict=True):
        if len(found) > 1:
            raise InputError(f"More than one column could be {name!r}. Rename or drop the others.")
    return [found[0] for found in indices]


def _goes_by_name(schema: Schema, frame: pd.DataFrame) -> bool:
    """Labels that are not text count as names only if they are the model's own."""
    has_text = any(isinstance(label, str) for label in frame.columns)
    return has_text or set(schema.names) <= set(map(str, frame.columns))


def encode_columns(
    schema: Schema, arrays: Sequence[Values], found: Mismatches, missing: Collection[str] = ("",)
) -> Floats:
    """Encode an array for each of the schema's columns. `missing` is as in `match`."""
    encoded = np.empty((len(arrays), len(arrays[0])))
    for column, values, out in zip(schema.columns, arrays, encoded, strict=True):
        if column.always_blank:
            out[:] = np.nan  # Training could not even tell the column's type.
        elif column.categories is None:
            out[:] = column_numbers(values, column)
        else:
            codes = match(values, column.name, column.categories, missing)
            out[:] = np.where(codes < 0, np.nan, codes)
            unseen = np.flatnonzero(codes == UNSEEN)
            if len(unseen):
                found.unseen[column.name] += len(unseen)
                found.unseen_example.setdefault(column.name, str(values[int(unseen[0])]))
    check_finite(encoded, schema.names)
    return encoded
