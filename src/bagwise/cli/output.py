"""Printing: the result on standard output, and warnings and progress on standard error."""

import json
import warnings
from collections.abc import Callable
from typing import Any

import click

from bagwise.cli.options import take_data
from bagwise.errors import BagwiseNote, UnfitModelError


class WarningPrinter:
    """Prints caught warnings, each text once: a user's estimator may raise one in every fit."""

    def __init__(self, caught: list[warnings.WarningMessage]) -> None:
        self._caught, self._shown = caught, set[str]()

    def flush(self) -> None:
        while self._caught:
            message = self._caught.pop(0).message
            if (text := str(message)) in self._shown:
                continue
            self._shown.add(text)
            if isinstance(message, BagwiseNote):
                click.secho(f"Note: {text}", err=True, dim=True)
            else:
                click.echo(f"{click.style('Warning:', 'yellow', bold=True)} {text}", err=True)


def run(workflow: Callable[..., Any], options: dict[str, Any], *arguments: Any) -> Any:
    """Call a function of the api with a command's options, show its progress, and print its result.

    DATA, which is `source` among the options, stands for X and y.
    """
    from bagwise.api.progress import reporting

    form = options.pop("as_json"), options.pop("details", False)
    if "source" in options:
        options |= {"X": take_data(options.pop("source"), options), "y": None}
    printer = click.get_current_context().obj
    try:
        with reporting(True) as report:

            def progress(label: str, done: float, total: float) -> None:
                printer.flush()  # Warnings come before the wait.
                report(label, done, total)

            result = workflow(*arguments, progress=progress, **options)
    except UnfitModelError as error:  # The result is worth reading even if its model is not saved.
        show(error.result, *form)
        raise click.ClickException(str(error)) from error
    show(result, *form)
    if options.get("report") is not None:
        click.echo(f"Wrote the report to {options['report']}", err=True)
    return result


def show(result: Any, as_json: bool, details: bool = False) -> None:
    """Print a record as text, or as strict JSON, in which a number that is not finite is null."""
    click.get_current_context().obj.flush()
    if as_json:
        text = json.dumps(result.to_dict(), default=lambda array: array.tolist())
        click.echo(json.dumps(json.loads(text, parse_constant=lambda _: None), indent=2))
    else:
        click.echo(result.to_text(details=True) if details else result)
