"""A large sparse matrix as a table: its `values` are left empty, and its `source` is the matrix."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bagwise.arrays import Floats, Indices
from bagwise.errors import InputError
from bagwise.table.convert import infinite_value, is_matrix
from bagwise.table.limits import MAX_VALUES
from bagwise.table.table import Table

MAX_SPARSE_COLUMNS = 5_000_000  # Each has a name and a record, whether or not it has a value.
# A smaller or fuller matrix is made dense, which is quicker and needs no kernels of its own.
_FEWEST_VALUES = 10_000_000
_FULLEST = 0.1
_VALUES_PER_BLOCK = 2_000_000
_COST_OF_A_STORED_VALUE = 50


def is_sparse(table: Table) -> bool:
    return not len(table.values) and is_matrix(table.source)


def cannot_be_dense(X: Any) -> bool:
    return is_matrix(X) and math.prod(X.shape) > MAX_VALUES


def is_better_sparse(X: Any) -> bool:
    n_values = math.prod(X.shape) if is_matrix(X) else 0
    return cannot_be_dense(X) or (n_values > _FEWEST_VALUES and X.nnz < _FULLEST * n_values)


def share_of_work(table: Table) -> float:
    """Roughly what a fit costs, as a share of what it would on the dense table."""
    if not is_sparse(table):
        return 1.0
    return min(1.0, _COST_OF_A_STORED_VALUE * table.source.nnz / math.prod(table.source.shape))


def checked(table: Table) -> Table:
    """Refuse what encoding would have refused, and sum the matrix's duplicate entries."""
    matrix = table.source
    if not matrix.has_canonical_format:
        matrix = matrix.astype(np.float64)
        matrix.sum_duplicates()
    for at in np.flatnonzero(np.isinf(matrix.data))[:1]:
        row = matrix.indptr.searchsorted(at, "right")
        raise infinite_value(table.schema.names[matrix.indices[at]], row)
    return replace(table, source=matrix)


def check_width(X: Any) -> None:
    if X.shape[-1] > MAX_SPARSE_COLUMNS:
        raise InputError(
            f"The matrix has {X.shape[-1]:,} columns, past the limit of {MAX_SPARSE_COLUMNS:,}."
        )


def too_large_for(names: Sequence[str], X: Any) -> str:
    return (
        f"{', '.join(names)} cannot take a sparse matrix, and made dense its {X.shape[0]:,} rows "
        f"and {X.shape[-1]:,} columns would be past the limit of {MAX_VALUES:,} values. "
        "tree, c45, reptree, random-tree, stump and scikit-learn's classifiers can take it."
    )


def dense_blocks(matrix: Any, columns: Indices) -> Iterator[tuple[slice, Floats]]:
    """Yield some columns as (columns, rows), in one array that is valid until the next block."""
    kept = matrix[:, columns]
    step = max(1, min(kept.shape[0], _VALUES_PER_BLOCK // len(columns)))
    values = np.zeros((len(columns), step))
    for start in range(0, kept.shape[0], step):
        starts = kept.indptr[start : start + step + 1]
        own = slice(starts[0], starts[-1])
        at = kept.indices[own], np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        values[at] = kept.data[own]
        yield slice(start, start + len(starts) - 1), values
        values[at] = 0
