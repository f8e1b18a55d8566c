"""The `bagwise` command: finds the subcommand, and turns faults into messages."""

import os
import re
import signal
import sys
import threading
import warnings
from collections import Counter
from contextlib import suppress
from glob import glob
from typing import Any

import click

from bagwise.api.options import __version__, discard_unfinished
from bagwise.cli import advise, compare, learning, models, reproduce, study
from bagwise.cli.output import WarningPrinter
from bagwise.cli.streams import is_closed_pipe, tolerant_streams
from bagwise.errors import BagwiseWarning, InputError
from bagwise.option_names import command_line

_IN_ORDER = [
    *(advise.advise, learning.size, learning.select, learning.fit),
    *(models.info, models.predict, models.evaluate, models.threshold, models.shrink, models.export),
    *(study.study, study.report, compare.compare, reproduce.reproduce, learning.compile_kernels),
]
COMMANDS = {str(each.name): each for each in _IN_ORDER}
_SHOW_CURSOR = "\x1b[?25h"


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """A command imports the library only when it runs, so that `--help` is instant."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def main(self, args: Any = None, *more: Any, **options: Any) -> Any:
        if args is None and os.name == "nt":
            args = expanded(sys.argv[1:])
        with tolerant_streams():
            return super().main(args, *more, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _refuse_repeats(self, ctx, args)
        return super().parse_args(ctx, args)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        flags = {flag for each in command.params for flag in each.opts} if command else set()
        ctx.with_resource(command_line(flags))
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("default", BagwiseWarning)
            ctx.obj = WarningPrinter(caught)
            try:
                return super().invoke(ctx)
            except InputError as error:
                raise BadInput(str(error)) from error
            except OSError as error:
                if is_closed_pipe(error):  # `predict` stops when its reader has had enough.
                    raise click.exceptions.Exit(1) from error
                where = f"'{error.filename}': " if error.filename else ""
                raise BadInput(f"{where}{error.strerror or error}") from error
            finally:
                ctx.obj.flush()


def _refuse_repeats(command: click.Command, ctx: click.Context, args: list[str]) -> None:
    """click would keep an option's last value, and drop the others in silence."""
    _, rest, given = command.make_parser(ctx).parse_args(list(args))
    for option, times in Counter(given).items():
        if (
            times > 1
            and isinstance(option, click.Option)
            and not (option.multiple or option.is_flag)
        ):
            flag = max(option.opts, key=len)
            hint = f" For several, write {flag} A,B." if option.metavar == "A,B" else ""
            raise click.UsageError(
                f"{flag} takes one value, and is given {times} times.{hint}", ctx
            )
    if isinstance(command, click.Group) and rest and (inner := command.get_command(ctx, rest[0])):
        # Any other mistake is left to the real parsing.
        below = click.Context(inner, ctx, rest[0], resilient_parsing=True)
        _refuse_repeats(inner, below, rest[1:])


@click.group(
    cls=Commands, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="bagwise")
def cli() -> None:
    """Does bagging help on your table, with which learner, and how few members are enough?

    Start with `bagwise advise wdbc`, then try it on a file of your own.
    """


def expanded(arguments: list[str]) -> list[str]:
    """Expand ~ and wildcards in paths, as the shells of Windows do not.

    click would expand every argument, and turn the ? of `--missing ?` into the name of a file.
    """
    found = []
    for each in arguments:
        is_path = re.search(r"[/\\]|[*?]\.|\.[*?]|\w\*|\*\w", each)
        each = os.path.expanduser(each) if is_path else each  # noqa: PTH111
        found += (is_path and sorted(glob(each, recursive=True))) or [each]  # noqa: PTH207
    return found


def main() -> None:
    """Run the command beside the main thread, which stays free to answer Ctrl-C at once.

    A compiler pass or a kernel cannot be interrupted, and whatever bagwise writes survives a kill.
    """
    outcome: list[BaseException] = []

    def run() -> None:
        try:
            cli(prog_name="bagwise")
        except BaseException as ending:
            outcome.append(ending)

    def terminate(number: int, frame: object) -> None:
        discard_unfinished()
        os._exit(128 + number)

    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):  # Not every system has all. nohup ignores one.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), terminate)
    worker = threading.Thread(target=run, daemon=True)
    try:
        worker.start()
        while worker.is_alive():
            worker.join(0.1)  # On Windows, Ctrl-C cannot end a wait with no time-out.
    except KeyboardInterrupt:
        with suppress(OSError):  # Ctrl-C also ends the reader of a pipe.
            os.write(2, f"{_SHOW_CURSOR if os.isatty(2) else ''}\nInterrupted.\n".encode())
        discard_unfinished()
        os._exit(130)
    raise outcome[0]
