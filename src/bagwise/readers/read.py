"""From DATA to predictors and a class."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bagwise.errors import InputError, counted, quoted, warn
from bagwise.files import PathLike
from bagwise.readers.convert import Converter
from bagwise.readers.guess import as_categories, force_numbers, guess_values, is_unlearnable
from bagwise.readers.opening import open_source
from bagwise.readers.options import Options, find_all, find_column
from bagwise.readers.raw_column import RawColumn
from bagwise.readers.source import Source
from bagwise.readers.whole import read_whole
from bagwise.table.convert import Values
from bagwise.table.encode import make_table
from bagwise.table.spelling import as_text
from bagwise.table.table import Table

_CLASSES_TO_DOUBT = 20
_MOST_UNCOPIED_COLUMNS = 90  # pandas warns of a fragmented frame when it has many separate arrays.


def read_data(
    source: PathLike,
    *,
    target: str | None = None,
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
    """Read a classification table, as tidy or untidy as it was saved.

    Whatever had to be guessed or left out is reported as a `BagwiseWarning`. A file that is faulty
    or ambiguous raises `InputError`, with the line and the remedy. Messages spell the arguments
    as the command line does: ``--date-format`` is ``date_format``.

    Parameters
    ----------
    source : str or path-like
        A CSV, TSV or ARFF file (each also gzipped), an xlsx or Parquet file, ``"openml:ID"``, or
        one of ``"iris"``, ``"wine"``, ``"wdbc"``, ``"digits"``, ``"waveform"``, ``"led"`` and
        ``"monks"``.
    target : str, optional
        The column that holds the class. By default the last one, or OpenML's choice.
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
        Categorical, unless the column holds numbers. Rows with no class are dropped.
    weights : ndarray of shape (n_rows,)
        Only with `return_weights`.

    Raises
    ------
    InputError
        If the file is faulty, ambiguous or past a limit, or an option does not fit it.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("iris")
    >>> X.shape, list(y.cat.categories)
    ((150, 4), ['setosa', 'versicolor', 'virginica'])
    """
    options = {name: value for name, value in locals().items() if hasattr(Options, name)}
    X, y, weights, _ = _read(source, Options.of(**options))
    return (X, y, weights) if return_weights else (X, y)


def read_table(data: PathLike, **options: Any) -> Table:
    """Read and encode a table to learn from, with its row weights and groups."""
    chosen = Options.of(**options)
    X, y, weights, groups = _read(data, chosen)
    seldom_repeats = y.nunique() > max(_CLASSES_TO_DOUBT, len(y) / 5)
    spread = f"{y.nunique():,} different values in {counted(len(y), 'row')}"
    if seldom_repeats and y.dtype.kind == "i":
        raise InputError(
            f"The target {y.name!r} seems continuous: it has {spread}. Choose the class with "
            f"--target, or if these are classes, use --nominal {shlex.quote(str(y.name))}."
        )
    table = make_table(X, y, weights=weights, groups=groups)
    if seldom_repeats and chosen.target is None and y.name not in chosen.nominal:
        warn(f"Took {y.name!r} as the class, although it has {spread}. Name another with --target.")
    return replace(table, schema=replace(table.schema, missing=chosen.missing), source=None)


def read_frame(data: PathLike, *, names_first: bool = False, **file_options: Any) -> pd.DataFrame:
    """Read every column, with no target: numbers, dates, and any other text as tidied strings.

    Blanks are NaN, and `ignore` leaves columns out. The index holds each row's number in the file,
    and is named "line" or "row". With `names_first`, the first column is text whatever it holds.
    """
    options = Options.of(**file_options)
    source = open_source(data, options)
    convert = Converter(source, options)
    columns = {}
    ignored = find_all(options.ignore, source.names)
    names = source.names[:1] if names_first else []
    block = read_whole(data, source, names)
    for name in (name for name in source.names if name not in ignored):
        column = RawColumn(name, block.columns[name], block.index)
        values = None if name in names else guess_values(column, convert)
        if values is None:
            texts = map(as_text, column.distinct) if source.declared else column.texts
            values = column.expand(np.array([text or None for text in texts], object), None)
        if name not in source.unnamed or pd.notna(values).any():
            columns[name] = pd.Series(values, block.index, values.dtype)
    return pd.DataFrame(columns, copy=False)


def _read(data: PathLike, options: Options) -> tuple[pd.DataFrame, "pd.Series[Any]", Any, Any]:
    """The predictors, the classes, the row weights and the groups."""
    source = open_source(data, options)
    options = _resolved(options, source)
    target, group = str(options.target), options.group
    block = read_whole(data, source, {target, *options.nominal, *filter(None, [group])})
    convert = Converter(source, options)

    def column(name: str) -> RawColumn:
        return RawColumn(name, block.columns.pop(name), block.index)

    y = pd.Series(_classes(column(target), convert), name=target)
    labelled = y.notna().to_numpy()
    if not labelled.any():
        raise InputError(
            f"The target {target!r} is blank in every row. Name another with --target."
        )
    if not labelled.all():
        warn(f"Dropped {counted((~labelled).sum(), 'row')} with no class in {target!r}.")
        block, y = block.take(labelled), y[labelled].reset_index(drop=True)
    if y.dtype.kind == "f" and (y % 1 == 0).all() and y.abs().max() < 2**53:
        y = y.astype(np.int64)
    unused = {target, group, *options.ignore}
    typed = {name: _predictor(column(name), convert) for name in source.names if name not in unused}
    usable = {name: values for name, values in typed.items() if values is not None}
    X = pd.DataFrame(usable, copy=len(usable) >= _MOST_UNCOPIED_COLUMNS)
    if X.columns.empty:
        raise InputError(f"'{data}' has no usable column besides the target {target!r}.")
    as_typed = group in options.nominal
    groups = None if group is None else as_categories(column(group), convert, as_typed=as_typed)
    return X, y, block.weights, groups


def _resolved(options: Options, source: Source) -> Options:
    """The options with every column under its exact name, and the target chosen."""
    names = source.names
    if len(names) == 1:
        raise InputError(
            f"Found only one column, {names[0][:60]!r}. If the file has more, say what stands "
            "between them, as in `--separator space`."
        )
    ignore, nominal, numeric = (
        find_all(each, names) for each in (options.ignore, options.nominal, options.numeric)
    )
    group = None if options.group is None else find_column(options.group, names)
    if options.target is None:
        free = [name for name in names if name not in (group, *ignore, *source.ignored)]
        target = source.target or (free or names)[-1]
    else:
        target = find_column(options.target, names)
    if target in (group, *ignore):
        raise InputError(f"The target {target!r} cannot also be ignored or be the group.")
    if both := [name for name in nominal if name in numeric]:
        raise InputError(f"{quoted(both)} cannot be both nominal and numeric.")
    ignore += [name for name in source.ignored if name not in (*nominal, *numeric)]
    roles: dict[str, Any] = {"ignore": ignore, "nominal": nominal, "numeric": numeric}
    return replace(options, target=target, group=group, **roles)


def _classes(column: RawColumn, convert: Converter) -> Values:
    """Categories, or else numbers, so that a continuous target can be recognised."""
    if column.name in convert.options.nominal:
        return as_categories(column, convert, as_typed=True)
    if column.name in convert.options.numeric or column.values.dtype.kind in "iuf":
        return force_numbers(column, convert)
    if column.values.dtype == object and not convert.source.declared:
        numbers = convert.try_numbers(column)
        is_code = any(text[:1] == "0" and text[1:2].isdigit() for text in column.texts)
        words = np.isnan(numbers.values) & ~convert.blank(column)
        if not (is_code or numbers.unit or words.any() or np.isnan(numbers.values).all()):
            return convert.accept_numbers(column, numbers)
    return as_categories(column, convert)


def _predictor(column: RawColumn, convert: Converter) -> Values | None:
    """The typed column, or None if it is left out."""
    source, name = convert.source, column.name
    if name in convert.options.nominal:
        return as_categories(column, convert, as_typed=True)
    if name in convert.options.numeric:
        return force_numbers(column, convert)
    values = guess_values(column, convert)
    if values is None:
        unlearnable = column.values.dtype == object and is_unlearnable(column, convert)
        return None if unlearnable else as_categories(column, convert)
    if name in source.unnamed:
        if pd.isna(values).all():
            return None
        has_header = len(source.unnamed) < len(source.names)
        if has_header and name == source.names[0] and pd.Index(values).is_unique:
            warn(f"Left out the unnamed first column, as row numbers. See --numeric {name}.")
            return None
    return values
