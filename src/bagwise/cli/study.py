"""`bagwise study`: many learners on many data sets, resumably."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from bagwise.cli import options
from bagwise.cli.data import data_options
from bagwise.cli.progress import showing_progress
from bagwise.cli.report import echo_summary, t_test_option
from bagwise.cli.study_config import DATA_ENTRIES, load_config

if TYPE_CHECKING:
    from bagwise.study.results import Failure
    from bagwise.study.sources import DataFile

scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler in place of threads."
)


@click.command()
@click.argument("sources", metavar="DATA...", nargs=-1)
@click.option(
    "--out",
    required=True,
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="The study's folder.",
)
@click.option(
    "--config",
    metavar="FILE.toml",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    is_eager=True,
    expose_value=False,
    callback=load_config,
    help="Take DATA and options from a file.",
)
@click.option(
    "--learners",
    metavar="A,B",
    multiple=True,
    default=["all"],
    help="Names, package.module:Name or file.py:Name.  [default: all]",
)
@click.option(
    "--members", type=click.IntRange(min=1), default=10, show_default=True, help="In each bag."
)
@click.option("--cv", metavar="RxF", default="10x10", show_default=True, help="Repeats x folds.")
@options.metric_option
@options.scheme_option
@options.combine_option
@t_test_option
@scheduler_option
@options.seed_option
@options.jobs_option
@options.json_option
@data_options
def command(
    sources: tuple[str, ...],
    out: Path,
    learners: tuple[str, ...],
    members: int,
    cv: str,
    metric: str,
    scheme: str,
    combine: str,
    t_test: str,
    scheduler: str | None,
    seed: int,
    jobs: int,
    as_json: bool,
    **data: Any,
) -> None:
    """Compare learners, single and bagged, on several data sets.

    Results are saved as they finish. The same command resumes, and one with more learners, data
    sets or repeats computes only what is new. The exit status is 1 if any cell failed.
    """
    from bagwise.errors import counted
    from bagwise.learners.resolve import named_learners
    from bagwise.study.plan import Settings, parse_cv
    from bagwise.study.results import read_results
    from bagwise.study.run import compute_study
    from bagwise.study.sources import named_tables
    from bagwise.study.summary import summarize

    files = _data_files(sources, data)
    repeats, folds = parse_cv(cv)
    settings = Settings(
        members=members, folds=folds, metric=metric, scheme=scheme, combine=combine, seed=seed
    )
    named = named_learners(learners)
    tables = named_tables(files)
    each = dict.fromkeys(tables, repeats)
    with showing_progress() as progress:
        tally = compute_study(
            tables, named, settings, each, out, n_jobs=jobs, scheduler=scheduler, progress=progress
        )
    results = read_results(out)
    closing = (
        f"Computed {counted(tally.computed, 'cell')} and reused {tally.reused:,}. For the full "
        f"report: bagwise report {shlex.quote(str(out))}{' --partial' if results.partial else ''}"
    )
    summary = summarize(results, t_test)
    echo_summary(summary, as_json, closing, computed=tally.computed, reused=tally.reused)
    exit_if_failed(results.failures)


def exit_if_failed(failures: "list[Failure]") -> None:
    from bagwise.errors import counted
    from bagwise.report.render.text import bullets
    from bagwise.report.study.page import failure_lines

    if failures:
        raise click.ClickException(
            f"{counted(sum(each.cells for each in failures), 'cell')} failed, and the same command "
            f"will try again.\n{bullets(failure_lines(failures))}"
        )


def _data_files(sources: tuple[str, ...], data: dict[str, Any]) -> "list[DataFile]":
    """A typed flag overrides a data set's own option, which overrides the file's general one."""
    from bagwise.study.sources import DataFile

    context = click.get_current_context()
    for source in sources:
        if source.endswith(".toml"):
            raise click.UsageError(f"To read options from a file, use --config {source}.")
    if sources:
        return [DataFile(source, data) for source in sources]
    if not context.meta.get(DATA_ENTRIES):
        raise click.UsageError(
            "Name at least one data set, here or as `data` in the --config file."
        )
    typed = {
        name: value
        for name, value in data.items()
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE
    }
    return [
        DataFile(entry["source"], data | entry["options"] | typed, entry["name"])
        for entry in context.meta[DATA_ENTRIES]
    ]
