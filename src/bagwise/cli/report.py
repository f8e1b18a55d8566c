"""`bagwise report`: a study's page, scores and LaTeX, from its folder alone."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bagwise.cli.options import echo_json, json_option

if TYPE_CHECKING:
    from bagwise.study.summary import Summary

t_test_option = click.option(
    "--t-test",
    type=click.Choice(["corrected", "paired"], case_sensitive=False),
    default="corrected",
    show_default=True,
    help="The test on each data set. The plain paired one finds too many differences.",
)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--latex", is_flag=True, help="Also write booktabs tables and PDF figures.")
@click.option("--partial", is_flag=True, help="Report on an unfinished study, marked as such.")
@t_test_option
@json_option
def command(folder: Path, latex: bool, partial: bool, t_test: str, as_json: bool) -> None:
    """Write a study's report.html and scores.csv into its folder."""
    from bagwise.errors import InputError
    from bagwise.report.render.text import listed
    from bagwise.report.study.page import write_report
    from bagwise.study.results import read_results
    from bagwise.study.summary import summarize

    results = read_results(folder)
    if results.partial and not partial:
        failed = sum(each.cells for each in results.failures)
        raise InputError(
            f"The study is partial: {results.finished:,} of {results.plan.cells:,} cells are "
            f"finished{f' and {failed:,} failed' if failed else ''}. Run the same `bagwise study` "
            "command to resume, or pass --partial for a report that is marked as such."
        )
    summary = summarize(results, t_test)
    written = write_report(summary, folder, for_paper=latex)
    closing = f"Wrote {listed(path.name for path in written)} in '{folder}'."
    echo_summary(summary, as_json, closing, files=list(map(str, written)))


def echo_summary(summary: "Summary", as_json: bool, closing: str, **more: Any) -> None:
    from bagwise.errors import warn
    from bagwise.report.render import text
    from bagwise.report.study.page import study_text

    for message in summary.warnings:
        warn(message)
    if as_json:
        echo_json(summary.to_dict() | more)
    else:
        click.echo(text.sections(study_text(summary), text.paragraph(closing)))
