"""A saved model's predictions for a file, as CSV."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from bagwise.analysis.combine import decide
from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError, warn
from bagwise.files import PathLike, check_outputs, replacing
from bagwise.model_file.file import read_model
from bagwise.readers.aligned import EncodedRows, read_blocks
from bagwise.readers.data_file import DataFile
from bagwise.report.render.spreadsheet import csv_text

_NOT_CSV = (".xlsx", ".xls", ".parquet", ".arff", ".gz", ".json")


def write_predictions(
    model: PathLike,
    data: DataFile,
    output: PathLike | None,
    keep: Sequence[str],
    n_jobs: int,
    lenient: bool,
    reasons: int | None,
    coverage: float,
) -> int:
    """Write to `output`, or else to standard output, a block at a time. Return the rows written."""
    check_outputs([output], [model, data.source])
    if output is not None and Path(output).suffix.lower() in _NOT_CSV:
        raise InputError(f"The output is a CSV file, so call it '{Path(output).stem}.csv'.")
    ensemble, written = read_model(model), 0
    if ensemble.schema.is_regression and ensemble.intervals is None:
        warn("This model has no intervals, so low and high are blank. `bagwise fit` gives them.")
    with _destination(output) as file:
        sparse = ensemble.recipe.learner.takes_sparse and not reasons
        options = {**data.options, "keep": keep, "sparse": sparse}
        for rows in read_blocks(data.source, ensemble.schema, strict=not lenient, **options):
            frame = _predictions(ensemble, rows, n_jobs, reasons, coverage)
            file.write(csv_text(frame, header=not written).encode())
            written += rows.table.n_rows
    return written


@contextmanager
def _destination(output: PathLike | None) -> Iterator[IO[bytes]]:
    if output is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with replacing(output) as scratch, scratch.open("wb") as file:
        yield file


def _predictions(
    ensemble: Ensemble, rows: EncodedRows, n_jobs: int, reasons: int | None, coverage: float
) -> pd.DataFrame:
    classes = ensemble.schema.classes
    proba = ensemble.proba(rows.table, n_jobs)
    if classes:
        frame = pd.DataFrame(proba, columns=[f"proba_{label}" for label in classes])
        labels = np.array(classes, dtype=object)[decide(proba, ensemble.class_weights)]
        frame.insert(0, "prediction", labels)
    else:
        frame = pd.DataFrame({"prediction": proba[:, 0], "low": np.nan, "high": np.nan})
        if ensemble.intervals is not None:
            frame["low"], frame["high"] = ensemble.interval(rows.table, proba[:, 0], coverage)
    if reasons:
        from bagwise.workflows.explain import explain_rows

        frame = frame.join(explain_rows(ensemble, rows.table, n_jobs).reasons(reasons))
    kept = rows.kept.rename(columns=lambda name: f"kept_{name}" if name in frame else name)
    return pd.concat([kept, frame], axis=1)
