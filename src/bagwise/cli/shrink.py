"""`bagwise shrink`."""

from typing import Any

import click

from bagwise.api.options import defaults
from bagwise.cli.data import file_options, group_option, order_options, take_data
from bagwise.cli.options import allow_seen_option, choice_option, cost_options, run_options
from bagwise.cli.output import show, showing_progress, showing_unsaved


@click.command(short_help="Make a saved model smaller.")
@click.argument("model")
@click.argument("source", metavar="DATA")
@click.option(
    "--within",
    type=float,
    help=f"Keep the fewest members that score this near to all.  [default: {defaults.WITHIN}]",
)
@click.option("--max-flash", metavar="BYTES", help="Or the best model that links to this: 8kB.")
@choice_option("metric", None, "The score to keep: {}.  [default: the model's own]")
@cost_options
@click.option("-o", "--output", metavar="MODEL", help="Save the smaller model.")
@click.option("--target", metavar="COLUMN", help="The class.  [default: its name in training]")
@group_option
@order_options
@allow_seen_option
@run_options
@file_options
def command(model: str, source: str, as_json: bool, **options: Any) -> None:
    """Make MODEL smaller, judged on the rows of DATA, which it must not have been trained on.

    Under --max-flash the result is some of the members, or a refined forest that learns from MODEL
    and DATA, whichever scores better.
    """
    from bagwise.api.shrink import shrink

    with showing_unsaved(as_json), showing_progress() as progress:
        result = shrink(model, take_data(source, options), None, progress=progress, **options)
    show(result, as_json)
