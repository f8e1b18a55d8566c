"""`progress=`: a bar on a terminal or in a notebook, and an occasional line in a log."""

import html
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from rich.console import Console

from bagwise.tasks import Progress, no_progress

_SECONDS_BETWEEN_LINES = 15
_COMPILING = "Compiling kernels (first use only)"


@contextmanager
def reporting(progress: bool | Progress) -> Iterator[Progress]:
    if callable(progress) or not progress:
        yield progress if callable(progress) else no_progress
        return
    in_notebook = Console().is_jupyter
    with (_notebook_bar if in_notebook else _bar if sys.stderr.isatty() else _lines)() as report:
        yield report


@contextmanager
def _notebook_bar() -> Iterator[Progress]:
    """Plain HTML, since rich's bar needs ipywidgets there."""
    from IPython.display import display

    def bar(label: str, value: str) -> dict[str, str]:
        return {"text/html": f'<progress max="100" {value}></progress> {html.escape(label)}'}

    area, shown = display(bar("Starting", ""), raw=True, display_id=True), -1

    def report(label: str, done: float, total: float) -> None:
        nonlocal shown
        if shown != (shown := round(100 * done / total) if total else 0):
            area.update(bar(label, f'value="{shown}"'), raw=True)

    try:
        yield report
    finally:
        area.update({"text/html": ""}, raw=True)


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress as rich

    console = Console(stderr=True, markup=False, highlight=False)
    columns = (
        rich.SpinnerColumn("line" if console.options.ascii_only else "dots"),
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(bar_width=20),
        rich.TaskProgressColumn(),
        rich.TimeRemainingColumn(),
    )
    with rich.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bars:
        work = bars.add_task("Starting", total=None)
        compiling = bars.add_task(_COMPILING, total=None, visible=False)
        with _watching_compiler(lambda busy: bars.update(compiling, visible=busy)):
            yield lambda label, done, total: bars.update(
                work, description=label, completed=done, total=total
            )


@contextmanager
def _lines() -> Iterator[Progress]:
    last_line = time.monotonic()
    announced, last_done = False, 0.0
    # The time and the work done from which the pace is taken. Compiling would distort it.
    since: tuple[float, float] | None = last_line, 0.0

    def announce(busy: bool) -> None:
        nonlocal announced, since
        since = None
        if not announced:
            announced = True
            print(_COMPILING, file=sys.stderr)

    def report(label: str, done: float, total: float) -> None:
        nonlocal last_line, last_done, since
        now = time.monotonic()
        if since is None or done < last_done:  # A count that falls belongs to another job.
            since = now, done
        last_done = done
        if now - last_line >= _SECONDS_BETWEEN_LINES and 0 < done < total:
            last_line, line = now, f"{label}: {done / total:.0%}"
            elapsed, advance = now - since[0], done - since[1]
            if elapsed >= _SECONDS_BETWEEN_LINES and advance > 0:
                left = timedelta(seconds=round(elapsed * (total - done) / advance))
                line += f", about {left} left"
            print(line, file=sys.stderr)

    with _watching_compiler(announce):
        yield report


@contextmanager
def _watching_compiler(notify: Callable[[bool], None]) -> Iterator[None]:
    from numba.core import event

    class Watcher(event.Listener):
        depth = 0  # Compiling a kernel compiles those that it calls.

        def on_start(self, event: Any) -> None:
            self.depth += 1
            notify(True)

        def on_end(self, event: Any) -> None:
            self.depth -= 1
            notify(self.depth > 0)

    install: Any = event.install_listener
    with install("numba:compile", Watcher()):
        yield
