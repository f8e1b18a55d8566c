"""`bagwise reproduce`."""

from typing import Any

import click

import bagwise
from bagwise.cli.options import run_options, scheduler_option, together
from bagwise.cli.output import run

reproduce_options = together(
    click.option(
        "--out",
        required=True,
        type=click.Path(file_okay=False),
        metavar="DIR",
        help="For the report and the finished work. The same command resumes.",
    ),
    click.option("--quick", is_flag=True, help="A small version, offline, in about a minute."),
    run_options,
)
data_option = click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False),
    metavar="FOLDER",
    help="Holds the data sets, as NAME.arff.  [default: fetch them from OpenML]",
)


@click.group(short_help="Set a paper's claims beside our measurements.")
def reproduce() -> None:
    """Run a paper's experiments again, and set each of its claims beside our measurement."""


@reproduce.command()
@reproduce_options
@data_option
@click.option("--repeats", type=click.IntRange(min=1), metavar="N", help="[default: 10]")
@click.option(
    "--costly-repeats",
    type=click.IntRange(min=1),
    metavar="N",
    help="Repeats on arrhythmia, dna, optdigits and spambase, which take most of the time.",
)
@click.option(
    "--learners",
    default="all",
    metavar="A,B",
    help="Compute only these. A later run with all twelve reuses their cells.",
)
@scheduler_option
def liang(**options: Any) -> None:
    """Liang et al.: twelve learners, single and bagged, on 48 data sets."""
    _reproduce("liang", **options)


@reproduce.command()
@reproduce_options
@data_option
@click.option(
    "--cut",
    is_flag=True,
    help="Fewer networks on the five costliest sets, which take most of the time.",
)
def fumera(**options: Any) -> None:
    """Fumera et al.: the 1/m law, with trees and networks on 20 data sets."""
    _reproduce("fumera", **options)


@reproduce.command()
@reproduce_options
def theory(**options: Any) -> None:
    """Fumera et al.'s equations, on a problem with known posteriors."""
    _reproduce("theory", **options)


def _reproduce(paper: str, **options: Any) -> None:
    if run(bagwise.reproduce, options, paper).failures:
        raise click.exceptions.Exit(1)
