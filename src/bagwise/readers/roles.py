"""Giving a file's columns their roles: target, predictor, group or time."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bagwise.arrays import Floats
from bagwise.errors import InputError, counted, note, quoted, warn
from bagwise.files import PathLike
from bagwise.readers.opening import open_source
from bagwise.readers.options import FileOptions, find_all, find_column
from bagwise.readers.source import OpenedFile, read_all_rows
from bagwise.table.column_types import (
    as_categories,
    force_numbers,
    guess_values,
    key_codes,
    plain_categories,
)
from bagwise.table.convert import Values, array_of
from bagwise.table.raw_column import Converter, RawColumn
from bagwise.table.target import has_leading_zeros, holds_quantity, is_quantity
from bagwise.table.times import time_ranks


class Columns(NamedTuple):
    """The typed columns of the rows that have a target. Those among `keys` are IDs, and blank."""

    predictors: dict[str, Values]
    y: "pd.Series[Any]"
    weights: Floats | None
    groups: Values | None
    times: Floats | None
    keys: dict[str, Floats]
    used: tuple[str, ...]
    convert: Converter


def read_columns(data: PathLike, options: FileOptions, opened: OpenedFile | None = None) -> Columns:
    source = opened or open_source(data, options)
    options = _resolved(options, source)
    target, group, time = str(options.target), options.group, options.time
    as_typed = filter(
        None, [target, *options.nominal, *source.nominal, group, options.date_format and time]
    )
    block = read_all_rows(data, source, set(as_typed))
    convert = source.converter(options)

    def column(name: str) -> RawColumn:
        return RawColumn(name, block.columns[name], block.index)

    y = pd.Series(_target(column(target), source, options, convert), name=target)
    labelled = y.notna().to_numpy()
    if not labelled.any():
        raise InputError(
            f"The target {target!r} is blank in every row. Name another with --target."
        )
    is_number = options.task == "regression" or (
        options.task == "auto" and is_quantity(array_of(y))
    )
    if not labelled.all():
        what = "value" if is_number else "class"
        note(f"Dropped {counted((~labelled).sum(), 'row')} with no {what} in {target!r}.")
        block, y = block.take(labelled), y[labelled].reset_index(drop=True)
    if not is_number and y.dtype.kind == "f" and (y % 1 == 0).all() and y.abs().max() < 2**53:
        y = y.astype(np.int64)
    is_declared = isinstance(block.columns[target], pd.Categorical)  # Such classes may be rare.
    if not (is_number or is_declared):
        _warn_of_stray_classes(y, block.index)
    unused = {target, group, time, *options.ignore}
    keys: dict[str, Floats] = {}
    typed = {
        n: _predictor(column(n), source, options, convert, keys)
        for n in source.names
        if n not in unused
    }
    usable = {name: values for name, values in typed.items() if values is not None}
    if len(usable) == len(keys):
        raise InputError(f"'{data}' has no usable column besides the target {target!r}.")
    verbatim = group in options.nominal
    groups = None if group is None else as_categories(column(group), convert, as_typed=verbatim)
    times = None if time is None else _times(column(time), convert)
    return Columns(usable, y, block.weights, groups, times, keys, options.use, convert)


def _resolved(options: FileOptions, source: OpenedFile) -> FileOptions:
    """The options with every column under its exact name, and the target chosen."""
    names = source.names
    if len(names) == 1:
        raise InputError(
            f"Found only one column, {names[0][:60]!r}. If the file has more, say what stands "
            "between them, as in `--separator space`."
        )
    ignore, nominal, numeric, use = (
        find_all(each, names)
        for each in (options.ignore, options.nominal, options.numeric, options.use)
    )
    group, time = (
        None if name is None else find_column(name, names) for name in (options.group, options.time)
    )
    if options.target is None:
        taken = {group, time, *ignore, *source.ignored}
        free = [name for name in names if name not in taken]
        target = source.target or (free or names)[-1]
    else:
        target = find_column(options.target, names)
    if target in (group, time, *ignore):
        raise InputError(
            f"The target {target!r} cannot also be ignored or be the group or the time."
        )
    if both := [name for name in nominal if name in numeric]:
        raise InputError(f"{quoted(both)} cannot be both nominal and numeric.")
    chosen = {*nominal, *numeric, *use}
    ignore += [name for name in source.ignored if name not in chosen]
    roles: dict[str, Any] = {"ignore": ignore, "nominal": nominal, "numeric": numeric, "use": use}
    return replace(options, target=target, group=group, time=time, **roles)


def _target(
    column: RawColumn, source: OpenedFile, options: FileOptions, convert: Converter
) -> Values:
    """Categories, or else numbers, so that a continuous target can be recognised."""
    if column.name in options.nominal:
        if options.task == "regression":
            raise InputError(f"The target {column.name!r} cannot be both nominal and a number.")
        return as_categories(column, convert, as_typed=True)
    if column.name in options.numeric or column.values.dtype.kind in "iuf":
        return force_numbers(column, convert)
    is_declared = source.declared or column.name in source.nominal
    is_text = column.values.dtype == object and not is_declared
    if options.task == "regression" or (
        is_text and options.task == "auto" and holds_quantity(column, convert)
    ):
        return convert.numbers(column)
    if is_text:
        numbers = convert.try_numbers(column)
        is_code = has_leading_zeros(column)
        words = np.isnan(numbers.values) & ~convert.blank(column)
        if not (is_code or numbers.unit or words.any() or np.isnan(numbers.values).all()):
            return convert.accept_numbers(column, numbers)
    return as_categories(column, convert)


def _warn_of_stray_classes(y: "pd.Series[Any]", index: pd.Index) -> None:
    """Warn of a class with one or two rows, which may be a note, a header or a typing error."""
    codes = pd.factorize(y)[0]
    sizes = np.bincount(codes)[codes]
    stray = np.flatnonzero((sizes <= 2) & ~y.duplicated().to_numpy())
    if len(stray) and len(y) > 10 and np.median(sizes) >= 5:
        found = [f"{str(y[row])[:40]!r} ({index.name} {index[row]})" for row in stray[:3]]
        more = f" and {len(stray) - 3:,} more" * (len(stray) > 3)
        warn(
            f"In {y.name!r}, only one or two rows have the class {', '.join(found)}{more}. "
            "If such a row is a stray note, a header or a typing error, correct or remove it."
        )


def _times(column: RawColumn, convert: Converter) -> Floats:
    values, date_format = column.values, convert.date_format
    is_number = values.dtype.kind in "iuf"
    if values.dtype == object and np.isnat(convert.try_dates(column).values).all():
        is_number = all(~np.isnan(convert.try_numbers(column).values) | convert.blank(column))
    if is_number:
        values = convert.numbers(column)
    return time_ranks(values, column.name, column.index, date_format)


def _predictor(
    column: RawColumn,
    source: OpenedFile,
    options: FileOptions,
    convert: Converter,
    keys: dict[str, Floats],
) -> Values | None:
    """The typed column, or None if it is empty and has no name. An ID goes to `keys`."""
    name = column.name
    if name in options.nominal:
        return as_categories(column, convert, as_typed=True)
    if name in options.numeric:
        return force_numbers(column, convert)
    if (categories := plain_categories(column, convert)) is not None:
        return categories
    if name in source.nominal:
        return as_categories(column, convert)
    values = guess_values(column, convert)
    key, may_be_key = None, name not in options.use
    if values is None:
        key = key_codes(column, convert) if may_be_key and column.values.dtype == object else None
        if key is None:
            return as_categories(column, convert)
    elif name in source.unnamed:
        if pd.isna(values).all():
            return None
        has_header = len(source.unnamed) < len(source.names)
        if may_be_key and has_header and name == source.names[0] and pd.Index(values).is_unique:
            key = np.arange(len(values), dtype=np.float64)
    if key is None:
        return values
    keys[name] = key
    return np.full(len(key), np.nan)
