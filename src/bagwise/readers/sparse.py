"""A large LIBSVM file as a sparse table. Options that pick out columns need it dense."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Array
from bagwise.readers.options import Options
from bagwise.readers.source import Source
from bagwise.table.encode import make_table
from bagwise.table.labelled import class_codes, with_classes
from bagwise.table.names import find_columns
from bagwise.table.schema import Column, Schema
from bagwise.table.sparse import checked, is_better_sparse
from bagwise.table.table import Table


def sparse_table(source: Source, options: Options) -> Table | None:
    """The table to learn from, or None if the file is to be read as any other."""
    if (found := _matrix(source, options)) is None:
        return None
    X, y, _ = found
    table = make_table(X, y, encode=False)
    schema = replace(table.schema, columns=tuple(map(Column, source.names[:-1])), named=True)
    return checked(replace(table, schema=schema))


def sparse_rows(source: Source, options: Options, schema: Schema, labelled: bool) -> Table | None:
    """The same for rows in a model's schema."""
    if not (schema.named and schema.all_numeric) or (found := _matrix(source, options)) is None:
        return None
    X, y, lines = found
    own = X[:, find_columns(schema.names, source.names[:-1])]
    table = checked(Table(schema, np.empty((0, len(y))), source=own))
    return with_classes(table, class_codes(schema, y, lines), None) if labelled else table


def _matrix(source: Source, options: Options) -> tuple[Any, Array, pd.Index] | None:
    if source.matrix is None or options != Options(encoding=options.encoding):
        return None
    X, y, lines = source.matrix()
    is_whole = (y % 1 == 0).all() and np.abs(y).max() < 2**53
    return (X, y.astype(np.int64) if is_whole else y, lines) if is_better_sparse(X) else None
