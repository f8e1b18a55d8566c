"""`bagwise report`."""

from typing import Any

import click

from bagwise.api.options import defaults
from bagwise.cli.options import choice_option, json_option, t_test_option, together
from bagwise.cli.output import show

test_options = together(
    t_test_option,
    click.option(
        "--control", metavar="NAME", help="Test the others against it.  [default: the first method]"
    ),
    choice_option("post_hoc", defaults.POST_HOC, "The test behind the diagram's groups: {}."),
)


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--latex", is_flag=True, help="Also write tables, figures and a methods paragraph.")
@click.option("--partial", is_flag=True, help="Report on an unfinished study, marked as such.")
@test_options
@json_option
def command(folder: str, as_json: bool, **options: Any) -> None:
    """Write a study's report.html and scores.csv into its folder."""
    from bagwise.api.study import report_study

    show(report_study(folder, **options), as_json)
