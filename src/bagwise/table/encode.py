"""From the caller's frames and arrays to a table to learn from."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from bagwise.arrays import Floats, Indices, Ints
from bagwise.errors import InputError, counted, quoted, warn
from bagwise.table.convert import (
    Values,
    array_of,
    as_rows,
    check_finite,
    column_arrays,
    column_numbers,
    matrix_numbers,
    to_list,
)
from bagwise.table.labels import MISSING, MIXED, declare, spelt_twice
from bagwise.table.limits import MAX_CATEGORIES, check_size
from bagwise.table.schema import Column, Schema
from bagwise.table.table import Table
from bagwise.table.target import declare_target, is_known, target_name
from bagwise.table.text_columns import check_nominal, text_key
from bagwise.table.times import time_ranks

_NUMERIC_OBJECTS = {"floating", "integer", "mixed-integer-float", "decimal", "empty"}
_DATE_OBJECTS = {"datetime", "datetime64", "date"}


def make_table(
    X: Any,
    y: Any,
    *,
    weights: Any = None,
    groups: Any = None,
    times: Any = None,
    encode: bool = True,
    used: Collection[str] = (),
    task: str | None = None,
) -> Table:
    """Encode training data and declare its schema. Rows with no target are dropped and counted.

    Without `encode` the values are left unread, for a scikit-learn member that takes `X` itself.
    """
    X = as_rows(X)
    n_rows, n_columns = X.shape
    if n_rows == 0 or n_columns == 0:
        raise InputError(f"The table has no {'rows' if n_rows == 0 else 'predictors'}.")
    is_frame = isinstance(X, pd.DataFrame)
    named, names = is_frame and _has_names(X), column_names(X)
    target = per_row("y", y, X)
    codes, classes = declare_target(target, task)
    keys: dict[str, Floats] = {}
    if not encode:
        columns, values = tuple(map(Column, names)), np.empty((0, n_rows))
    else:
        check_size(n_rows, n_columns)
        arrays = column_arrays(X) if is_frame else X
        for at, name in enumerate(names if is_frame else ()):
            if name not in used and (key := text_key(arrays[at])) is not None:
                keys[name], arrays[at] = key, np.full(n_rows, np.nan)
        columns, values = declare_columns(names, arrays)
    table = Table(
        Schema(columns, classes, target_name(target, task if classes else "regression"), named),
        values,
        codes,
        None if weights is None else checked_weights(per_row("sample_weight", weights, X)),
        None if groups is None else group_codes(per_row("groups", groups, X)),
        X,
        keys=keys,
        used=used,
    )
    table = without_unlabelled(table)
    if times is None:
        return table
    when, rows = per_row("time", times, X), np.flatnonzero(is_known(codes))
    name = "time" if when.name is None else str(when.name)
    ranks = time_ranks(array_of(when)[rows], name, pd.Index(rows + 1, name="row"))
    return replace(table, times=ranks)


def without_unlabelled(table: Table) -> Table:
    """Drop and count the rows with no class or number."""
    labelled, name = np.flatnonzero(is_known(table.y)), table.schema.target
    if len(labelled) == 0:
        raise InputError(f"The target {name!r} is blank in every row.")
    if len(labelled) == table.n_rows:
        return table
    what = "value" if table.schema.is_regression else "class"
    warn(f"Dropped {counted(table.n_rows - len(labelled), 'row')} with no {what} in {name!r}.")
    return table.take(labelled)


def labelled_rows(y: Any) -> Indices:
    """The indices of the rows that `make_table` keeps."""
    return np.flatnonzero(
        declare(np.asarray(_unmasked(y), dtype=object).ravel(), "y")[0] != MISSING
    )


def column_names(X: Any) -> list[str]:
    if isinstance(X, pd.DataFrame) and _has_names(X):
        return list(map(str, to_list(X.columns)))
    return [f"x{index}" for index in range(X.shape[1])]


def _has_names(frame: pd.DataFrame) -> bool:
    """Whether the column labels are names. Years are, and pandas' default 0, 1, 2, ... are not."""
    labels = to_list(frame.columns)
    if all(isinstance(label, str) for label in labels):
        return True
    return frame.columns.is_unique and labels != list(range(len(labels)))


def per_row(what: str, values: Any, X: Any) -> "pd.Series[Any]":
    n_rows = X.shape[0]
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if not isinstance(values, pd.Series | pd.Index | ExtensionArray | list | tuple):
        values = np.asarray(_unmasked(values))
    if np.ndim(values) != 1 or len(values) != n_rows:
        raise InputError(
            f"{what} needs one value for each of the {n_rows:,} rows, "
            f"but has shape {np.shape(values)}."
        )
    if not isinstance(values, pd.Series):
        return pd.Series(values)
    if isinstance(X, pd.DataFrame) and _is_reordered(values.index, X.index):
        warn(
            f"X and {what} have the same index in different orders, but rows are paired by "
            f"position. To pair them by index, pass {what}.loc[X.index]."
        )
    return values


def _unmasked(values: Any) -> Any:
    """Masked values become blanks."""
    return (
        np.array(values.tolist(), dtype=object) if isinstance(values, np.ma.MaskedArray) else values
    )


def _is_reordered(index: "pd.Index[Any]", other: "pd.Index[Any]") -> bool:
    if index.equals(other) or index.nlevels != other.nlevels:
        return False
    return index.is_unique and bool(index.isin(other).all())


def declare_columns(names: list[str], X: Any) -> tuple[tuple[Column, ...], Floats]:
    """Decide the types of a list of columns, or of a matrix, and encode the values."""
    if len(set(names)) < len(names):
        repeated = sorted(name for name, count in Counter(names).items() if count > 1)
        raise InputError(f"More than one column is named {quoted(repeated)}. Rename them.")
    if isinstance(X, list):
        values = np.empty((len(X), len(X[0])))
        columns = tuple(map(_declare_column, names, X, values))
    else:
        columns, values = tuple(map(Column, names)), matrix_numbers(X)
    check_finite(values, names)
    blank = np.isnan(values).all(axis=1).ravel().tolist()
    return tuple(
        replace(column, always_blank=True) if is_blank else column
        for column, is_blank in zip(columns, blank, strict=True)
    ), values


def _declare_column(name: str, values: Values, out: Floats) -> Column:
    """Decide a column's type and write its encoded values to `out`."""
    kind = values.dtype.kind
    is_object = kind == "O" and isinstance(values, np.ndarray)
    content = pd.api.types.infer_dtype(values) if is_object else ""
    is_date = kind == "M" or content in _DATE_OBJECTS
    if is_date or kind in "iufcm" or content in _NUMERIC_OBJECTS:
        column = Column(name, is_date=is_date)
        out[:] = column_numbers(values, column)
        return column
    codes, categories = declare(values, name)
    if len(categories) > MAX_CATEGORIES:
        raise InputError(
            f"Column {name!r} has {len(categories):,} categories, past the limit of "
            f"{MAX_CATEGORIES:,}. If it is an ID or free text, leave it out."
        )
    if not isinstance(values, pd.Categorical):
        check_nominal(name, categories, codes)
        if twice := spelt_twice(categories):
            warn(f"Column {name!r} {MIXED.format(twice)}")
    out[:] = codes
    out[codes == MISSING] = np.nan
    return Column(name, categories or None)


def checked_weights(weights: Any) -> Floats | None:
    checked = np.array(weights, dtype=np.float64)
    bad = np.flatnonzero(~np.isfinite(checked) | (checked < 0))
    if len(bad):
        raise InputError(
            f"Row {bad[0] + 1} has the weight {checked[bad[0]]}. "
            "Weights must be finite and not negative."
        )
    if not checked.any():
        raise InputError("Every row weight is zero, which leaves nothing to learn from.")
    return None if (checked == 1).all() else checked


def group_codes(groups: "pd.Series[Any]") -> Ints:
    """Number the groups. A row with a blank group forms one of its own."""
    codes, labels = declare(array_of(groups), "groups")
    if twice := spelt_twice(labels):
        warn(f"The column of groups {MIXED.format(twice)}")
    alone = codes == MISSING
    codes[alone] = len(labels) + np.arange(alone.sum())
    return codes.astype(np.int32)
