"""Reading the caller's containers as rows, and their cells as numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Floats
from bagwise.errors import InputError
from bagwise.table.schema import Column

_TILE_ROWS = 1024  # Transposing a tile at a time keeps both sides in the cache.


def as_rows(X: Any) -> Any:
    """Give X as a data frame, a numeric array or a CSR matrix, with two axes."""
    if isinstance(X, pd.DataFrame):
        return X
    if hasattr(X, "tocsr"):
        return X.tocsr()
    if hasattr(X, "to_pandas"):
        return X.to_pandas()
    if isinstance(X, np.ma.MaskedArray) and X.ndim == 2:
        return pd.DataFrame(X)  # Masked cells become blanks.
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
    # NumPy turns the numbers in a list into text when any cell is text.
    cells = np.asarray(X, dtype=object)
    if any(isinstance(cell, str) or cell is pd.NA for cell in cells.flat):
        return pd.DataFrame(cells).infer_objects()
    return cells.astype(np.float64)


def matrix_numbers(cells: Any) -> Floats:
    """Give a numeric array or a sparse matrix as (columns, rows)."""
    if hasattr(cells, "toarray"):
        return np.ascontiguousarray(cells.T.astype(np.float64).toarray(order="C"))
    values = np.empty(cells.shape[::-1])
    for start in range(0, len(cells), _TILE_ROWS):
        values[:, start : start + _TILE_ROWS] = cells[start : start + _TILE_ROWS].T
    return values


def check_finite(values: Floats, names: Sequence[str]) -> None:
    infinite = np.isinf(values)
    if infinite.any():
        column, row = np.argwhere(infinite)[0]
        raise InputError(
            f"Column {names[column]!r}, row {row + 1}: the value is infinite (inf). "
            "Replace it with a number, or leave it blank."
        )


def column_numbers(cells: "pd.Series[Any]", column: Column) -> Floats:
    kind = cells.dtype.kind
    if kind == "c":
        raise InputError(f"Column {column.name!r}: Complex data not supported.")
    if kind in "biuf":
        if isinstance(cells.dtype, np.dtype):
            return cells.to_numpy()
        return cells.to_numpy(np.float64, na_value=np.nan)
    if kind == "m":
        return cells.to_numpy() / np.timedelta64(1, "D")
    if column.is_date:
        dates = pd.to_datetime(cells, errors="coerce", format="ISO8601", utc=True)
        numbers = (dates - pd.Timestamp(0, unit="s", tz="UTC")) / pd.Timedelta(days=1)
    else:
        numbers = pd.to_numeric(cells.astype(object), errors="coerce")
    for row in np.flatnonzero(numbers.isna().to_numpy() & cells.notna().to_numpy()):
        if str(cells.iloc[row]).strip():
            expected = "a date such as 2024-12-31" if column.is_date else "a number"
            raise InputError(
                f"Column {column.name!r}, row {row + 1}: {cells.iloc[row]!r} is not {expected}."
            )
    return np.asarray(numbers, dtype=np.float64)
