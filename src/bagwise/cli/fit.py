"""`bagwise fit`."""

from typing import Any, Literal

import click

from bagwise.cli.data import data_options, order_options, take_data, task_option, validation_option
from bagwise.cli.options import advice_options, effort_option, learner_option, run_options
from bagwise.cli.output import show, showing_progress


def _size(ctx: click.Context, param: click.Parameter, text: str) -> int | Literal["auto"]:
    if text.casefold() == "auto":
        return "auto"
    if not text.isdecimal() or int(text) < 1:
        raise click.BadParameter(f"{text!r} is neither a whole number of at least 1 nor 'auto'.")
    return int(text)


@click.command("fit")
@click.argument("source", metavar="DATA")
@learner_option
@click.option(
    "--members",
    default="auto",
    show_default=True,
    metavar="N|auto",
    callback=_size,
    help="1 is the single model, trained on all rows.",
)
@click.option(
    "--select",
    type=click.IntRange(min=1),
    metavar="N",
    help="Keep only the N members that do best together, scored out of bag.",
)
@click.option("-o", "--output", required=True, metavar="MODEL", help="The file to write.")
@advice_options
@effort_option
@task_option
@validation_option
@order_options
@run_options
@data_options
def command(
    source: str,
    learner: str,
    members: Any,
    select: int | None,
    output: str,
    in_order: bool,
    random_state: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Train a learner on all of DATA and save the model.

    'auto' finds the size out of bag for the error rate or the RMSE. For another --metric, or rows
    in time order, it does so as `bagwise size` does. The model keeps the metric's decision rule.
    """
    from bagwise.api.fit import Options, RowRoles, fit

    data, roles = take_data(source, options), RowRoles(in_order=in_order)
    given = Options(seed=random_state, **options)
    with showing_progress() as progress:
        fitted = fit(learner, data, None, given, roles, members, select, output, progress)
    show(fitted, as_json)
