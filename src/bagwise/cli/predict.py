"""`bagwise predict`."""

from typing import Any

import click

from bagwise.api.options import defaults
from bagwise.cli.data import file_options, lenient_option, take_data
from bagwise.cli.options import jobs_option
from bagwise.errors import counted


@click.command("predict", short_help="Apply a saved model to new rows.")
@click.argument("model")
@click.argument("source", metavar="DATA")
@click.option("--keep", metavar="COLUMN", multiple=True, help="Copy to the output; repeatable.")
@click.option("--reasons", type=click.IntRange(1, 100), metavar="N", help="Add N reasons to a row.")
@click.option("-o", "--output", metavar="FILE.csv", help="[default: standard output]")
@click.option(
    "--coverage",
    default=defaults.COVERAGE,
    show_default=True,
    help="For a number: the share of rows that should lie between low and high.",
)
@lenient_option
@jobs_option
@file_options
def command(
    model: str,
    source: str,
    keep: tuple[str, ...],
    reasons: int | None,
    output: str | None,
    n_jobs: int,
    lenient: bool,
    coverage: float,
    **data: Any,
) -> None:
    """Predict the class or number of each row of DATA with MODEL, and write a CSV.

    Columns are matched by name, so their order, any others and the target do not matter. The
    output has the kept columns and `prediction`. Then comes `proba_CLASS` for each class or, for a
    number, its interval from `low` to `high`. Any reasons come last.
    """
    from bagwise.api.predict import write_predictions

    output = None if output == "-" else output
    rows = take_data(source, data)
    written = write_predictions(model, rows, output, keep, n_jobs, lenient, reasons or 0, coverage)
    if output is not None:
        click.echo(f"Wrote {counted(written, 'prediction')} to {output}.", err=True)
