"""The commands that take a saved model."""

from typing import Any

import click

import bagwise
from bagwise.api.options import defaults
from bagwise.cli import options as shared
from bagwise.cli.output import run, show
from bagwise.errors import counted, escape_controls


@click.command(short_help="Describe a saved model.")
@click.argument("model")
@shared.json_option
def info(model: str, as_json: bool) -> None:
    """Show what MODEL is, the columns that it needs, its promised score and how it was made."""
    from bagwise.api.models import model_info

    show(model_info(model), as_json)


@click.command(short_help="Apply a saved model to new rows.")
@click.argument("model")
@shared.data_argument
@click.option("--keep", metavar="COLUMN", multiple=True, help="Copy to the output; repeatable.")
@click.option("--reasons", type=click.IntRange(1, 100), metavar="N", help="Add N reasons to a row.")
@click.option("-o", "--output", metavar="FILE.csv", help="[default: standard output]")
@click.option(
    "--coverage",
    default=defaults.COVERAGE,
    show_default=True,
    help="For a number: the share of rows that should lie between low and high.",
)
@shared.lenient_option
@shared.jobs_option
@shared.file_options
def predict(model: str, source: str, output: str | None, **options: Any) -> None:
    """Predict the class or number of each row of DATA with MODEL, and write a CSV.

    Columns are matched by name, so their order, any others and the target do not matter. The
    output has the kept columns and `prediction`. Then comes `proba_CLASS` for each class or, for a
    number, its interval from `low` to `high`. Any reasons come last.
    """
    from bagwise.api.predict import write_predictions

    output = None if output == "-" else output
    written = write_predictions(model, shared.take_data(source, options), output, **options)
    if output is not None:
        click.echo(f"Wrote {counted(written, 'prediction')} to {output}.", err=True)


@click.command(short_help="Score a saved model on new rows.")
@click.argument("model")
@shared.data_argument
@shared.lenient_option
@shared.report_option
@shared.scoring_options
def evaluate(**options: Any) -> None:
    """Score MODEL on the rows of DATA, which it should not have been trained on.

    Gives the score with its interval, whether the promise holds, and the columns' importances. For
    classes it adds the confusion matrix, precision and recall; for a number, the residuals.
    """
    run(bagwise.evaluate, options)


@click.command(short_help="Set the threshold of a saved model of two classes.")
@click.argument("model")
@click.argument("label", metavar="CLASS")
@click.argument("threshold", type=float)
@click.option("-o", "--output", required=True, metavar="MODEL", help="The file to write.")
def threshold(model: str, label: str, threshold: float, output: str) -> None:
    """Make MODEL predict CLASS where that class's probability is above THRESHOLD.

    `bagwise evaluate` and `bagwise advise --details` show what each threshold flags.
    """
    bagwise.set_threshold(model, label, threshold, output=output)
    click.echo(escape_controls(f"Saved {output}, which says {label!r} above {threshold:.12g}."))


@click.command(short_help="Make a saved model smaller.")
@click.argument("model")
@shared.data_argument
@click.option(
    "--within",
    type=float,
    help="Keep the fewest members that score this near to all.  [default: as for advise]",
)
@click.option("--max-flash", metavar="BYTES", help="Or the best model that links to this: 8kB.")
@click.option("-o", "--output", metavar="MODEL", help="Save the smaller model.")
@shared.scoring_options
def shrink(**options: Any) -> None:
    """Make MODEL smaller, judged on the rows of DATA, which it must not have been trained on.

    Under --max-flash the result is some of the members, or a refined forest that learns from MODEL
    and DATA, whichever scores better.
    """
    run(bagwise.shrink, options)


@click.command()
@click.argument("model")
@click.option(
    "--to",
    type=click.Choice(["c", "onnx"], case_sensitive=False),
    help="The format.  [default: what the suffix of FILE says]",
)
@click.option("-o", "--output", required=True, metavar="FILE", help="The file to write.")
@click.option("--compact", is_flag=True, help="Write C for a microcontroller.")
@click.option("--names", is_flag=True, help="Keep the names of columns and classes in compact C.")
@click.option("--verify", metavar="DATA", help="Run the written file on these rows.")
@shared.file_options
@shared.json_option
def export(model: str, output: str, verify: str | None, as_json: bool, **options: Any) -> None:
    """Write a model as one C file or as ONNX.

    MODEL must be made of trees, logistic, svm, naive-bayes or mlp. --verify runs the result through
    the C compiler or onnxruntime, and the exit status is 1 if any label changes. Compact C may
    break near ties the other way, and change 0.1% of the labels besides.
    """
    rows = shared.take_data(verify or "", options)
    found = bagwise.export_model(model, output, verify=None if verify is None else rows, **options)
    show(found, as_json)
    if (found.changed_labels or 0) > (found.allowed_changes or 0):
        raise click.exceptions.Exit(1)
