"""`bagwise evaluate`."""

from typing import Any

import click

from bagwise.cli.data import file_options, group_option, lenient_option, order_options, take_data
from bagwise.cli.options import allow_seen_option, choice_option, cost_options, run_options
from bagwise.cli.output import show, showing_progress


@click.command(short_help="Score a saved model on new rows.")
@click.argument("model")
@click.argument("source", metavar="DATA")
@choice_option("metric", None, "The score: {}.  [default: the model's own]")
@cost_options
@click.option("--target", metavar="COLUMN", help="The class.  [default: its name in training]")
@group_option
@order_options
@lenient_option
@click.option("--report", metavar="FILE.html", help="Write a page to hand to a reviewer.")
@allow_seen_option
@run_options
@file_options
def command(model: str, source: str, as_json: bool, **options: Any) -> None:
    """Score MODEL on the rows of DATA, which it should not have been trained on.

    Gives the score with its interval, the confusion matrix, each class's precision and recall, and
    the columns' importances. The page also has a calibration curve.
    """
    from bagwise.api.evaluate import evaluate

    with showing_progress() as progress:
        result = evaluate(model, take_data(source, options), None, progress=progress, **options)
    show(result, as_json)
    if options["report"] is not None:
        click.echo(f"Wrote the report to {options['report']}", err=True)
