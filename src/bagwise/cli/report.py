"""`bagwise report`."""

from collections.abc import Callable
from typing import Any

import click

from bagwise.cli.options import Command, choice_option, json_option, t_test_option, together
from bagwise.cli.output import show


def test_options(post_hoc: str | None, control: str) -> Callable[[Command], Command]:
    return together(
        t_test_option,
        click.option(
            "--control", metavar="NAME", help=f"Test the others against it.  [default: {control}]"
        ),
        choice_option("post_hoc", post_hoc, "The test behind the diagram's groups: {}."),
    )


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--latex", is_flag=True, help="Also write tables, figures and a methods paragraph.")
@click.option("--partial", is_flag=True, help="Report on an unfinished study, marked as such.")
@test_options(None, "the study's")
@json_option
def command(folder: str, as_json: bool, **options: Any) -> None:
    """Write a study's report.html and scores.csv into its folder."""
    from bagwise.api.study import report_study

    show(report_study(folder, **options), as_json)
