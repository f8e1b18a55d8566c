"""`bagwise compare`."""

from typing import Any

import click

from bagwise.cli.data import file_options
from bagwise.cli.options import json_option
from bagwise.cli.output import show


@click.command(short_help="Test which methods differ in a table of scores.")
@click.argument("scores")
@click.option("--higher-is-better", "higher", is_flag=True, help="For accuracy or AUC.")
@click.option("--lower-is-better", "lower", is_flag=True, help="For an error or a loss.")
@click.option("--alpha", default=0.05, show_default=True, help="The level of significance.")
@click.option("--ignore", metavar="COLUMN", multiple=True, help="Leave out; repeatable.")
@click.option("--plot", metavar="FILE", help="Draw Demšar's diagram: .png, .svg or .pdf.")
@click.option("--report", metavar="FILE.html", help="Write a page with figures and all tables.")
@json_option
@file_options
def command(scores: str, higher: bool, lower: bool, as_json: bool, **options: Any) -> None:
    """Test which methods differ: Friedman, Nemenyi, and Wilcoxon with Holm's correction.

    SCORES has one row a data set, with its name in the first column, and one column a method.
    A study's scores.csv works too.
    """
    if higher == lower:
        raise click.UsageError(
            "Give exactly one of --higher-is-better (accuracy, AUC) and --lower-is-better (error)."
        )
    from bagwise.api.compare import compare

    result = compare(scores, higher_is_better=higher, **options)
    show(result, as_json)
