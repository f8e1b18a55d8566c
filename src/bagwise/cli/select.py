"""`bagwise select`: what choosing the members saves."""

from dataclasses import asdict, replace
from typing import Any

import click

from bagwise.cli.data import data_options, load_table
from bagwise.cli.options import (
    combine_option,
    echo_json,
    jobs_option,
    json_option,
    metric_option,
    scheme_option,
    seed_option,
)
from bagwise.cli.progress import showing_progress
from bagwise.errors import warn


@click.command()
@click.argument("source", metavar="DATA")
@click.option("--learner", default="tree", show_default=True, help="A name, or module:Name.")
@click.option("--pool", default=50, show_default=True, help="Members to choose from.")
@click.option("--within", default=0.005, show_default=True, help="The loss of score to accept.")
@metric_option
@scheme_option
@combine_option
@seed_option
@jobs_option
@json_option
@data_options
def command(source: str, learner: str, jobs: int, as_json: bool, **options: Any) -> None:
    """Find whether chosen members beat as many random ones.

    The members are chosen out of bag, and scored on test folds that had no part in the choice.
    `bagwise fit --select N` makes such a model.
    """
    from bagwise.advice.leaks import find_leaks
    from bagwise.advice.question import take_question
    from bagwise.advice.selection import measure_selection
    from bagwise.report.selection import selection_text

    options["effort"] = "full"
    question = take_question(options)
    table = replace(load_table(source, **options), source=None)
    for leak in find_leaks(table):
        warn(leak)
    with showing_progress() as progress:
        found = measure_selection(table, learner, question, jobs, progress)
    if as_json:
        echo_json(asdict(found))
    else:
        click.echo(selection_text(found))
