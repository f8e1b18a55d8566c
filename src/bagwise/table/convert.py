"""Reading the caller's containers as rows, and their columns as numbers."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from bagwise.arrays import Array, Floats
from bagwise.errors import InputError

Values: TypeAlias = Array | ExtensionArray
"""One column, without the cost of a Series."""

_NUMERIC_OBJECTS = {"floating", "integer", "mixed-integer-float", "decimal", "empty"}
_TILE_ROWS = 1024  # Transposing a tile at a time keeps both sides in the cache.


def is_dicts(X: Any) -> bool:
    return isinstance(X, list | tuple) and len(X) > 0 and isinstance(X[0], Mapping)


def is_matrix(X: Any) -> bool:
    """Whether X is SciPy's sparse kind. A frame would search its columns for the name."""
    return hasattr(type(X), "tocsr")


def as_frame(X: Any) -> Any:
    """Turn another library's frame, lazy or not, into pandas'. Anything else stays as it is."""
    if isinstance(X, pd.DataFrame | pd.Series | np.ndarray | list | tuple):
        return X
    import narwhals.stable.v2 as nw

    frame = nw.from_native(X, pass_through=True)
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    return frame.to_pandas() if isinstance(frame, nw.DataFrame) else X


def as_rows(X: Any) -> Any:
    """Give X as a data frame, a numeric array or a CSR matrix, with two axes."""
    if isinstance(X, pd.DataFrame):
        return X
    if is_dicts(X):
        return pd.DataFrame(list(X))
    if isinstance(X, Mapping) and not is_matrix(X):
        raise InputError("X is a dict. Pass [X] for one row, or pd.DataFrame(X) for columns.")
    if is_matrix(X):
        return (X.reshape(1, -1) if X.ndim == 1 else X).tocsr()
    if isinstance(X := as_frame(X), pd.DataFrame):
        return X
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


def infinite_value(column: str, row: int) -> InputError:
    return InputError(
        f"Column {column!r}, row {row}: the value is infinite (inf). "
        "Replace it with a number, or leave it blank."
    )


def plain_array(values: Values) -> Values:
    """Give numbers, dates, periods and durations of any dtype in NumPy's. The rest is unchanged."""
    kind = values.dtype.kind
    if kind == "c":
        raise InputError("Complex data not supported.")
    if isinstance(values.dtype, pd.StringDtype | pd.CategoricalDtype) or kind == "b":
        return values
    if kind != "O" and isinstance(values, np.ndarray):
        return values
    held = pd.api.types.infer_dtype(np.asarray(values, object)) if kind == "O" else ""
    if kind in "iuf" or held in _NUMERIC_OBJECTS:
        return pd.Series(values).to_numpy(np.float64, na_value=np.nan)
    if held == "period":
        return pd.PeriodIndex(pd.Series(values)).to_timestamp().to_numpy()
    if kind == "m" or held.startswith("timedelta"):
        return pd.to_timedelta(pd.Series(values)).to_numpy()
    if kind == "M":
        return pd.to_datetime(pd.Series(values), utc=True).dt.tz_localize(None).to_numpy()
    return values


def as_numbers(values: Values) -> Array:
    """Give numbers as they are, durations as days, and dates as days since 1970."""
    if values.dtype.kind in "mM":
        zero = np.datetime64(0, "s") if values.dtype.kind == "M" else np.timedelta64(0, "s")
        return (np.asarray(values) - zero) / np.timedelta64(1, "D")
    return values if isinstance(values, np.ndarray) else values.to_numpy(float, na_value=np.nan)
