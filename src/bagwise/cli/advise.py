"""`bagwise advise`."""

from typing import Any

import click

import bagwise
from bagwise.cli.options import (
    advice_options,
    effort_option,
    pool_option,
    report_option,
    training_options,
)
from bagwise.cli.output import run


@click.command(short_help="Find whether bagging helps, which learner and what size.")
@click.argument("source", metavar="DATA")
@click.option(
    "--learners",
    metavar="A,B",
    help="Names, 'all' for Liang's twelve, or module:Name.  [default: five that suit the target]",
)
@click.option("--methods", metavar="A,B", help="Your own estimators, to compare with the choice.")
@advice_options
@pool_option
@effort_option
@click.option("--max-size", metavar="SIZE", help="The largest model file, such as 200kB.")
@click.option(
    "--max-flash", metavar="SIZE", help="The most flash as linked compact C, such as 8kB."
)
@click.option("--max-latency", metavar="TIME", help="The most time for one row, such as 50us.")
@click.option("--save", metavar="MODEL", help="Fit the recommended model and write it here.")
@report_option
@click.option("--details", is_flag=True, help="Print every learner, the curve and the reasons.")
@training_options
def advise(**options: Any) -> None:
    """Find whether bagging helps, with which learner, and at what size.

    Cross-validates each learner, single and bagged, and recommends the best model for its
    size. DATA is a file, openml:ID or a built-in name such as wdbc.
    """
    advice = run(bagwise.advise, options)
    if options["save"] is not None:
        click.echo(f"Saved {advice.choice} to {options['save']}", err=True)
