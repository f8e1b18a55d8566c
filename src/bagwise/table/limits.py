"""The largest and smallest tables that bagwise takes on."""

import numpy as np

from bagwise.errors import InputError, counted
from bagwise.table.table import Table

MAX_VALUES = 250_000_000  # Eight times CoverType: 2 GB once encoded.
MAX_CLASSES = 1_000
MAX_CATEGORIES = 10_000
MAX_TARGET = 1e30  # Held-out residuals are kept as float32.
MIN_ROWS = 10  # One for each fold of a cross-validation.


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_VALUES:
        raise InputError(
            f"The table has at least {rows:,} rows and {columns:,} columns, past the limit of "
            f"{MAX_VALUES:,} cells. Use a sample of the rows or fewer columns."
        )


def check_learnable(table: Table) -> None:
    """Refuse a table on which no model can be judged."""
    present = np.flatnonzero(table.class_totals())
    y = table.y if table.weights is None else table.y[table.weights > 0]
    if table.schema.is_regression and np.ptp(y) < 1 / MAX_TARGET:
        raise InputError(
            f"The target {table.schema.target!r} is {y[0]:g} in every row. "
            "Is another column the target?"
        )
    if len(present) == 1:
        raise InputError(
            f"The target {table.schema.target!r} has only one class, "
            f"{table.schema.classes[present[0]]!r}. Is another column the target?"
        )
    if table.n_rows < MIN_ROWS:
        raise InputError(
            f"The table has only {counted(table.n_rows, 'row')} with a target. "
            f"At least {MIN_ROWS} are needed."
        )
