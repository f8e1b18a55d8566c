"""From the caller's frames and arrays to a table to learn from."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from bagwise.arrays import Floats, Indices, Ints
from bagwise.errors import InputError, counted, note, quoted, warn
from bagwise.table.convert import (
    Values,
    array_of,
    as_frame,
    as_numbers,
    as_rows,
    infinite_value,
    matrix_numbers,
    to_list,
)
from bagwise.table.frames import read_frame_columns
from bagwise.table.labels import MISSING, MIXED, declare, spelt_twice
from bagwise.table.limits import MAX_CATEGORIES, check_size
from bagwise.table.schema import Column, Label, Reading, Schema, Summary
from bagwise.table.summary import summarize
from bagwise.table.table import Table
from bagwise.table.target import declare_target, is_known, target_name
from bagwise.table.times import time_ranks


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
    missing: tuple[str, ...] = ()
    if not encode:
        columns, values = tuple(map(Column, names)), np.empty((0, n_rows))
    else:
        check_size(n_rows, n_columns)
        arrays, readings = X, None
        if is_frame:
            arrays, readings, keys, missing = read_frame_columns(X, names, used)
        columns, values = declare_columns(names, arrays, readings)
    name = target_name(target, task if classes else "regression")
    numbered = is_frame and not named and X.columns.is_unique
    table = Table(
        Schema(columns, classes, name, named, missing, numbered=numbered),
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
    note(f"Dropped {counted(table.n_rows - len(labelled), 'row')} with no {what} in {name!r}.")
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
    check_same_order(what, values, X)
    n_rows, values = X.shape[0], as_frame(values)
    if isinstance(values, pd.MultiIndex):
        values = values.to_flat_index()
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
    return values


def _unmasked(values: Any) -> Any:
    """Masked values become blanks."""
    return (
        np.array(values.tolist(), dtype=object) if isinstance(values, np.ma.MaskedArray) else values
    )


def check_same_order(what: str, values: Any, X: Any) -> None:
    """Refuse values that pandas would pair with other rows of X than their positions do."""
    if not (isinstance(X, pd.DataFrame) and isinstance(values, pd.Series | pd.DataFrame)):
        return
    index, other = values.index, X.index
    if index.equals(other) or index.nlevels != other.nlevels:
        return
    if index.isin(other).all() and other.isin(index).all():
        raise InputError(
            f"X and {what} have the same index in different orders. To pair them by index, pass "
            f"{what}.loc[X.index], or to pair them by position, {what}.to_numpy()."
        )


def declare_columns(
    names: list[str], X: Any, readings: Sequence[Reading] | None = None
) -> tuple[tuple[Column, ...], Floats]:
    """Encode and summarize a list of typed columns, or a matrix."""
    if len(set(names)) < len(names):
        repeated = sorted(name for name, count in Counter(names).items() if count > 1)
        raise InputError(f"More than one column is named {quoted(repeated)}. Rename them.")
    if isinstance(X, list):
        values = np.empty((len(X), len(X[0])))
        categories = list(map(_encode_column, names, X, values))
        kinds = [each.dtype.kind for each in X]
    else:
        values, categories, kinds = matrix_numbers(X), [None] * len(names), ["f"] * len(names)
    if (infinite := np.isinf(values)).any():
        column, row = np.argwhere(infinite)[0]
        raise infinite_value(names[column], row + 1)
    summaries = summarize(values, [len(each or ()) for each in categories])
    readings = readings or [Reading()] * len(names)
    return tuple(map(_column, names, categories, kinds, readings, summaries)), values


def _column(
    name: str, categories: Any, kind: str, reading: Reading, summary: Summary | None
) -> Column:
    reading = Reading(is_duration=True) if kind == "m" else reading
    return Column(name, categories, kind == "M", summary is None, reading, summary)


def _encode_column(name: str, values: Values, out: Floats) -> tuple[Label, ...] | None:
    """Write the encoded values to `out`, and give the categories if the column has any."""
    if values.dtype.kind in "iufmM":
        out[:] = as_numbers(values)
        return None
    codes, categories = declare(values, name)
    if len(categories) > MAX_CATEGORIES:
        raise InputError(
            f"Column {name!r} has {len(categories):,} categories, past the limit of "
            f"{MAX_CATEGORIES:,}. If it is an ID or free text, leave it out."
        )
    if not isinstance(values, pd.Categorical) and (twice := spelt_twice(categories)):
        warn(f"Column {name!r} {MIXED.format(twice)}")
    out[:] = codes
    out[codes == MISSING] = np.nan
    return categories or None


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
