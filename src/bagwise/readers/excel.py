"""Excel workbooks."""

import datetime
import itertools
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from bagwise.errors import InputError, note, quoted, suggestion, warn
from bagwise.readers import text
from bagwise.readers.header import Row
from bagwise.readers.layout import SAMPLE_ROWS, find_layout, take_sample
from bagwise.readers.options import FileOptions
from bagwise.readers.source import BLOCK_VALUES, Block, OpenedFile
from bagwise.table.convert import Values
from bagwise.table.numbers import guess_decimal
from bagwise.table.spelling import as_text, tidy

MAX_SHEET_CELLS = 100_000_000  # A sheet is loaded whole, at 32 bytes a cell, empty or not.
_FILLED_CELL = re.compile(rb'c [^<>]{0,80}?\br="([A-Z]+)([0-9]+)"[^<>]{0,200}(?<!/)>')


def open_workbook(path: Path, options: FileOptions) -> OpenedFile:
    try:
        _check_unpacked(path)
        with path.open("rb") as file:
            sheet = _choose_sheet(CalamineWorkbook.from_filelike(file), options.sheet)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"Cannot read '{path}' as a workbook: {error}. Save it again as xlsx, with no password."
        ) from None
    rows = (
        Row(number, [as_text(_plain(cell)) for cell in cells]) for number, cells in _rows(sheet)
    )
    sample = take_sample(rows, options.header)
    if not sample:
        raise InputError(f"The sheet {sheet.name!r} of '{path}' is empty.")
    layout = find_layout(sample, options.header, "row")
    head = itertools.islice(_rows(sheet, layout.start), SAMPLE_ROWS)
    texts = (tidy(cell) for _, cells in head for cell in cells if isinstance(cell, str))

    def blocks(as_typed: Collection[str]) -> Iterator[Block]:
        body, start = _rows(sheet, layout.start), layout.start
        while batch := dict(itertools.islice(body, max(1, BLOCK_VALUES // sheet.width))):
            blank = [number for number in range(start, max(batch)) if number not in batch]
            start = max(batch) + 1
            rows = {
                number: cells
                for number, cells in batch.items()
                if not (_has_word(cells, layout.header) and layout.is_header(number, cells))
            }
            if rows:
                index = pd.Index(list(rows), name="row")
                yield Block(index, _columns(rows, layout.names, as_typed), None, blank)

    across = [top + 1 for (top, left), (_, right) in sheet.merged_cell_ranges if right > left]
    if layout.start - 1 in across and options.header is None:
        raise InputError(
            f"The header in row {layout.start - 1} has cells merged across columns, so it may go "
            "on in the next row. Name the row that holds each column's own name with --header."
        )
    if across := [number for number in across if number >= layout.start]:
        warn(f"Cells merged across columns, first in row {min(across)}, count for the first only.")
    return layout.source(
        blocks, decimal=options.decimal or guess_decimal(texts, None, options.usual_decimal)
    )


def _check_unpacked(path: Path) -> None:
    """Refuse a workbook that would exhaust the memory, before any of it is loaded."""
    if not zipfile.is_zipfile(path):
        return  # The older format has room for 17 million cells a sheet.
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"'{path}' is not an xlsx workbook. Unpack it, or save it as xlsx.")
        text.check_bytes(path, sum(entry.file_size for entry in archive.infolist()))
        for name in archive.namelist():
            if name.startswith("xl/") and "sheet" in name:
                with archive.open(name) as xml:
                    _check_extent(path, iter(lambda: xml.read(1 << 20), b""))


def _check_extent(path: Path, chunks: Iterator[bytes]) -> None:
    rows, columns, tail = 0, 0, b""
    for chunk in chunks:
        addresses = _FILLED_CELL.findall(tail + chunk)
        tail = chunk[-300:]
        rows = max([rows, *map(int, {row[:12] for _, row in addresses})])
        columns = max([columns, *map(_column_number, {letters for letters, _ in addresses})])
        if rows * columns > MAX_SHEET_CELLS:
            raise InputError(
                f"A sheet of '{path}' reaches row {rows:,} and column {columns:,}, past the limit "
                f"of {MAX_SHEET_CELLS:,} cells. Clear any stray cells, or save the table as CSV."
            )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**power for power, letter in enumerate(letters[:-9:-1]))


def _choose_sheet(book: CalamineWorkbook, wanted: str | int | None) -> CalamineSheet:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets]
    load = partial(book.get_sheet_by_name, load_merged_cells=True)
    if wanted is not None:
        known = {str(number): name for number, name in enumerate(names, 1)}
        known |= {name.casefold(): name for name in names}
        if str(wanted).casefold() not in known:
            raise InputError(f"There is no sheet {wanted!r}. {suggestion(wanted, names)}")
        return load(known[str(wanted).casefold()])
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible] or names
    if not visible:
        raise InputError("The workbook has no sheet of cells.")
    largest = max(map(load, visible), key=lambda each: each.height * each.width)
    if len(visible) > 1:
        note(f"Read {largest.name!r}, the largest of the sheets {quoted(visible)}. See --sheet.")
    return largest


def _rows(sheet: CalamineSheet, start: int = 1) -> Iterator[tuple[int, list[Any]]]:
    """The rows that are not empty, numbered as Excel does, with merged cells filled down."""
    ranges = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        ranges[top + 1].append((left - (sheet.start or (0, 0))[1], bottom + 1))
    filling: dict[int, tuple[int, Any]] = {}
    for number, cells in enumerate(sheet.iter_rows() if sheet.height else (), 1):
        for column, last in ranges.get(number, ()):
            if 0 <= column < len(cells):
                filling[column] = last, cells[column]
        if number >= start and any(str(cell).strip() for cell in cells):
            for column, (last, value) in filling.items():
                if number <= last:
                    cells[column] = value
            yield number, cells


def _has_word(cells: list[Any], header: list[str]) -> bool:
    """A quick test, which a row must pass to repeat the header: it starts with one of the names."""
    return tidy(as_text(next(filter(None, cells), ""))).lower() in header


def _columns(
    rows: dict[int, list[Any]], names: list[str], as_typed: Collection[str]
) -> dict[str, Values]:
    for number, cells in rows.items():
        if stray := [cell for cell in cells[len(names) :] if str(cell).strip()]:
            raise InputError(f"Row {number} has {stray[0]!r} to the right of the table's columns.")
    columns: dict[str, Values] = {}
    for name, column in zip(names, zip(*rows.values(), strict=True), strict=False):
        if name not in as_typed and all(
            type(cell) in (float, int) or cell == "" for cell in column
        ):
            columns[name] = np.array([np.nan if cell == "" else cell for cell in column], float)
        else:
            columns[name] = np.array(list(map(_plain, column)), object)
    return columns


def _plain(cell: object) -> object:
    """A number stays one; the rest becomes the text that a CSV file would hold."""
    if isinstance(cell, bool):
        return str(cell).upper()
    return (
        str(cell) if isinstance(cell, datetime.date | datetime.time | datetime.timedelta) else cell
    )
