"""What `advise`, `size` and `select` share on the command line."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import click

from bagwise.cli.data import load_table
from bagwise.cli.options import combine_option, metric_option, scheme_option, seed_option

if TYPE_CHECKING:
    from bagwise.table.table import Table

_Command = TypeVar("_Command", bound=Callable[..., Any])

effort_option = click.option(
    "--effort",
    type=click.Choice(["quick", "normal", "full"], case_sensitive=False),
    default="normal",
    show_default=True,
    help="How much work a slow learner gets. 'full' never samples or leaves one out.",
)
_QUESTION_OPTIONS = (
    click.option(
        "--within",
        type=float,
        default=0.005,
        show_default=True,
        help="The loss of score that you accept for a smaller model.",
    ),
    metric_option,
    scheme_option,
    combine_option,
    click.option(
        "--pool", type=int, metavar="N", help="Members to fit in each fold.  [default: up to 50]"
    ),
    seed_option,
)


def question_options(command: _Command) -> _Command:
    """Add one option for each field of a AdviceOptions but `effort`."""
    for option in reversed(_QUESTION_OPTIONS):
        command = option(command)
    return command


def load_with_warnings(source: str, data: dict[str, Any]) -> tuple["Table", tuple[str, ...]]:
    """Read DATA. The reader's warnings are shown as usual, and kept for the JSON and the report."""
    heard: list[str] = []
    show = warnings.showwarning

    def keep_and_show(message: Warning | str, *origin: Any, **more: Any) -> None:
        heard.append(str(message))
        show(message, *origin, **more)

    with warnings.catch_warnings():
        warnings.showwarning = keep_and_show
        table = load_table(source, **data)
    # Without the frame, the user's own estimator gets imputed, one-hot input.
    return replace(table, source=None), tuple(heard)
