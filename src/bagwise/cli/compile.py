"""`bagwise compile`."""

import click

from bagwise.api.options import defaults
from bagwise.cli.options import json_option
from bagwise.cli.output import show, showing_progress


@click.command("compile")
@click.option("--learners", metavar="A,B", help="Only these.  [default: every one]")
@click.option(
    "--jobs",
    "n_jobs",
    default=defaults.ALL_CORES,
    metavar="N",
    help="Processes to use.  [default: all cores]",
)
@json_option
def command(learners: str | None, n_jobs: int, as_json: bool) -> None:
    """Compile the kernels now, and not on their first use.

    This is for building an image or setting up a cluster. The cache serves every install of this
    version on the same kind of processor. NUMBA_CACHE_DIR chooses its folder.
    """
    from bagwise.api.compile import compile_kernels

    with showing_progress() as progress:
        compilation = compile_kernels(learners, n_jobs=n_jobs, progress=progress)
    show(compilation, as_json)
