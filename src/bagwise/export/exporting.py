"""Writing a model as C or ONNX, and checking the written file against the model."""

import time
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from bagwise.analysis.combine import decide
from bagwise.arrays import Array
from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError, check_choice
from bagwise.export.c_source import c_name, c_source
from bagwise.export.exportable import check_exportable
from bagwise.export.runners import Runner, c_runner, compile_c, find_compiler, onnx_runner
from bagwise.files import PathLike, check_writable, replacing, write_text
from bagwise.readers.aligned import read_blocks
from bagwise.table.limits import check_cells
from bagwise.table.schema import Schema
from bagwise.table.table import Table

FORMATS = ("c", "onnx")
_FORMAT_OF_SUFFIX = {".c": "c", ".h": "c", ".onnx": "onnx"}
_SECONDS_OF_TIMING = 0.05


@dataclass(frozen=True)
class Export:
    """A written file. The fields from `rows` on are None unless it was verified."""

    format: str
    bytes: int
    rows: int | None = None
    changed_labels: int | None = None
    largest_difference: float | None = None  # between the file's probabilities and the model's
    seconds_per_row: float | None = None  # in one batch, on one thread
    compiled_bytes: int | None = None  # C only: the object file

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([asdict(self)])


def plan_export(ensemble: Ensemble, path: PathLike, to: str | None, verify: bool) -> str:
    """Settle the format, and refuse now whatever would fail later."""
    by_suffix = _FORMAT_OF_SUFFIX.get(Path(path).suffix.lower())
    chosen = by_suffix if to is None else to
    if chosen is None:
        raise InputError(f"Cannot tell the format from '{path}'. End it in .c or .onnx.")
    check_choice("format", chosen, FORMATS)
    if by_suffix not in (None, chosen):
        raise InputError(f"'{path}' is named as {by_suffix}, but the format asked for is {chosen}.")
    check_exportable(ensemble.recipe.learner)
    check_writable(path)
    if chosen == "onnx":
        for package in ("onnx", "onnxruntime") if verify else ("onnx",):
            if find_spec(package) is None:
                raise InputError(f"This needs {package}. Try: pip install {package}")
    elif verify:
        find_compiler()
    return chosen


def read_rows(data: PathLike, schema: Schema, **file_options: Any) -> Table:
    """All the rows to verify on, read first so that a fault in them leaves nothing written."""
    blocks, n_rows = [], 0
    for rows in read_blocks(data, schema, **file_options):
        blocks.append(rows.table.values)
        n_rows += rows.table.n_rows
        check_cells(n_rows, schema.n_columns)
    return Table(schema, np.concatenate(blocks, axis=1))


def export_ensemble(
    ensemble: Ensemble, path: PathLike, to: str | None = None, verify: Table | None = None
) -> Export:
    """Write the file and, given a table in the model's schema, run it on those rows."""
    if verify is not None and verify.n_rows == 0:
        raise InputError("The data has no rows to verify the export on.")
    chosen = plan_export(ensemble, path, to, verify is not None)
    return (_export_c if chosen == "c" else _export_onnx)(ensemble, Path(path), verify)


def _export_c(ensemble: Ensemble, path: Path, table: Table | None) -> Export:
    source = c_source(ensemble, c_name(path))
    write_text(path, source)
    written, n_classes = Export("c", len(source)), ensemble.schema.n_classes
    if table is None:
        return written
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        library, size = compile_c(path, Path(folder))
        run = c_runner(path, library, n_classes)
    written = replace(written, compiled_bytes=size)
    return _verified(written, run, np.arange(n_classes), ensemble, table)


def _export_onnx(ensemble: Ensemble, path: Path, table: Table | None) -> Export:
    from bagwise.export.onnx_model import class_labels, onnx_bytes  # Imports the extra.

    with replacing(path) as scratch:
        written = Export("onnx", scratch.write_bytes(onnx_bytes(ensemble)))
    if table is None:
        return written
    return _verified(written, onnx_runner(path), class_labels(ensemble.schema), ensemble, table)


def _verified(
    written: Export, run: Runner, labels: Array, ensemble: Ensemble, table: Table
) -> Export:
    rows, expected = np.ascontiguousarray(table.values.T), ensemble.proba(table)
    times: list[float] = []
    while sum(times) < _SECONDS_OF_TIMING:
        started = time.perf_counter()
        found_labels, found = run(rows)
        times.append(time.perf_counter() - started)
    changed = found_labels != labels[decide(expected, ensemble.class_weights)]
    return replace(
        written,
        rows=table.n_rows,
        changed_labels=int(changed.sum()),
        largest_difference=float(np.abs(found - expected).max()),
        seconds_per_row=min(times) / table.n_rows,
    )
