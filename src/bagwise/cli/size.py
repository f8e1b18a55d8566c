"""`bagwise size`."""

from typing import Any

import click

from bagwise.cli.data import data_options, order_options, take_data, task_option, validation_option
from bagwise.cli.options import (
    advice_options,
    effort_option,
    learner_option,
    pool_option,
    run_options,
)
from bagwise.cli.output import show, showing_progress


@click.command()
@click.argument("source", metavar="DATA")
@learner_option
@click.option(
    "--share",
    type=float,
    help="Instead of --within: the share of the attainable reduction to reach, such as 0.9.",
)
@advice_options
@pool_option
@effort_option
@click.option("--plot", metavar="FILE", help="Draw the curve to a .png, .svg or .pdf file.")
@task_option
@validation_option
@order_options
@run_options
@data_options
def command(source: str, learner: str, as_json: bool, **options: Any) -> None:
    """Find how many members of one learner are enough.

    Shows the expected score for each ensemble size, how much ensembles of that size vary, and
    Fumera's law. DATA is a file, openml:ID or a built-in name such as wdbc.
    """
    from bagwise.api.size import size_curve

    with showing_progress() as progress:
        size = size_curve(learner, take_data(source, options), None, progress=progress, **options)
    show(size, as_json)
