"""Converting a table to the input that a user's scikit-learn estimator gets."""

from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer

from bagwise.arrays import Array, Floats, Ints
from bagwise.table.limits import check_size
from bagwise.table.table import Table

_ROWS_FOR_TYPICAL = 1_000


class InputForm(IntEnum):
    SOURCE = 0  # The caller's own frame or array.
    FRAME = 1  # A file's columns by name, for a pipeline that picks among them.
    ONE_HOT = 2  # A file's columns as numbers with no blanks, for any other estimator.


def input_form(estimator: Any, table: Table) -> InputForm:
    if table.source is not None:
        return InputForm.SOURCE
    return InputForm.FRAME if picks_columns(estimator) else InputForm.ONE_HOT


def picks_columns(estimator: Any) -> bool:
    parts = estimator.get_params(deep=True).values()
    return any(isinstance(part, ColumnTransformer) for part in parts)


def member_input(form: InputForm, table: Table, columns: Ints, means: Floats) -> Any:
    if form == InputForm.ONE_HOT:
        return _one_hot(table, columns, means)
    X = table.source if form == InputForm.SOURCE else as_frame(table)
    if np.array_equal(columns, np.arange(table.schema.n_columns)):
        return X
    if not isinstance(X, pd.DataFrame):
        return X[:, columns]
    # scikit-learn refuses a frame in which a name repeats.
    drawn = X.iloc[:, columns]
    return drawn if drawn.columns.is_unique else drawn.set_axis(range(len(columns)), axis=1)


def typical_source(table: Table) -> Array:
    """An array of one object: a row of the columns' medians or modes, in X's own types."""
    source = table.take(slice(None, None, 1 + table.n_rows // _ROWS_FOR_TYPICAL)).source
    found = np.empty(1, dtype=object)
    if hasattr(source, "toarray"):
        found[0] = np.zeros((1, source.shape[1]))
    else:
        row = pd.concat([_typical(each) for _, each in pd.DataFrame(source).items()], axis=1)
        found[0] = row if isinstance(source, pd.DataFrame) else row.to_numpy(source.dtype)
    return found


def _typical(column: "pd.Series[Any]") -> "pd.Series[Any]":
    known = column.dropna() if column.notna().any() else column
    if column.dtype.kind in "iufmM":
        return known.sort_values().iloc[[len(known) // 2]].reset_index(drop=True)
    codes = known.astype(str).factorize(use_na_sentinel=False)[0]
    return known.iloc[[int(np.argmax(codes == np.bincount(codes).argmax()))]].reset_index(drop=True)


def numeric_means(table: Table, columns: Ints) -> Floats:
    values = table.values[columns]
    return np.nansum(values, axis=1) / np.maximum(1, (~np.isnan(values)).sum(axis=1))


def _one_hot(table: Table, columns: Ints, means: Floats) -> Floats:
    """A blank number becomes the member's mean, and a blank category sets no indicator."""
    arities = table.schema.arities[columns]
    check_size(table.n_rows, int(np.maximum(arities, 1).sum()))
    parts = [
        values[:, None] == np.arange(arity) if arity else np.where(np.isnan(values), mean, values)
        for values, arity, mean in zip(table.values[columns], arities, means, strict=True)
    ]
    return np.column_stack(parts).astype(np.float64)


def as_frame(table: Table) -> pd.DataFrame:
    def decoded(values: Floats, categories: Any) -> Any:
        if categories is None:
            return values
        return pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(int), categories)

    pairs = zip(table.schema.columns, table.values, strict=True)
    return pd.DataFrame({column.name: decoded(cells, column.categories) for column, cells in pairs})
