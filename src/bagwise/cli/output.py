"""Printing: the result on standard output, and warnings and progress on standard error."""

import json
import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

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


@contextmanager
def showing_progress() -> Iterator[Callable[[str, float, float], None]]:
    """A progress function that also prints warnings, so that they come before the wait."""
    from bagwise.api.progress import reporting

    printer = click.get_current_context().obj
    with reporting(True) as report:

        def progress(label: str, done: float, total: float) -> None:
            printer.flush()
            report(label, done, total)

        yield progress


def show(result: Any, as_json: bool, details: bool = False) -> None:
    """Print a record as text, or as strict JSON, in which a number that is not finite is null."""
    click.get_current_context().obj.flush()
    if as_json:
        click.echo(json.dumps(_plain(result.to_dict()), indent=2))
    else:
        click.echo(result.to_text(details=True) if details else result)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


@contextmanager
def showing_unsaved(as_json: bool, details: bool = False) -> Iterator[None]:
    """Print the result even if its model is not fit to be saved."""
    try:
        yield
    except UnfitModelError as error:
        show(error.result, as_json, details)
        raise click.ClickException(str(error)) from error
