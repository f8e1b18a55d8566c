"""`bagwise advise`."""

from typing import Any

import click

from bagwise.cli.data import data_options, order_options, take_data, task_option, validation_option
from bagwise.cli.options import advice_options, effort_option, pool_option, run_options
from bagwise.cli.output import show, showing_progress, showing_unsaved


@click.command(short_help="Find whether bagging helps, which learner and what size.")
@click.argument("source", metavar="DATA")
@click.option(
    "--learners", metavar="A,B", help="Names, or module:Name for your own.  [default: every one]"
)
@advice_options
@pool_option
@effort_option
@click.option("--max-size", metavar="SIZE", help="The largest model file, such as 200kB.")
@click.option(
    "--max-flash", metavar="SIZE", help="The most flash as linked compact C, such as 8kB."
)
@click.option("--max-latency", metavar="TIME", help="The most time for one row, such as 50us.")
@click.option("--save", metavar="MODEL", help="Fit the recommended model and write it here.")
@click.option("--report", metavar="FILE.html", help="Write a page to hand to a reviewer.")
@task_option
@validation_option
@click.option("--details", is_flag=True, help="Print every learner, the curve and the reasons.")
@order_options
@run_options
@data_options
def command(source: str, as_json: bool, details: bool, **options: Any) -> None:
    """Find whether bagging helps, with which learner, and at what size.

    Cross-validates each learner, single and bagged, and recommends the cheapest model that is as
    good as the best. DATA is a file, openml:ID or a built-in name such as wdbc.
    """
    from bagwise.api.advice import advise

    with showing_unsaved(as_json, details), showing_progress() as progress:
        advice = advise(take_data(source, options), None, progress=progress, **options)
    show(advice, as_json, details)
    if options["report"] is not None:
        click.echo(f"Wrote the report to {options['report']}", err=True)
    if options["save"] is not None:
        click.echo(f"Saved {advice.choice} to {options['save']}", err=True)
