"""`bagwise advise`: whether to bag, which learner, and how many members."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from bagwise.cli.advice_options import effort_option, load_with_warnings, question_options
from bagwise.cli.data import data_options
from bagwise.cli.options import echo_json, jobs_option, json_option
from bagwise.cli.progress import showing_progress


@click.command(short_help="Find whether bagging helps, which learner and what size.")
@click.argument("source", metavar="DATA")
@click.option(
    "--learners",
    metavar="A,B",
    help="Names, or module:Name for your own.  [default: the twelve and tree]",
)
@question_options
@effort_option
@click.option("--max-size", metavar="SIZE", help="The largest model file, such as 200kB.")
@click.option("--max-latency", metavar="TIME", help="The most time for one row, such as 50us.")
@click.option("--save", metavar="MODEL", help="Fit the recommended model and write it here.")
@click.option("--report", metavar="FILE.html", help="Write a page to hand to a reviewer.")
@jobs_option
@json_option
@data_options
def command(
    source: str,
    learners: str | None,
    max_size: str | None,
    max_latency: str | None,
    save: str | None,
    report: str | None,
    jobs: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Find whether bagging helps, with which learner, and at what size.

    Cross-validates each learner, single and bagged, and recommends the cheapest model that is as
    good as the best. DATA is a file, openml:ID or a built-in name such as wdbc.
    """
    from bagwise.advice.budget import parse_budget
    from bagwise.advice.options import take_question
    from bagwise.advice.workflow import default_learners, give_advice
    from bagwise.files import check_outputs, write_text
    from bagwise.model_file.file import check_savable, write_model
    from bagwise.report.advice.text import advice_text, model_phrase

    question, budget = take_question(options), parse_budget(max_size, max_latency)
    named = default_learners(learners, question.scheme)
    check_outputs([save, report], [source])
    if save is not None:
        for learner in named.values():
            check_savable(learner)
    table, read_warnings = load_with_warnings(source, options)
    with showing_progress() as progress:
        found = give_advice(table, named, question, budget, jobs, progress)
    advice, title = replace(found, warnings=read_warnings + found.warnings), Path(source).name
    if as_json:
        echo_json(advice.to_dict())
    else:
        click.echo(advice_text(found, title))
    if report is not None:
        from bagwise.report.advice.page import advice_page

        write_text(report, advice_page(advice, title))
        click.echo(f"Wrote the report to {report}", err=True)
    if save is not None:
        with showing_progress() as progress:
            write_model(advice.final_fit.build(progress), save)
        click.echo(f"Saved {model_phrase(advice.learner, advice.members)} to {save}", err=True)
