"""The options that describe DATA."""

from typing import Any

import click

from bagwise.api.options import DataFile, defaults
from bagwise.cli.options import choice_option, together

lenient_option = click.option(
    "--lenient", is_flag=True, help="Only warn of rows that the model would misread."
)
group_option = click.option(
    "--group", metavar="COLUMN", help="Keep rows with the same value together."
)
order_options = together(
    click.option("--time", metavar="COLUMN", help="The rows' dates or numbers in time."),
    click.option("--in-order", is_flag=True, help="The rows are already in order of time."),
)
validation_option = choice_option(
    "validation", defaults.VALIDATION, "The folds: {}. The first keeps dependent rows together."
)
task_option = choice_option("task", defaults.TASK, "Whether the target is classes or a number: {}.")
_COLUMN_OPTIONS = (
    click.option("--target", metavar="COLUMN", help="What to predict.  [default: the last column]"),
    click.option("--ignore", metavar="COLUMN", multiple=True, help="Leave out; repeatable."),
    click.option(
        "--use", metavar="COLUMN", multiple=True, help="Keep, even if it looks like an ID."
    ),
    group_option,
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
file_options = together(*_FILE_OPTIONS)
data_options = together(*_COLUMN_OPTIONS, *_FILE_OPTIONS)
DATA_OPTIONS = [str(each.name) for each in data_options(click.Command(None)).params]


def take_data(source: str, options: dict[str, Any]) -> DataFile:
    """Move the options that describe DATA out of a command's options."""
    names = [name for name in (*DATA_OPTIONS, "time") if name in options]
    return DataFile(source, {name: options.pop(name) for name in names})
