"""`bagwise report`."""

from typing import Any

import click

from bagwise.cli.options import json_option, t_test_option
from bagwise.cli.output import show


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--latex", is_flag=True, help="Also write booktabs tables and PDF figures.")
@click.option("--partial", is_flag=True, help="Report on an unfinished study, marked as such.")
@t_test_option
@json_option
def command(folder: str, as_json: bool, **options: Any) -> None:
    """Write a study's report.html and scores.csv into its folder."""
    from bagwise.api.study import report_study

    show(report_study(folder, **options), as_json)
