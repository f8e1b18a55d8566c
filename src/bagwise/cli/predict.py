"""`bagwise predict`: apply a saved model to new rows."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from bagwise.cli.data import file_options
from bagwise.cli.options import jobs_option
from bagwise.errors import InputError, counted
from bagwise.files import check_outputs, replacing

if TYPE_CHECKING:
    import pandas as pd

    from bagwise.ensemble.model import Ensemble
    from bagwise.readers.aligned import Rows

_NOT_CSV = (".xlsx", ".xls", ".parquet", ".arff", ".gz", ".json")


@click.command("predict", short_help="Apply a saved model to new rows.")
@click.argument("model")
@click.argument("source", metavar="DATA")
@click.option("--keep", metavar="COLUMN", multiple=True, help="Copy to the output; repeatable.")
@click.option("-o", "--output", metavar="FILE.csv", help="[default: standard output]")
@jobs_option
@file_options
def command(
    model: str, source: str, keep: tuple[str, ...], output: str | None, jobs: int, **data: Any
) -> None:
    """Predict the class of each row of DATA with MODEL, and write a CSV.

    Columns are matched by name, so their order, any others and the class do not matter. The output
    has the kept columns, then `prediction`, then `proba_CLASS` for each class.
    """
    from bagwise.model_file.file import read_model
    from bagwise.readers.aligned import read_blocks
    from bagwise.report.render.spreadsheet import csv_text

    output = None if output == "-" else output
    check_outputs([output], [model, source])
    if output is not None and Path(output).suffix.lower() in _NOT_CSV:
        raise InputError(f"The output is a CSV file, so call it '{Path(output).stem}.csv'.")
    ensemble = read_model(model)
    written = 0
    with _destination(output) as file:
        for rows in read_blocks(source, ensemble.schema, keep=keep, **data):
            file.write(csv_text(_predictions(ensemble, rows, jobs), header=not written).encode())
            written += rows.table.n_rows
    if output is not None:
        click.echo(f"Wrote {counted(written, 'prediction')} to {output}.", err=True)


@contextmanager
def _destination(output: str | None) -> Iterator[IO[bytes]]:
    if output is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with replacing(output) as scratch, scratch.open("wb") as file:
        yield file


def _predictions(ensemble: "Ensemble", rows: "Rows", jobs: int) -> "pd.DataFrame":
    import numpy as np
    import pandas as pd

    from bagwise.analysis.combine import decide

    classes = ensemble.schema.classes
    proba = ensemble.proba(rows.table, jobs)
    frame = pd.DataFrame(proba, columns=[f"proba_{label}" for label in classes])
    labels = np.array(classes, dtype=object)[decide(proba, ensemble.class_weights)]
    frame.insert(0, "prediction", labels)
    kept = rows.kept.rename(columns=lambda name: f"kept_{name}" if name in frame else name)
    return pd.concat([kept, frame], axis=1)
