"""Reading the caller's containers as rows, and their columns as numbers."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from bagwise.arrays import Array, Floats
from bagwise.errors import InputError
from bagwise.table.schema import Column

Values: TypeAlias = Array | ExtensionArray
"""One column, without the cost of a Series."""

_TILE_ROWS = 1024  # Transposing a tile at a time keeps both sides in the cache.


def is_dicts(X: Any) -> bool:
    return isinstance(X, list | tuple) and len(X) > 0 and isinstance(X[0], Mapping)


def is_matrix(X: Any) -> bool:
    """Whether X is SciPy's sparse kind. A frame would search its columns for the name."""
    return hasattr(type(X), "tocsr")


def as_rows(X: Any) -> Any:
    """Give X as a data frame, a numeric array or a CSR matrix, with two axes."""
    if isinstance(X, pd.DataFrame):
        return X
    if is_dicts(X):
        return pd.DataFrame(list(X))
    if isinstance(X, Mapping) and not is_matrix(X):
        raise InputError("X is a dict. Pass [X] for one row, or pd.DataFrame(X) for columns.")
    if is_matrix(X):
        return X.tocsr()
    if hasattr(X, "to_pandas"):
        return X.to_pandas()
    if isinstance(X, np.ma.MaskedArray) and X.ndim == 2:
        return pd.DataFrame(X)  # Masked values become blanks.
    rows = np.asarray(X)
    if rows.ndim != 2:
        raise InputError(
            f"X must have rows and columns, but has shape {rows.shape}. Reshape your data: "
            "X.reshape(1, -1) for one row, X.reshape(-1, 1) for one column."
        )
    if rows.dtype.kind in "biuf":
        return rows
    if rows.dtype.kind == "c":
        raise InputError("Complex data not supported.")
    # NumPy turns the numbers in a list into text when any value is text.
    rows = np.asarray(X, dtype=object)
    if any(isinstance(value, str) or value is pd.NA for value in rows.flat):
        return pd.DataFrame(rows).infer_objects()
    return rows.astype(np.float64)


def array_of(series: "pd.Series[Any]") -> Values:
    return series.to_numpy() if isinstance(series.dtype, np.dtype) else series.array


def column_arrays(frame: pd.DataFrame) -> list[Values]:
    """The columns, to be read only. By pandas' public API, one row takes four times as long."""
    if arrays := getattr(pd.DataFrame, "_iter_column_arrays", None):
        return list(arrays(frame))
    return [array_of(series) for _, series in frame.items()]


def to_list(values: Any) -> list[Any]:
    """An array or an index as a list. Arrow gives its own text faster than pandas does."""
    array = values.array if isinstance(values, pd.Index) else values
    if isinstance(array, pd.arrays.ArrowStringArray):
        return array.__arrow_array__().to_pylist()
    return values.tolist()


def matrix_numbers(matrix: Any) -> Floats:
    """Give a numeric array or a sparse matrix as (columns, rows)."""
    if hasattr(matrix, "toarray"):
        return np.ascontiguousarray(matrix.T.astype(np.float64).toarray(order="C"))
    values = np.empty(matrix.shape[::-1])
    for start in range(0, len(matrix), _TILE_ROWS):
        values[:, start : start + _TILE_ROWS] = matrix[start : start + _TILE_ROWS].T
    return values


def check_finite(values: Floats, names: Sequence[str]) -> None:
    infinite = np.isinf(values)
    if infinite.any():
        column, row = np.argwhere(infinite)[0]
        raise InputError(
            f"Column {names[column]!r}, row {row + 1}: the value is infinite (inf). "
            "Replace it with a number, or leave it blank."
        )


def column_numbers(values: Values, column: Column) -> Array:
    """Give a numeric column as numbers, and dates and durations as days."""
    kind = values.dtype.kind
    if kind == "c":
        raise InputError(f"Column {column.name!r}: Complex data not supported.")
    if kind in "biuf":
        return values if isinstance(values, np.ndarray) else values.to_numpy(float, na_value=np.nan)
    if kind == "M" and column.is_date and isinstance(values.dtype, np.dtype):
        return (np.asarray(values) - np.datetime64(0, "s")) / np.timedelta64(1, "D")
    series = pd.Series(values)
    if kind == "m":
        return series.to_numpy() / np.timedelta64(1, "D")
    if column.is_date:
        # pandas may take a number for a time since 1970, in a unit of its own choice.
        texts = series.astype("string") if kind == "O" else series
        dates = pd.to_datetime(texts, errors="coerce", format="ISO8601", utc=True)
        numbers = (dates - pd.Timestamp(0, unit="s", tz="UTC")) / pd.Timedelta(days=1)
    else:
        numbers = pd.to_numeric(series.astype(object), errors="coerce")
    for row in np.flatnonzero(numbers.isna().to_numpy() & series.notna().to_numpy()):
        if str(series.iloc[row]).strip():
            expected = "a date such as 2024-12-31" if column.is_date else "a number"
            raise InputError(
                f"Column {column.name!r}, row {row + 1}: {series.iloc[row]!r} is not {expected}."
            )
    return np.asarray(numbers, dtype=np.float64)
