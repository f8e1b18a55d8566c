"""Options that several commands share. Each is passed on under its name in the api."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

from bagwise.api.options import DataFile, choices, defaults

Command = TypeVar("Command", bound=Callable[..., Any])


class _LazyChoice(click.Choice[str]):
    """Looks its values up when they are needed, so that `bagwise --help` imports no library."""

    case_sensitive = False

    def __init__(self, option: str) -> None:
        self._option = option

    @property
    def choices(self) -> tuple[str, ...]:  # type: ignore[override]
        return choices(self._option)

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return "NAME"


class _ChoiceOption(click.Option):
    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        flags, text = super().get_help_record(ctx) or ("", "")
        return flags, text.format(", ".join(choices(str(self.name))))


def choice_option(name: str, default: str | None, text: str) -> Callable[[Command], Command]:
    flag, kind = f"--{name.replace('_', '-')}", _LazyChoice(name)
    return click.option(
        flag, cls=_ChoiceOption, type=kind, default=default, show_default=True, help=text
    )


def _costs(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> dict[str, float]:
    costs: dict[str, float] = {}
    for text in texts:
        label, _, number = text.rpartition("=")
        if not label:
            raise click.BadParameter(f"{text!r} is not CLASS=N, such as yes=5.")
        if label in costs or re.search(r"=[\d.]+,", label):
            raise click.BadParameter(
                f"give each class once, and --cost again for the next: {text!r}."
            )
        costs[label] = click.FLOAT(number, param, ctx)
    return costs


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


scheme_option = choice_option("scheme", defaults.SCHEME, "What makes the members differ: {}.")
combine_option = choice_option("combine", defaults.COMBINE, "How the members are combined: {}.")
effort_option = choice_option("effort", defaults.EFFORT, "How much work a slow learner gets: {}.")
t_test_option = choice_option(
    "t_test", defaults.T_TEST, "On each data set: {}. The second finds too many differences."
)
learner_option = click.option(
    "--learner",
    default=defaults.LEARNER,
    show_default=True,
    metavar="NAME",
    help="Such as c45 or mlp, or module:Name for your own.",
)
within_option = click.option(
    "--within",
    type=float,
    help="The loss of score that you accept for a smaller model; 0 asks for the best.  "
    f"[default: {defaults.WITHIN}, or for a number {defaults.NUMERIC_WITHIN} of the best loss]",
)
pool_option = click.option(
    "--pool",
    type=int,
    metavar="N",
    help=f"Members to fit in each fold.  [default: up to {defaults.POOL}]",
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler in place of threads."
)
seed_option = click.option(
    "--seed",
    "random_state",
    type=click.IntRange(min=0),
    default=defaults.SEED,
    show_default=True,
    help="Seed of all draws.",
)
jobs_option = click.option(
    "--jobs",
    "n_jobs",
    default=defaults.ALL_CORES,
    metavar="N",
    help="Threads to use.  [default: all cores]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
run_options = together(seed_option, jobs_option, json_option)
cost_options = together(
    click.option(
        "--cost",
        "costs",
        metavar="CLASS=N",
        multiple=True,
        callback=_costs,
        help="What a missed row of this class costs, where other mistakes cost 1; repeatable.",
    ),
    click.option(
        "--positive", metavar="CLASS", help="For f1 and average-precision.  [default: the rarer]"
    ),
)
advice_options = together(
    within_option,
    choice_option(
        "metric",
        None,
        f"The score: {{}}.  [default: {defaults.METRIC}, or {defaults.NUMERIC_METRIC}]",
    ),
    cost_options,
    scheme_option,
    combine_option,
)
report_option = click.option(
    "--report", metavar="FILE.html", help="Write a page to hand to a reviewer."
)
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
data_argument = click.argument("source", metavar="DATA")
training_options = together(
    task_option, validation_option, order_options, run_options, data_options
)
scoring_options = together(
    choice_option("metric", None, "The score: {}.  [default: the model's own]"),
    cost_options,
    click.option("--target", metavar="COLUMN", help="The truth.  [default: its name in training]"),
    group_option,
    order_options,
    click.option(
        "--allow-seen",
        is_flag=True,
        help="Take rows that the model was trained on, with a warning.",
    ),
    run_options,
    file_options,
)


def take_data(source: str, options: dict[str, Any]) -> DataFile:
    """Move the options that describe DATA out of a command's options."""
    names = [name for name in (*DATA_OPTIONS, "time") if name in options]
    return DataFile(source, {name: options.pop(name) for name in names})
