"""The options that describe DATA, and the table that they lead to."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from bagwise.table.table import Table

_Command = TypeVar("_Command", bound=Callable[..., Any])

_COLUMN_OPTIONS = (
    click.option("--target", metavar="COLUMN", help="The class.  [default: the last column]"),
    click.option("--ignore", metavar="COLUMN", multiple=True, help="Leave out; repeatable."),
    click.option("--group", metavar="COLUMN", help="Keep rows with the same value together."),
    click.option("--nominal", metavar="COLUMN", multiple=True, help="Read as categories."),
    click.option("--numeric", metavar="COLUMN", multiple=True, help="Read as numbers."),
)
_FILE_OPTIONS = (
    click.option("--missing", metavar="TEXT", multiple=True, help="Also means missing."),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet, by name or number."),
    click.option(
        "--header",
        type=click.IntRange(min=0),
        metavar="LINE",
        help="The line of the column names; 0 if there is none.",
    ),
    click.option("--separator", metavar="CHAR", help="Between cells, such as ';' or 'tab'."),
    click.option("--decimal", metavar="MARK", help="The decimal mark: '.' or ','."),
    click.option("--date-format", metavar="FORMAT", help="Of dates, such as '%d/%m/%Y'."),
    click.option("--encoding", metavar="NAME", help="Of a text file, such as cp1252."),
)


def file_options(command: _Command) -> _Command:
    """Add the options that say how a file is written, to be received as `**data`."""
    for option in reversed(_FILE_OPTIONS):
        command = option(command)
    return command


def data_options(command: _Command) -> _Command:
    """Add the file options and those that give columns their roles, to be received as `**data`."""
    command = file_options(command)
    for option in reversed(_COLUMN_OPTIONS):
        command = option(command)
    return command


def load_table(source: str, **data: Any) -> "Table":
    from bagwise.readers.read import read_table

    return read_table(source, **data)
