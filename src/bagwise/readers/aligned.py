"""Reading new rows for a fitted model, whose schema decides every column's type."""

from bisect import bisect
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.extensions import take

from bagwise.arrays import Floats
from bagwise.errors import InputError, counted, warn
from bagwise.files import PathLike
from bagwise.readers.libsvm import sparse_rows
from bagwise.readers.opening import open_source
from bagwise.readers.options import FileOptions, find_all, find_column
from bagwise.readers.source import BLOCK_VALUES, Block, OpenedFile, no_rows
from bagwise.table.align import find_columns
from bagwise.table.encode import group_codes
from bagwise.table.labelled import encode_target, with_target
from bagwise.table.limits import check_size
from bagwise.table.raw_column import RawColumn
from bagwise.table.row_encoder import RowEncoder
from bagwise.table.schema import Schema
from bagwise.table.spelling import as_text, tidy
from bagwise.table.table import Table
from bagwise.table.times import time_ranks


class EncodedRows(NamedTuple):
    """A block of encoded rows, and their kept columns as the text that was typed."""

    table: Table
    kept: pd.DataFrame


def read_blocks(
    data: PathLike,
    schema: Schema,
    *,
    keep: Iterable[str] = (),
    sparse: bool = False,
    strict: bool = False,
    **file_options: Any,
) -> Iterator[EncodedRows]:
    """Yield every row of DATA in order, with flat memory. The warnings come at the end."""
    source, options = _open(data, schema, file_options)
    kept = find_all(keep, source.names)
    if sparse and not kept and (table := sparse_rows(source, options, schema, False)):
        yield EncodedRows(table, pd.DataFrame(index=range(table.n_rows)))
        return
    names = _locate(schema, source, kept)
    encoder = RowEncoder(schema, strict, source.converter(options))
    for block, values in _encoded(data, source, encoder, names, kept):
        yield EncodedRows(Table(schema, values), _as_typed(block, kept).reset_index(drop=True))


def read_labelled(
    data: PathLike,
    schema: Schema,
    *,
    sparse: bool = False,
    strict: bool = False,
    **file_options: Any,
) -> Table:
    """Read all of DATA to be scored, with its true classes and row weights.

    The option `target` names the class column, if it is not called what it was in training.
    """
    source, options = _open(data, schema, file_options)
    if sparse and (table := sparse_rows(source, options, schema, True)):
        return table
    check_size(source.rows, schema.n_columns)
    target = _locate_target(schema, source, options.target)
    names = _locate(schema, replace(source, names=[n for n in source.names if n != target]), [])
    group, time = (n and find_column(n, source.names) for n in (options.group, options.time))
    kept, parts, texts = [name for name in (group, time) if name], [], []
    convert = source.converter(options)
    encoder = RowEncoder(schema, strict, convert)
    for block, values in _encoded(data, source, encoder, names, [target, *kept]):
        check_size(encoder.rows, schema.n_columns)
        texts.append(_as_typed(block, kept))
        codes = encode_target(schema, block.columns[target], block.index, convert)
        weights = np.ones(len(codes)) if block.weights is None else block.weights
        parts.append((values, codes, weights))
    values, codes, weights = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
    table, text = Table(schema, values), pd.concat(texts)
    if group:
        table = replace(table, groups=group_codes(text[group]))
    if time:
        when = time_ranks(text[time].to_numpy(), time, text.index, options.date_format)
        table = replace(table, times=when)
    return with_target(table, codes, weights)


def _open(
    data: PathLike, schema: Schema, file_options: dict[str, Any]
) -> tuple[OpenedFile, FileOptions]:
    options = FileOptions.of(**file_options)
    marks = {c.reading.decimal for c in schema.columns if not (c.categories or c.is_date)}
    usual = marks.pop() if len(marks) == 1 else None
    options = replace(options, missing=(*schema.missing, *options.missing), usual_decimal=usual)
    return open_source(data, options, schema.names), options


def _encoded(
    data: PathLike, source: OpenedFile, encoder: RowEncoder, names: list[str], kept: list[str]
) -> Iterator[tuple[Block, Floats]]:
    """Yield each block, in which the `kept` columns are as typed, and its `names` encoded."""
    schema = encoder.schema
    pairs = zip(names, schema.columns, strict=True)
    textual = [name for name, each in pairs if each.categories or each.is_date]
    step = max(1, BLOCK_VALUES // schema.n_outputs)  # The probabilities must fit, too.
    blocks = source.blocks({*kept, *textual})
    for block in blocks if kept else _with_blank_rows(blocks):
        for start in range(0, len(block.index), step):
            rows = block.take(slice(start, start + step))
            yield rows, encoder.encode([rows.columns[name] for name in names], rows.index)
    if encoder.rows == 0:
        raise no_rows(data)
    encoder.report()


def _with_blank_rows(blocks: Iterator[Block]) -> Iterator[Block]:
    """Put back blank rows: without --keep, predictions are matched to rows by position."""
    waiting: list[int] = []
    count, first = 0, ""
    for block in blocks:
        waiting += block.blank_rows
        cut = bisect(waiting, block.index[-1])
        between, waiting = pd.Index(waiting[:cut], name=block.index.name), waiting[cut:]
        if cut:
            count, first = count + cut, first or f"{between.name} {between[0]}"
            index = block.index.union(between)
            rows = block.index.get_indexer(index)
            block = Block(
                index, {n: take(v, rows, allow_fill=True) for n, v in block.columns.items()}
            )
        yield block
    if count:
        warn(
            f"Predicted {counted(count, 'wholly blank row')} too, the first in {first}, so that "
            "the output lines up with the data. With --keep, such rows are skipped."
        )


def _locate(schema: Schema, source: OpenedFile, kept: list[str]) -> list[str]:
    """The source's name for each of the model's columns."""
    if schema.named or set(schema.names) <= set(source.names):
        offered = set(source.names)
        wanted = [name if name in offered else tidy(name) for name in schema.names]
        try:
            return [source.names[at] for at in find_columns(wanted, source.names)]
        except InputError:
            if len(source.unnamed) < len(source.names):
                raise
            raise InputError(
                "The data has no header, and the model finds its columns by name. "
                "Add a first line of names."
            ) from None
    for spare in ((), [schema.target], [schema.target, *kept]):
        names = [name for name in source.names if name not in (*spare, *source.ignored)]
        if len(names) == schema.n_columns:
            return names
        if len(names) == schema.n_columns + len(schema.ignored) and schema.target not in names:
            return [names[at] for at in schema.positions]
    raise InputError(
        f"The model was fitted on {counted(schema.n_columns, 'column')} without names, so it takes "
        f"them in order, but the data has {len(source.names):,}. Remove the others, or --keep them."
    )


def _locate_target(schema: Schema, source: OpenedFile, target: str | None) -> str:
    if target is not None:
        return find_column(target, source.names)
    with suppress(InputError):
        return find_column(schema.target, source.names)
    names = [name for name in source.names if name not in source.ignored]
    if not schema.named and len(names) - 1 - schema.n_columns in (0, len(schema.ignored)):
        return source.target or names[-1]
    raise InputError(
        f"The data has no column {schema.target!r}, and scoring needs each row's true class. "
        "Add that column or, if it has another name, give that with --target."
    )


def _as_typed(block: Block, names: list[str]) -> pd.DataFrame:
    columns = {}
    for raw in (RawColumn(name, block.columns[name], block.index) for name in names):
        midnight = " 00:00:00" if raw.values.dtype.kind == "M" else ""
        texts = [as_text(value).removesuffix(midnight) for value in raw.distinct]
        columns[raw.name] = raw.expand(np.array(texts, dtype=object), "")
    return pd.DataFrame(columns, block.index, dtype=object)
