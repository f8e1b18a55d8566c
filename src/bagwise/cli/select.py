"""`bagwise select`."""

from typing import Any

import click

from bagwise.cli.data import data_options, order_options, take_data, task_option, validation_option
from bagwise.cli.options import advice_options, learner_option, pool_option, run_options
from bagwise.cli.output import show, showing_progress


@click.command()
@click.argument("source", metavar="DATA")
@learner_option
@advice_options
@pool_option
@task_option
@validation_option
@order_options
@run_options
@data_options
def command(source: str, learner: str, as_json: bool, **options: Any) -> None:
    """Find whether chosen members beat as many random ones.

    The members are chosen out of bag, and scored on test folds that had no part in the choice.
    `bagwise fit --select N` makes such a model.
    """
    from bagwise.api.select import selection_curve

    data = take_data(source, options)
    with showing_progress() as progress:
        selection = selection_curve(learner, data, None, progress=progress, **options)
    show(selection, as_json)
