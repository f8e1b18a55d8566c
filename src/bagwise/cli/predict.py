"""`bagwise predict`."""

from typing import Any

import click

from bagwise.cli.data import file_options, lenient_option, take_data
from bagwise.cli.options import jobs_option
from bagwise.errors import counted


@click.command("predict", short_help="Apply a saved model to new rows.")
@click.argument("model")
@click.argument("source", metavar="DATA")
@click.option("--keep", metavar="COLUMN", multiple=True, help="Copy to the output; repeatable.")
@click.option("-o", "--output", metavar="FILE.csv", help="[default: standard output]")
@lenient_option
@jobs_option
@file_options
def command(
    model: str,
    source: str,
    keep: tuple[str, ...],
    output: str | None,
    n_jobs: int,
    lenient: bool,
    **data: Any,
) -> None:
    """Predict the class of each row of DATA with MODEL, and write a CSV.

    Columns are matched by name, so their order, any others and the class do not matter. The output
    has the kept columns, then `prediction`, then `proba_CLASS` for each class.
    """
    from bagwise.api.predict import write_predictions

    output = None if output == "-" else output
    written = write_predictions(model, take_data(source, data), output, keep, n_jobs, lenient)
    if output is not None:
        click.echo(f"Wrote {counted(written, 'prediction')} to {output}.", err=True)
