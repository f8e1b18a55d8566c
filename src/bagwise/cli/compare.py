"""`bagwise compare`."""

from typing import Any

import click

import bagwise
from bagwise.cli.options import file_options, json_option
from bagwise.cli.output import show


@click.command(short_help="Test which methods differ in a table of scores.")
@click.argument("scores")
@click.option("--higher-is-better", "higher", is_flag=True, help="For accuracy or AUC.")
@click.option("--lower-is-better", "lower", is_flag=True, help="For an error or a loss.")
@click.option("--alpha", default=0.05, show_default=True, help="The level of significance.")
@click.option(
    "--post-hoc",
    type=click.Choice(["nemenyi", "holm"], case_sensitive=False),
    default="nemenyi",
    show_default=True,
    help="The test behind the groups and the diagram: holm is Wilcoxon's with Holm's correction.",
)
@click.option("--control", metavar="NAME", help="Test this method against each of the others.")
@click.option(
    "--rope",
    type=float,
    metavar="W",
    help="Add the Bayesian signed-rank test, in which differences within ±W do not matter.",
)
@click.option("--score", metavar="COLUMN", help="Of a long table, the column or metric to compare.")
@click.option("--dataset", metavar="COLUMN", help="The column that names the data sets.")
@click.option("--method", metavar="COLUMN", help="The column that names the methods.")
@click.option("--ignore", metavar="COLUMN", multiple=True, help="Leave out; repeatable.")
@click.option("--plot", metavar="FILE", help="Draw Demšar's diagram: .png, .svg or .pdf.")
@click.option("--report", metavar="FILE.html", help="Write a page with figures and all tables.")
@click.option("--latex", metavar="DIR", help="Write LaTeX tables and the diagram as PDF.")
@json_option
@file_options
def compare(scores: str, higher: bool, lower: bool, as_json: bool, **options: Any) -> None:
    """Test which methods differ: Friedman, Nemenyi, and Wilcoxon with Holm's correction.

    SCORES is wide, with a row a data set and a column a method, or long, with columns for the data
    set, the method and the score, as in a study's scores.csv. Runs and folds are averaged.
    """
    if higher == lower:
        raise click.UsageError(
            "Give exactly one of --higher-is-better (accuracy, AUC) and --lower-is-better (error)."
        )
    show(bagwise.compare(scores, higher_is_better=higher, **options), as_json)
