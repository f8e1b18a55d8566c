"""Printing: the result on standard output, and warnings and progress on standard error."""

import json
import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click


class WarningPrinter:
    """Prints caught warnings, each text once: a user's estimator may raise one in every fit."""

    def __init__(self, caught: list[warnings.WarningMessage]) -> None:
        self._caught, self._shown = caught, set[str]()

    def flush(self) -> None:
        while self._caught:
            text = str(self._caught.pop(0).message)
            if text not in self._shown:
                self._shown.add(text)
                click.echo(f"Warning: {text}", err=True)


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


def show(result: Any, as_json: bool) -> None:
    """Print a record as text, or as strict JSON, in which a number that is not finite is null."""
    click.get_current_context().obj.flush()
    click.echo(json.dumps(_plain(result.to_dict()), indent=2) if as_json else result)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
