"""`bagwise select`: what choosing the members saves."""

from dataclasses import replace
from typing import Any

import click

from bagwise.cli.advice_options import load_with_warnings, question_options
from bagwise.cli.data import data_options
from bagwise.cli.options import echo_json, jobs_option, json_option
from bagwise.cli.progress import showing_progress


@click.command()
@click.argument("source", metavar="DATA")
@click.option("--learner", default="tree", show_default=True, help="A name, or module:Name.")
@question_options
@jobs_option
@json_option
@data_options
def command(source: str, learner: str, jobs: int, as_json: bool, **options: Any) -> None:
    """Find whether chosen members beat as many random ones.

    The members are chosen out of bag, and scored on test folds that had no part in the choice.
    `bagwise fit --select N` makes such a model.
    """
    from bagwise.advice.options import take_question
    from bagwise.advice.selection import measure_selection
    from bagwise.report.advice.selection import selection_text

    options["effort"] = "full"
    question = take_question(options)
    table, read_warnings = load_with_warnings(source, options)
    with showing_progress() as progress:
        found = measure_selection(table, learner, question, jobs, progress)
    if as_json:
        echo_json(replace(found, warnings=read_warnings + found.warnings).to_dict())
    else:
        click.echo(selection_text(found))
