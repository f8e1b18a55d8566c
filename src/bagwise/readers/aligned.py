"""Reading new rows for a fitted model, whose schema decides every column's type."""

from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.extensions import take

from bagwise.errors import InputError, counted, warn
from bagwise.files import PathLike
from bagwise.readers.convert import Converter
from bagwise.readers.opening import open_source
from bagwise.readers.options import Options, find_all
from bagwise.readers.raw_column import RawColumn
from bagwise.readers.source import BLOCK_VALUES, Block, Source
from bagwise.readers.whole import no_rows
from bagwise.table.align import Mismatches, encode_columns, find_columns
from bagwise.table.convert import Values
from bagwise.table.schema import Column, Schema
from bagwise.table.spelling import NO_NUMBER, as_text, tidy
from bagwise.table.table import Table


class Rows(NamedTuple):
    """A block of encoded rows, and their kept columns as the text that was typed."""

    table: Table
    kept: pd.DataFrame


def read_blocks(
    data: PathLike, schema: Schema, *, keep: Iterable[str] = (), **file_options: Any
) -> Iterator[Rows]:
    """Yield every row of DATA in order, with flat memory. Mismatches are reported at the end."""
    options = Options.of(**file_options)
    options = replace(options, missing=(*schema.missing, *options.missing))
    source = open_source(data, options)
    kept = find_all(keep, source.names)
    columns = dict(zip(_locate(schema, source, kept), schema.columns, strict=True))
    textual = [name for name, each in columns.items() if each.categories or each.is_date]
    convert, mismatches = Converter(source, options), Mismatches()
    step = max(1, BLOCK_VALUES // schema.n_classes)  # The probabilities must fit, too.
    blocks = source.blocks({*kept, *textual})
    for block in blocks if kept else _with_blank_rows(blocks):
        for start in range(0, len(block.index), step):
            rows = block.take(slice(start, start + step))
            raw = {name: RawColumn(name, rows.columns[name], rows.index) for name in source.names}
            typed = [_typed(raw[name], column, convert) for name, column in columns.items()]
            values = encode_columns(schema, typed, mismatches, NO_NUMBER | convert.missing)
            mismatches.count(values)
            texts = {name: _as_typed(raw[name]) for name in kept}
            yield Rows(
                Table(schema, values), pd.DataFrame(texts, range(len(rows.index)), dtype=object)
            )
    if mismatches.rows == 0:
        raise no_rows(data)
    mismatches.report(schema)


def _with_blank_rows(blocks: Iterator[Block]) -> Iterator[Block]:
    """Put back the blank rows between others, since only its position ties a result to its row."""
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


def _locate(schema: Schema, source: Source, kept: list[str]) -> list[str]:
    """The source's name for each of the model's columns."""
    if schema.named or set(schema.names) <= set(source.names):
        wanted = [name if name in source.names else tidy(name) for name in schema.names]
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
        names = [name for name in source.names if name not in spare]
        if len(names) == schema.n_columns:
            return names
    raise InputError(
        f"The model was fitted on {counted(schema.n_columns, 'column')} without names, so it takes "
        f"them in order, but the data has {len(source.names):,}. Remove the others, or --keep them."
    )


def _typed(raw: RawColumn, column: Column, convert: Converter) -> Values:
    if column.always_blank or column.categories is not None:
        return raw.values
    return convert.dates(raw) if column.is_date else convert.numbers(raw)


def _as_typed(raw: RawColumn) -> Values:
    midnight = " 00:00:00" if raw.values.dtype.kind == "M" else ""
    texts = [as_text(value).removesuffix(midnight) for value in raw.distinct]
    return raw.expand(np.array(texts, dtype=object), "")
