"""`bagwise study`, and `bagwise report` on its folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import bagwise
from bagwise.api.options import DataFile, defaults
from bagwise.cli import options as shared
from bagwise.cli.output import run, show
from bagwise.cli.study_config import DATA_ENTRIES, OF_A_DATA_SET, load_config


def test_options(post_hoc: str | None, control: str) -> Callable[[shared.Command], shared.Command]:
    return shared.together(
        shared.t_test_option,
        click.option(
            "--control", metavar="NAME", help=f"Test the others against it.  [default: {control}]"
        ),
        shared.choice_option("post_hoc", post_hoc, "The test behind the diagram's groups: {}."),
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
@shared.cost_options
@shared.scheme_option
@shared.combine_option
@test_options(defaults.POST_HOC, "the first method")
@shared.scheduler_option
@shared.training_options
def study(sources: tuple[str, ...], **options: Any) -> None:
    """Compare methods, or single and bagged learners, on data sets.

    DATA may be a folder of data sets. Results are saved as they finish. The same command resumes,
    and one that adds to it computes only what is new. The exit status is 1 if any cell failed.
    """
    files = _data_files(sources, {name: options.pop(name) for name in OF_A_DATA_SET})
    options |= {name: options[name] or None for name in ("learners", "metric")}
    if run(bagwise.run_study, options, files).failures:
        raise click.exceptions.Exit(1)


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--latex", is_flag=True, help="Also write tables, figures and a methods paragraph.")
@click.option("--partial", is_flag=True, help="Report on an unfinished study, marked as such.")
@test_options(None, "the study's")
@shared.json_option
def report(folder: str, as_json: bool, **options: Any) -> None:
    """Write a study's report.html and scores.csv into its folder."""
    show(bagwise.report_study(folder, **options), as_json)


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
