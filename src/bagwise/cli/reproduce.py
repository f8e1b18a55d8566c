"""`bagwise reproduce`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from bagwise.cli.options import echo_json, jobs_option, json_option, seed_option

if TYPE_CHECKING:
    from bagwise.report.reproduction import Reproduction

_SHARED_OPTIONS = (
    click.option(
        "--out",
        required=True,
        type=click.Path(file_okay=False),
        metavar="DIR",
        help="For the report and the finished work. The same command resumes.",
    ),
    click.option("--quick", is_flag=True, help="A small version, offline, in about a minute."),
    seed_option,
    jobs_option,
    json_option,
)
data_option = click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False),
    metavar="FOLDER",
    help="Holds the data sets, as NAME.arff.  [default: fetch them from OpenML]",
)


def reproduce_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_SHARED_OPTIONS):
        function = option(function)
    return function


@click.group(short_help="Set a paper's claims beside our measurements.")
def command() -> None:
    """Run a paper's experiments again, and set each of its claims beside our measurement."""


def _deliver(reproduction: "Reproduction", out: str, as_json: bool) -> None:
    from bagwise.report.reproduction import reproduction_text, write_reproduction

    page = write_reproduction(reproduction, out)
    if as_json:
        echo_json(reproduction.to_dict())
    else:
        click.echo(f"{reproduction_text(reproduction)}\n\nFigures and rules: {page}")
