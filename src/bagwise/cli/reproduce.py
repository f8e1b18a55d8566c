"""`bagwise reproduce`."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from bagwise.cli.options import echo_json, jobs_option, json_option, seed_option
from bagwise.cli.progress import showing_progress
from bagwise.cli.study import exit_if_failed, scheduler_option

if TYPE_CHECKING:
    from bagwise.papers.reproduction import Reproduction

_SHARED_OPTIONS = (
    click.option(
        "--out",
        required=True,
        type=click.Path(file_okay=False),
        metavar="DIR",
        help="For the report and the finished work. The same command resumes.",
    ),
    click.option("--quick", is_flag=True, help="A small version, offline, in about a minute."),
    seed_option,
    jobs_option,
    json_option,
)
data_option = click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False),
    metavar="FOLDER",
    help="Holds the data sets, as NAME.arff.  [default: fetch them from OpenML]",
)


def reproduce_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_SHARED_OPTIONS):
        function = option(function)
    return function


@click.group(short_help="Set a paper's claims beside our measurements.")
def command() -> None:
    """Run a paper's experiments again, and set each of its claims beside our measurement."""


@command.command()
@reproduce_options
@data_option
@click.option("--repeats", type=click.IntRange(min=1), metavar="N", help="[default: 10]")
@click.option(
    "--costly-repeats",
    type=click.IntRange(min=1),
    metavar="N",
    help="Repeats on arrhythmia, dna, optdigits and spambase, which take most of the time.",
)
@click.option(
    "--learners",
    default="all",
    metavar="A,B",
    help="Compute only these. A later run with all twelve reuses their cells.",
)
@scheduler_option
def liang(out: str, learners: str, jobs: int, as_json: bool, **choices: Any) -> None:
    """Liang et al.: twelve learners, single and bagged, on 48 data sets."""
    from bagwise.papers.liang.page import liang_report
    from bagwise.papers.liang.protocol import reproduce_liang

    with showing_progress() as progress:
        run = reproduce_liang(out, learners=[learners], n_jobs=jobs, progress=progress, **choices)
    _deliver(liang_report(run), out, as_json)
    exit_if_failed(run.summary.results.failures)


@command.command()
@reproduce_options
@data_option
@click.option(
    "--cut",
    is_flag=True,
    help="Three ensembles of networks on three training sets, not ten on ten, for DNA, "
    "Optdigits, Waveform and Page blocks, which take most of the time.",
)
def fumera(
    out: str, quick: bool, seed: int, jobs: int, as_json: bool, data: str | None, cut: bool
) -> None:
    """Fumera et al.: the 1/m law, with trees and networks on 20 data sets."""
    if quick and data:
        raise click.UsageError("--quick runs on the built-in sets, so it takes no --data.")
    from bagwise.papers.fumera.page import fumera_report
    from bagwise.papers.fumera.protocol import QUICK, Protocol, run_fumera

    protocol = replace(QUICK if quick else Protocol(cut=cut), seed=seed)
    with showing_progress() as progress:
        experiment = run_fumera(protocol, out, folder=data, n_jobs=jobs, progress=progress)
    _deliver(fumera_report(experiment), out, as_json)


@command.command()
@reproduce_options
def theory(out: str, quick: bool, seed: int, jobs: int, as_json: bool) -> None:
    """Fumera et al.'s equations, on a problem with known posteriors."""
    from bagwise.papers.theory.page import theory_report
    from bagwise.papers.theory.protocol import QUICK, Protocol, run_theory

    protocol = replace(QUICK if quick else Protocol(), seed=seed)
    with showing_progress() as progress:
        simulation = run_theory(protocol, out, n_jobs=jobs, progress=progress)
    _deliver(theory_report(simulation), out, as_json)


def _deliver(reproduction: "Reproduction", out: str, as_json: bool) -> None:
    from bagwise.papers.reproduction import reproduction_text, write_reproduction

    page = write_reproduction(reproduction, out)
    if as_json:
        echo_json(reproduction.to_dict())
    else:
        click.echo(f"{reproduction_text(reproduction)}\n\nFigures and rules: {page}")
