"""The commands that fit learners: size, select and fit, and compile for their kernels."""

from typing import Any, Literal

import click

import bagwise
from bagwise.api.options import defaults
from bagwise.cli import options as shared
from bagwise.cli.output import run


@click.command()
@shared.data_argument
@shared.learner_option
@click.option(
    "--share",
    type=float,
    help="Instead of --within: the share of the attainable reduction to reach, such as 0.9.",
)
@shared.advice_options
@shared.pool_option
@shared.effort_option
@click.option("--plot", metavar="FILE", help="Draw the curve to a .png, .svg or .pdf file.")
@shared.training_options
def size(**options: Any) -> None:
    """Find how many members of one learner are enough.

    Shows the expected score for each ensemble size, how much ensembles of that size vary, and
    Fumera's law. DATA is a file, openml:ID or a built-in name such as wdbc.
    """
    run(bagwise.size_curve, options)


@click.command()
@shared.data_argument
@shared.learner_option
@shared.advice_options
@shared.pool_option
@shared.training_options
def select(**options: Any) -> None:
    """Find whether chosen members beat as many random ones.

    The members are chosen out of bag, and scored on test folds that had no part in the choice.
    `bagwise fit --select N` makes such a model.
    """
    run(bagwise.selection_curve, options)


def _size(ctx: click.Context, param: click.Parameter, text: str) -> int | Literal["auto"]:
    if text.casefold() == "auto":
        return "auto"
    if not text.isdecimal() or int(text) < 1:
        raise click.BadParameter(f"{text!r} is neither a whole number of at least 1 nor 'auto'.")
    return int(text)


@click.command()
@shared.data_argument
@shared.learner_option
@click.option(
    "--members",
    default="auto",
    show_default=True,
    metavar="N|auto",
    callback=_size,
    help="1 is the single model, trained on all rows.",
)
@click.option(
    "--select",
    type=click.IntRange(min=1),
    metavar="N",
    help="Keep only the N members that do best together, scored out of bag.",
)
@click.option("-o", "--output", required=True, metavar="MODEL", help="The file to write.")
@shared.advice_options
@shared.effort_option
@shared.training_options
def fit(**options: Any) -> None:
    """Train a learner on all of DATA and save the model.

    'auto' finds the size out of bag for the error rate or the RMSE. For another --metric, or rows
    in time order, it does so as `bagwise size` does. The model keeps the metric's decision rule.
    """
    from bagwise.api.one_learner import fit_file

    run(fit_file, options)


@click.command("compile")
@click.option("--learners", metavar="A,B", help="Only these.  [default: every one]")
@click.option(
    "--jobs",
    "n_jobs",
    default=defaults.ALL_CORES,
    metavar="N",
    help="Processes to use.  [default: all cores]",
)
@shared.json_option
def compile_kernels(**options: Any) -> None:
    """Compile the kernels now, and not on their first use.

    This is for building an image or setting up a cluster. The cache serves every install of this
    version on the same kind of processor. NUMBA_CACHE_DIR chooses its folder.
    """
    run(bagwise.compile_kernels, options)
