"""Reading new rows for a fitted model, whose schema decides every column's type."""

from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bagwise.errors import InputError, counted, warn
from bagwise.files import PathLike
from bagwise.readers.columns import Converter, Distinct
from bagwise.readers.opening import open_source
from bagwise.readers.options import Options, find_all
from bagwise.readers.source import BLOCK_CELLS, Block, Cells, Source
from bagwise.readers.spelling import tidy
from bagwise.readers.whole import no_rows
from bagwise.table.align import Mismatches, align_rows, find_columns
from bagwise.table.schema import Column, Schema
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
    step = max(1, BLOCK_CELLS // schema.n_classes)  # The probabilities must fit, too.
    blocks = source.blocks({*kept, *textual})
    for rows in (block.frame for block in blocks) if kept else _with_blank_rows(blocks):
        for start in range(0, len(rows), step):
            frame = rows.iloc[start : start + step]
            typed = {
                each.name: _typed(frame[name], each, convert) for name, each in columns.items()
            }
            table = align_rows(schema, pd.DataFrame(typed, copy=False), mismatches)
            texts = pd.DataFrame({name: _as_typed(frame[name]) for name in kept}, frame.index)
            yield Rows(replace(table, source=None), texts.reset_index(drop=True))
    if mismatches.rows == 0:
        raise no_rows(data)
    mismatches.report(schema)


def _with_blank_rows(blocks: Iterator[Block]) -> Iterator[pd.DataFrame]:
    """Put back the blank rows between others, since only its position ties a result to its row."""
    waiting: list[int] = []
    count, first = 0, ""
    for frame, _, blank_rows in blocks:
        waiting += blank_rows
        cut = bisect(waiting, frame.index[-1])
        between, waiting = pd.Index(waiting[:cut], name=frame.index.name), waiting[cut:]
        if cut:
            count, first = count + cut, first or f"{between.name} {between[0]}"
        yield frame.reindex(frame.index.union(between)) if cut else frame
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


def _typed(cells: Cells, column: Column, convert: Converter) -> Cells:
    if column.always_blank:
        return cells
    if column.categories is not None:
        return convert.known_categories(cells, column.categories)
    return convert.dates(cells) if column.is_date else convert.numbers(cells)


def _as_typed(cells: Cells) -> Cells:
    distinct = Distinct(cells, verbatim=True)
    texts = distinct.texts
    if cells.dtype.kind == "M":
        texts = [text.removesuffix(" 00:00:00") for text in texts]
    return distinct.spread(np.array(texts, dtype=object), "")
