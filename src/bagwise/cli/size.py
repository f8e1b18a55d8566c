"""`bagwise size`: one learner's score by ensemble size."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from bagwise.cli.advice_options import effort_option, load_with_warnings, question_options
from bagwise.cli.data import data_options
from bagwise.cli.options import echo_json, jobs_option, json_option
from bagwise.cli.progress import showing_progress


@click.command()
@click.argument("source", metavar="DATA")
@click.option("--learner", default="tree", show_default=True, help="A name, or module:Name.")
@click.option(
    "--share",
    type=float,
    help="Instead of --within: the share of the attainable reduction to reach, such as 0.9.",
)
@question_options
@effort_option
@click.option("--plot", metavar="FILE", help="Draw the curve to a .png, .svg or .pdf file.")
@jobs_option
@json_option
@data_options
def command(
    source: str,
    learner: str,
    share: float | None,
    plot: str | None,
    jobs: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Find how many members of one learner are enough.

    Shows the expected score for each ensemble size, how much ensembles of that size vary, and
    Fumera's law. DATA is a file, openml:ID or a built-in name such as wdbc.
    """
    from bagwise.advice.options import take_question
    from bagwise.advice.workflow import find_size
    from bagwise.report.advice.size import size_text

    origin = click.get_current_context().get_parameter_source("within")
    if share is not None and origin != ParameterSource.DEFAULT:
        raise click.UsageError("Give either --within or --share, not both.")
    question = take_question(options)
    if plot is not None:
        from bagwise.report.render.figure import check_figure_path

        check_figure_path(plot)
    table, read_warnings = load_with_warnings(source, options)
    with showing_progress() as progress:
        size = find_size(table, learner, question, share, jobs, progress)
    if as_json:
        echo_json(replace(size, warnings=read_warnings + size.warnings).to_dict())
    else:
        click.echo(size_text(size, Path(source).name))
    if plot is not None:
        from bagwise.report.advice.size_figures import size_figure
        from bagwise.report.render.figure import save_figure

        save_figure(size_figure(size), plot)
