"""Writing a model as C or ONNX, and checking the written file against the model.

A target is a module in TARGETS that defines:

SUFFIXES                  of its files, the usual one first
check_tools(verify)       raises InputError if a package or program that it needs is absent
encode(ensemble, path)    the file's bytes
load(path, schema)        a function from rows to labels and proba, the label that stands for each
                          class, and the compiled size or None
"""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bagwise.analysis.combine import decide
from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError, check_choice
from bagwise.export import c, compact_c, onnx
from bagwise.export.c_model import class_weights
from bagwise.export.exportable import form_of
from bagwise.export.offsets import column_offsets
from bagwise.files import PathLike, check_writable, replacing
from bagwise.readers.aligned import read_blocks
from bagwise.records import Result
from bagwise.table.limits import check_size
from bagwise.table.schema import Schema
from bagwise.table.table import Table

TARGETS = {"c": c, "onnx": onnx}
_SECONDS_OF_TIMING = 0.05
# Compact C may break a near tie the other way, and may change this share of the labels besides.
_TIE, _ROUNDED_LABELS = 0.99, 0.001
# A number has changed if it is off by this share of the predictions' range: exact, and compact.
_ROUNDED_NUMBERS = (1e-9, 0.002)


@dataclass(frozen=True, repr=False)
class ExportedFile(Result):
    """The result of `export_model`. Its attributes are the keys of `bagwise export --json`.

    Those from `rows` to `allowed_changes` are None unless the file was verified.
    """

    format: str
    bytes: int
    rows: int | None = None
    changed_labels: int | None = None
    largest_difference: float | None = None  # from the model's probabilities or numbers
    seconds_per_row: float | None = None  # in one batch, on one thread
    compiled_bytes: int | None = None  # C only: the object file
    allowed_changes: int | None = None  # of labels, by the stated rounding: 0 unless compact
    flash: int | None = None  # compact only: the most bytes once linked for a Cortex-M4F
    stack: int | None = None
    offsets: dict[str, float] | None = None  # compact only: to subtract from these columns
    path: str = field(default="", repr=False)
    task: str = field(default="classification", repr=False)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([self.to_dict()])


def plan_export(
    ensemble: Ensemble, path: PathLike, to: str | None, verify: bool, compact: bool = False
) -> str:
    """Choose the format, and check the learner, the path and the tools before any work."""
    suffix = Path(path).suffix.lower()
    by_suffix = next((name for name, target in TARGETS.items() if suffix in target.SUFFIXES), None)
    chosen = by_suffix if to is None else to
    if chosen is None:
        usual = " or ".join(target.SUFFIXES[0] for target in TARGETS.values())
        raise InputError(f"Cannot tell the format from '{path}'. End it in {usual}.")
    check_choice("format", chosen, TARGETS)
    if by_suffix not in (None, chosen):
        raise InputError(f"'{path}' is named as {by_suffix}, but the format asked for is {chosen}.")
    if compact and chosen != "c":
        raise InputError(f"There is no compact form of {chosen}. It is for C.")
    form_of(ensemble)
    check_writable(path)
    TARGETS[chosen].check_tools(verify)
    return chosen


def read_rows(data: PathLike, schema: Schema, **file_options: Any) -> Table:
    """All the rows to verify on, read first so that a fault in them leaves nothing written."""
    blocks, n_rows = [], 0
    for rows in read_blocks(data, schema, **file_options):
        blocks.append(rows.table.values)
        n_rows += rows.table.n_rows
        check_size(n_rows, schema.n_columns)
    return Table(schema, np.concatenate(blocks, axis=1))


def export_ensemble(
    ensemble: Ensemble,
    path: PathLike,
    to: str | None = None,
    verify: Table | None = None,
    compact: bool = False,
    names: bool = False,
) -> ExportedFile:
    """Write the file and, given a table in the model's schema, run it on those rows."""
    if verify is not None and verify.n_rows == 0:
        raise InputError("The data has no rows to verify the export on.")
    chosen = plan_export(ensemble, path, to, verify is not None, compact)
    target = compact_c if compact else TARGETS[chosen]
    content = target.encode(ensemble, Path(path), **{"names": names} if compact else {})
    sizes: dict[str, Any] = {}
    if compact:
        pairs = zip(ensemble.schema.names, column_offsets(ensemble).tolist(), strict=True)
        sizes = compact_c.footprint(ensemble)._asdict() | {"offsets": {n: x for n, x in pairs if x}}
    with replacing(path) as scratch:
        written = ExportedFile(
            chosen, scratch.write_bytes(content), path=str(path), task=ensemble.schema.task, **sizes
        )
    if verify is None:
        return written
    return _verified(written, target.load(Path(path), ensemble.schema), ensemble, verify)


def _verified(written: ExportedFile, loaded: Any, ensemble: Ensemble, table: Table) -> ExportedFile:
    run, labels, compiled_bytes = loaded
    offsets = [(written.offsets or {}).get(name, 0) for name in ensemble.schema.names]
    rows, expected = np.ascontiguousarray(table.values.T - offsets), ensemble.proba(table)
    times: list[float] = []
    while sum(times) < _SECONDS_OF_TIMING:
        started = time.perf_counter()
        results = run(rows)
        times.append(time.perf_counter() - started)
    found, proba = results[0], results[-1].reshape(expected.shape)
    is_compact = written.flash is not None
    allowed = is_compact * int(_ROUNDED_LABELS * table.n_rows)
    if ensemble.schema.is_regression:
        size = np.abs(expected).max()
        rounding = _ROUNDED_NUMBERS[is_compact] * (np.ptp(expected) or size) + 1e-13 * size
        changed = np.flatnonzero(~(np.abs(proba - expected) <= rounding))
    else:
        changed = np.flatnonzero(found != labels[decide(expected, ensemble.class_weights)])
    if is_compact and ensemble.schema.classes:
        scores = expected[changed] * class_weights(ensemble)
        is_tie = scores[np.arange(len(changed)), found[changed]] >= _TIE * scores.max(axis=1)
        allowed += int(is_tie.sum())
    return replace(
        written,
        rows=table.n_rows,
        changed_labels=len(changed),
        allowed_changes=allowed,
        largest_difference=float(np.abs(proba - expected).max()),
        seconds_per_row=min(times) / table.n_rows,
        compiled_bytes=compiled_bytes,
    )
