"""From DATA to predictors and a target."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from bagwise import defaults
from bagwise.errors import InputError, as_argument, counted, note, warn
from bagwise.files import PathLike
from bagwise.readers.libsvm import sparse_table
from bagwise.readers.opening import open_source
from bagwise.readers.options import FileOptions, find_all
from bagwise.readers.roles import read_columns
from bagwise.readers.source import read_all_rows
from bagwise.table.column_types import guess_values
from bagwise.table.encode import checked_weights, declare_columns, group_codes
from bagwise.table.frames import note_readings
from bagwise.table.raw_column import RawColumn
from bagwise.table.schema import Schema
from bagwise.table.spelling import as_text
from bagwise.table.table import Table
from bagwise.table.target import FEW_VALUES, declare_target

_MOST_UNCOPIED_COLUMNS = 90  # pandas warns of a fragmented frame when it has many separate arrays.


def read_data(
    source: PathLike,
    *,
    target: str | None = None,
    task: str = defaults.TASK,
    return_weights: bool = False,
    ignore: str | Sequence[str] = (),
    nominal: str | Sequence[str] = (),
    numeric: str | Sequence[str] = (),
    missing: str | Sequence[str] = (),
    sheet: str | int | None = None,
    header: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
) -> tuple[Any, ...]:
    """Read a table, as tidy or untidy as it was saved.

    Whatever had to be guessed or left out is reported as a `BagwiseNote`. A file that is faulty,
    ambiguous or past a limit raises `InputError`, with the line and the remedy.

    Parameters
    ----------
    source : str or path-like
        A CSV, TSV or ARFF file (each also gzipped), an xlsx or Parquet file, ``"openml:ID"``, or
        one of ``"iris"``, ``"wine"``, ``"wdbc"``, ``"digits"``, ``"waveform"``, ``"led"`` and
        ``"monks"``.
    target : str, optional
        The column that is to be predicted. By default the last one, or OpenML's choice.
    task : {"auto", "classification", "regression"}, default="auto"
        Whether the target is classes or a number, as in `advise`.
    return_weights : bool, default=False
        Also return the row weights, which are 1 unless an ARFF file gives others.
    ignore : str or sequence of str, default=()
        Columns to leave out.
    nominal : str or sequence of str, default=()
        Columns to read as categories, spelled as they are, even if they look like numbers or IDs.
    numeric : str or sequence of str, default=()
        Columns to read as numbers, in which any word counts as missing.
    missing : str or sequence of str, default=()
        Further ways in which the file writes a missing value, such as ``"-999"``.
    sheet : str or int, optional
        A workbook's sheet, by name or by number from 1. By default the largest.
    header : int, optional
        The line or row that holds the column names, counted from 1, or 0 if there is none.
    separator : str, optional
        The character between fields, or ``"tab"`` or ``"space"``.
    decimal : {".", ","}, optional
        The decimal mark.
    date_format : str, optional
        How dates are written, such as ``"%d/%m/%Y"``.
    encoding : str, optional
        A text file's encoding. UTF-8, UTF-16, UTF-32 and cp1252 are found without it.

    Returns
    -------
    X : DataFrame of shape (n_rows, n_predictors)
        Numbers are float64, dates are datetimes, and nominal columns are categoricals in declared
        order, or in sorted order where the format declares none.
    y : Series of shape (n_rows,)
        Floats for a numeric target. Classes are categorical, unless they are numbers. Rows with
        no target are dropped.
    weights : ndarray of shape (n_rows,)
        Only with `return_weights`.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("iris")
    >>> X.shape, list(y.cat.categories)
    ((150, 4), ['setosa', 'versicolor', 'virginica'])
    """
    options = FileOptions.of(
        target=target,
        task=task,
        ignore=ignore,
        nominal=nominal,
        numeric=numeric,
        missing=missing,
        sheet=sheet,
        header=header,
        separator=separator,
        decimal=decimal,
        date_format=date_format,
        encoding=encoding,
    )
    predictors, y, weights, _, _, keys, _, convert = read_columns(source, options)
    for name in keys:
        del predictors[name]
        note(
            f"Left out column {name!r}, which looks like an ID, a row number or free text. "
            f"To keep it, as for groups, pass --nominal {as_argument(name)}."
        )
    X = pd.DataFrame(predictors, copy=len(predictors) >= _MOST_UNCOPIED_COLUMNS)
    note_readings(X, {name: convert.reading(name) for name in predictors}, convert.missing)
    return (X, y, weights) if return_weights else (X, y)


def read_table(data: PathLike, *, sparse: bool = False, **options: Any) -> Table:
    """Read and encode a table to learn from, with its row weights, groups and times.

    With `sparse`, a large LIBSVM file stays sparse.
    """
    chosen = FileOptions.of(**options)
    source = open_source(data, chosen)
    if sparse and (table := sparse_table(source, chosen)):
        return table
    predictors, y, weights, groups, times, keys, used, convert = read_columns(data, chosen, source)
    seldom_repeats = y.nunique() > max(FEW_VALUES, len(y) / 5)
    spread = f"{y.nunique():,} different values in {counted(len(y), 'row')}"
    codes, classes = declare_target(y, chosen.task)
    readings = list(map(convert.reading, predictors))
    columns, values = declare_columns(list(predictors), list(predictors.values()), readings)
    if classes and seldom_repeats and chosen.target is None and y.name not in chosen.nominal:
        warn(f"Took {y.name!r} as the class, although it has {spread}. Name another with --target.")
    schema = Schema(columns, classes, str(y.name), missing=convert.missing)
    group = None if groups is None else group_codes(pd.Series(groups))
    return Table(schema, values, codes, checked_weights(weights), group, None, times, keys, used)


def read_frame(data: PathLike, *, names_first: bool = False, **file_options: Any) -> pd.DataFrame:
    """Read every column, with no target: numbers, dates, and any other text as tidied strings.

    Blanks are NaN, and `ignore` leaves columns out. The index holds each row's number in the file,
    and is named "line" or "row". With `names_first`, the first column is text whatever it holds.
    """
    options = FileOptions.of(**file_options)
    source = open_source(data, options)
    convert = source.converter(options)
    columns = {}
    ignored = find_all(options.ignore, source.names)
    names = source.names[:1] if names_first else []
    block = read_all_rows(data, source, names)
    for name in (name for name in source.names if name not in ignored):
        column = RawColumn(name, block.columns[name], block.index)
        values = None
        with suppress(InputError):  # Numbers among other text, such as "0.73 (2)", stay text.
            values = None if name in names else guess_values(column, convert)
        if values is None:
            texts = map(as_text, column.distinct) if source.declared else column.texts
            values = column.expand(np.array([text or None for text in texts], object), None)
        if name not in source.unnamed or pd.notna(values).any():
            columns[name] = pd.Series(values, block.index, values.dtype)
    return pd.DataFrame(columns, copy=False)
