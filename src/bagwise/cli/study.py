"""`bagwise study`."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from bagwise.api.options import DataFile, defaults
from bagwise.cli.data import data_options, order_options, task_option, validation_option
from bagwise.cli.options import (
    combine_option,
    cost_options,
    run_options,
    scheduler_option,
    scheme_option,
)
from bagwise.cli.output import show, showing_progress
from bagwise.cli.report import test_options
from bagwise.cli.study_config import DATA_ENTRIES, OF_A_DATA_SET, load_config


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
    help="Fitted single and bagged: names, package.module:Name or file.py:Name.  "
    "[default: all, or none with --methods]",
)
@click.option(
    "--methods",
    metavar="A,B",
    multiple=True,
    help="Fitted as they are, such as mine=file.py:Name or 'c45(members=50, scheme=subspace)'.",
)
@click.option(
    "--members",
    metavar="N,N",
    multiple=True,
    default=[str(defaults.STUDY_MEMBERS)],
    show_default=True,
    help="The sizes of the learners' bags.",
)
@click.option(
    "--cv", metavar="RxF", default=defaults.STUDY_CV, show_default=True, help="Repeats x folds."
)
@click.option(
    "--metric",
    metavar="A,B",
    multiple=True,
    help="Those of `bagwise advise`, or scikit-learn's scorers such as f1_macro.  "
    "[default: error, or rmse]",
)
@cost_options
@scheme_option
@combine_option
@test_options(defaults.POST_HOC, "the first method")
@scheduler_option
@run_options
@data_options
@order_options
@validation_option
@task_option
def command(sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Compare methods, or single and bagged learners, on data sets.

    DATA may be a folder of data sets. Results are saved as they finish. The same command resumes,
    and one that adds to it computes only what is new. The exit status is 1 if any cell failed.
    """
    from bagwise.api.study import run_study

    files = _data_files(sources, {name: options.pop(name) for name in OF_A_DATA_SET})
    options |= {name: options[name] or None for name in ("learners", "metric")}
    with showing_progress() as progress:
        study = run_study(files, progress=progress, **options)
    show(study, as_json)
    if study.failures:
        raise click.exceptions.Exit(1)


def _data_files(sources: tuple[str, ...], data: dict[str, Any]) -> list[DataFile]:
    """A typed flag overrides a data set's own option, which overrides the file's general one."""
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
