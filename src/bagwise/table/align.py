"""From new rows to a table in the schema of a fitted model."""

import difflib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from bagwise.errors import InputError, quoted
from bagwise.table.convert import (
    as_rows,
    column_arrays,
    is_dicts,
    is_matrix,
    matrix_numbers,
    to_list,
)
from bagwise.table.limits import check_size
from bagwise.table.row_encoder import RowEncoder
from bagwise.table.schema import Schema
from bagwise.table.table import Table


def align_rows(schema: Schema, X: Any, *, encode: bool = True, strict: bool = False) -> Table:
    """Encode rows to be predicted. Frames and dicts are matched by name, and arrays by position.

    If `strict`, rows that would be misread are refused, and otherwise they are warned of.
    Without `encode` the values are left unread, for a scikit-learn member that takes `X` itself.
    """
    encoder = RowEncoder(schema, strict)
    arrays: Sequence[Any] | None = None
    if is_dicts(X):
        arrays = _dict_columns(schema, X, encoder)
        if not encode:
            blanked = ([np.nan if value is None else value for value in each] for each in arrays)
            X = pd.DataFrame(dict(zip(schema.names, blanked, strict=True)))
            X = X if schema.named else X.set_axis(range(schema.n_columns), axis=1)
        n_rows = len(X)
    else:
        X = as_rows(X)
        n_rows, order = X.shape[0], _column_order(schema, X)
        if encode and isinstance(X, pd.DataFrame):
            arrays = column_arrays(X)
            arrays = arrays if order is None else [arrays[at] for at in order]
        elif order is not None and not isinstance(X, pd.DataFrame):
            X = X[:, order]
        elif order is not None:
            pairs = zip(X.columns[order], schema.names, strict=True)
            labels = [name if isinstance(own, str) and schema.named else own for own, name in pairs]
            X = X.iloc[:, order].set_axis(labels, axis=1)
    check_size(n_rows, schema.n_columns * encode)
    if not encode:
        values = np.empty((0, n_rows))
    elif arrays is None and schema.all_numeric and not schema.has_times:
        values = matrix_numbers(X)
        encoder.check(values, values)
    else:
        values = encoder.encode(arrays or list(X.T.toarray() if is_matrix(X) else X.T))
    encoder.report()
    return Table(schema, values, source=None if encode else X)


def _column_order(schema: Schema, X: Any) -> list[int] | None:
    """The index in X of each of the schema's columns, or None if they are in place."""
    if isinstance(X, pd.DataFrame) and schema.named:
        labels = to_list(X.columns)
        if tuple(labels) == schema.names:
            return None
        # Labels that are not text count as names only if they are the model's own.
        if any(isinstance(each, str) for each in labels) or {*schema.names} <= {*map(str, labels)}:
            return find_columns(schema.names, labels)
    if isinstance(X, pd.DataFrame) and schema.numbered and X.columns.isin(schema.positions).any():
        return find_columns(list(map(str, schema.positions)), to_list(X.columns))
    if schema.ignored and X.shape[1] == schema.n_columns + len(schema.ignored):
        return schema.positions
    if X.shape[1] != schema.n_columns:
        raise InputError(
            f"X has {X.shape[1]} features, but bagwise is expecting {schema.n_columns} "
            "features as input."
        )
    return None


def _dict_columns(schema: Schema, rows: Sequence[Any], encoder: RowEncoder) -> list[Sequence[Any]]:
    """The values of each of the schema's columns. An absent key is refused, or gives None."""
    if set(map(type, rows)) == {dict}:  # A defaultdict would invent what is absent.
        with suppress(KeyError):
            return [[row[name] for row in rows] for name in schema.names]
    matched: dict[tuple[Any, ...], list[Any]] = {}
    ordered = []
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping):
            raise InputError(f"Row {number} is a {type(row).__name__}, and others are dicts.")
        if (keys := tuple(row)) not in matched:
            matched[keys] = _match_keys(schema.names, keys)
        values = [*row.values(), None]
        ordered.append([values[at] for at in matched[keys]])
    lacking = {column for found in matched.values() for column, at in enumerate(found) if at < 0}
    columns = [schema.columns[at] for at in sorted(lacking)]
    if absent := [each.name for each in columns if not each.always_blank]:
        message = f"A row has no {quoted(absent)}, which the model needs. For missing, give None."
        encoder.refuse("", message)
    return list(zip(*ordered, strict=True))


def _match_keys(names: Sequence[str], keys: Sequence[Any]) -> list[int]:
    """The index of each name's key, or -1. A key that seems misspelt is refused."""
    found = locate(names, keys)
    present = [name for name, indices in zip(names, found, strict=True) if indices]
    used = set(find_columns(present or names, keys))
    spare = [str(key) for at, key in enumerate(keys) if at not in used]
    for name, indices in zip(names, found, strict=True):
        if not indices and (near := difflib.get_close_matches(name, spare, n=1, cutoff=0.8)):
            raise absent_columns([name], near)
    return [indices[0] if indices else -1 for indices in found]


def locate(wanted: Sequence[str], offered: Sequence[object]) -> list[list[int]]:
    """The indices that could be each name: exactly or, failing that, but for case and padding."""
    exact, loose = defaultdict(list), defaultdict(list)
    taken = set(wanted)
    for index, name in enumerate(map(str, offered)):
        exact[name].append(index)
        if name not in taken:
            loose[name.strip().casefold()].append(index)
    return [exact[name] or loose[name.strip().casefold()] for name in wanted]


def find_columns(wanted: Sequence[str], offered: Sequence[object]) -> list[int]:
    """The one index of each name."""
    indices = locate(wanted, offered)
    if absent := [name for name, found in zip(wanted, indices, strict=True) if not found]:
        used = {index for found in indices for index in found}
        raise absent_columns(absent, [str(n) for at, n in enumerate(offered) if at not in used])
    for name, found in zip(wanted, indices, strict=True):
        if len(found) > 1:
            raise InputError(f"More than one column could be {name!r}. Rename or drop the others.")
    return [found[0] for found in indices]


def absent_columns(absent: list[str], spare: list[str]) -> InputError:
    by_folded = {name.casefold(): name for name in spare}
    near = difflib.get_close_matches(absent[0].casefold(), by_folded, n=1) * (len(absent) == 1)
    hint = f" Did you mean {by_folded[near[0]]!r}?" if near else ""
    others = f" The columns that it does not use are {quoted(spare)}." * bool(spare and not near)
    it = "it" if len(absent) == 1 else "them"
    return InputError(
        f"The data has no column {quoted(absent)}.{hint} The model needs {it}: add {it} or, if "
        f"the name has changed, rename {it}.{others}"
    )
