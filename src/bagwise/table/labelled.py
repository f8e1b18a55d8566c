"""New rows with their true classes or numbers, on which a model is scored."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Array
from bagwise.errors import InputError, quoted
from bagwise.table.align import align_rows
from bagwise.table.convert import Values, array_of, as_rows
from bagwise.table.encode import checked_weights, group_codes, per_row, without_unlabelled
from bagwise.table.labels import UNSEEN, match
from bagwise.table.raw_column import Converter
from bagwise.table.schema import Schema
from bagwise.table.spelling import NO_NUMBER, as_text
from bagwise.table.table import Table
from bagwise.table.target import target_numbers
from bagwise.table.times import time_ranks


def align_labelled(
    schema: Schema,
    X: Any,
    y: Any,
    *,
    weights: Any = None,
    groups: Any = None,
    times: Any = None,
    encode: bool = True,
    strict: bool = False,
) -> Table:
    """Encode rows to be scored, as `align_rows` does, with their true classes and weights."""
    if y is None:
        raise InputError(
            f"Scoring needs each row's true class or value, {schema.target!r}. Pass it as y."
        )
    table = align_rows(schema, X, encode=encode, strict=strict)
    if table.n_rows == 0:
        raise InputError("The table has no rows.")
    X = as_rows(X)
    index = pd.RangeIndex(1, table.n_rows + 1, name="row")
    codes = encode_target(schema, array_of(per_row("y", y, X)), index, Converter(schema.missing))
    if weights is not None:
        weights = per_row("sample_weight", weights, X)
    if groups is not None:
        table = replace(table, groups=group_codes(per_row("groups", groups, X)))
    if times is not None:
        when = array_of(per_row("time", times, X))
        table = replace(table, times=time_ranks(when, "time", index))
    return with_target(table, codes, weights)


def encode_target(schema: Schema, labels: Values, index: pd.Index, convert: Converter) -> Array:
    """Encode true targets. An unknown class is refused: dropping its rows would raise the score."""
    if schema.is_regression:
        return target_numbers(labels, schema.target, index, convert)
    codes = match(labels, schema.target, schema.classes, NO_NUMBER | convert.spellings)
    if (codes == UNSEEN).any():
        row = int((codes == UNSEEN).argmax())
        raise InputError(
            f"The class in {index.name} {index[row]} is {as_text(labels[row])[:60]!r}, which the "
            f"model has never seen. It knows {quoted(schema.classes)}. Correct or remove such rows."
        )
    return codes.astype(np.int32)


def with_target(table: Table, codes: Array, weights: Any) -> Table:
    checked = None if weights is None else checked_weights(weights)
    return without_unlabelled(replace(table, y=codes, weights=checked))
