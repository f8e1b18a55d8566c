"""LIBSVM's format: a class, then index:value for each value that is not zero."""

import io
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Array
from bagwise.errors import InputError
from bagwise.readers.layout import check_width
from bagwise.readers.options import FileOptions
from bagwise.readers.source import BLOCK_VALUES, Block, OpenedFile
from bagwise.readers.text import TextFile, check_bytes
from bagwise.table.align import find_columns
from bagwise.table.convert import matrix_numbers
from bagwise.table.encode import make_table
from bagwise.table.labelled import encode_target, with_target
from bagwise.table.schema import Column, Schema
from bagwise.table.sparse import checked, is_better_sparse
from bagwise.table.table import Table

_ROW = re.compile(r"[-+0-9.,eE]++(\s++(qid|[0-9]++):[^\s:;|]++)++")
_TIMES_OF_DAY = re.compile(r"\S++(\t[012]?[0-9]:[0-5][0-9])++|\S*,\S*+ [012]?[0-9]:[0-5][0-9]")
_NAME = re.compile(r"feature_([0-9]{1,6})")


def is_libsvm(file: TextFile) -> bool:
    lines = list(islice(filter(None, map(_content, file.head)), 100))
    rows = [line for line in lines if _ROW.fullmatch(line)]
    n_others = sum(len(line.split()) > 1 or "," in line for line in lines) - len(rows)
    return len(rows) > n_others and not all(map(_TIMES_OF_DAY.fullmatch, rows))


def open_libsvm(file: TextFile, expected: Collection[str]) -> OpenedFile:
    """A file does not mention a column of zeros, so a model's `expected` columns are added."""
    check_bytes(file.path, file.size)
    parts, first = [], 1
    for lines in file.batches():
        if rows := {n: text for n, line in enumerate(lines, first) if (text := _content(line))}:
            parts.append((pd.Index(list(rows), name="line"), *_load(rows)))
        first += len(lines)
    indices = [int(found[1]) for found in map(_NAME.fullmatch, expected) if found]
    indices += [int(end) for _, X, _ in parts if X.nnz for end in (X.indices.min(), X.shape[1] - 1)]
    start, stop = min([1, *indices]), max([1, *indices]) + 1
    check_width(stop - start)
    names, step = [f"feature_{at}" for at in range(start, stop)], max(1, BLOCK_VALUES // stop)
    n_rows = sum(len(index) for index, _, _ in parts)

    def blocks(as_typed: Collection[str]) -> Iterator[Block]:
        for index, X, y in parts:
            X.resize(len(index), stop)
            for rows in (slice(at, at + step) for at in range(0, len(index), step)):
                columns = dict(zip(names, matrix_numbers(X[rows])[start:], strict=True))
                yield Block(index[rows], {**columns, "class": y[rows]})

    def matrix() -> tuple[Any, Array, pd.Index]:
        from scipy.sparse import vstack

        lines, matrices, classes = zip(*parts, strict=True)
        for X in matrices:
            X.resize(X.shape[0], stop)
        return vstack(matrices)[:, start:], np.concatenate(classes), lines[0].append([*lines[1:]])

    return OpenedFile([*names, "class"], blocks, rows=n_rows, declared=True, matrix=matrix)


def _content(line: str) -> str:
    return line.partition("#")[0].strip()


def _load(rows: dict[int, str]) -> tuple[Any, Any]:
    from sklearn.datasets import load_svmlight_file

    try:
        return load_svmlight_file(io.BytesIO("\n".join(rows.values()).encode()), zero_based=True)
    except (ValueError, OverflowError) as error:
        items = list(rows.items())
        if len(items) > 1:  # The loader names no line, so find the first faulty one by halving.
            _load(dict(items[: len(items) // 2]))
            _load(dict(items[len(items) // 2 :]))
        raise InputError(
            f"Line {items[0][0]} is not one number for the class followed by index:value pairs "
            f"with rising indices, as in LIBSVM's format. It begins {items[0][1][:40]!r}."
        ) from error


def sparse_table(source: OpenedFile, options: FileOptions) -> Table | None:
    """The sparse table to learn from, or None if the file is small or an option picks columns."""
    if (found := _matrix(source, options)) is None:
        return None
    X, y, _ = found
    table = make_table(X, y, encode=False, task=options.task)
    schema = replace(table.schema, columns=tuple(map(Column, source.names[:-1])), named=True)
    return checked(replace(table, schema=schema))


def sparse_rows(
    source: OpenedFile, options: FileOptions, schema: Schema, labelled: bool
) -> Table | None:
    """The sparse table of rows in a model's schema, or None if the file is to be read densely."""
    if not (schema.named and schema.all_numeric) or (found := _matrix(source, options)) is None:
        return None
    X, y, lines = found
    own = X[:, find_columns(schema.names, source.names[:-1])]
    table = checked(Table(schema, np.empty((0, len(y))), source=own))
    if not labelled:
        return table
    return with_target(table, encode_target(schema, y, lines, source.converter(options)), None)


def _matrix(source: OpenedFile, options: FileOptions) -> tuple[Any, Array, pd.Index] | None:
    if source.matrix is None or options != FileOptions(
        encoding=options.encoding, task=options.task
    ):
        return None
    X, y, lines = source.matrix()
    is_whole = (y % 1 == 0).all() and np.abs(y).max() < 2**53
    return (X, y.astype(np.int64) if is_whole else y, lines) if is_better_sparse(X) else None
