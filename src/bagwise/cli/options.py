"""Options that several commands share. Each is passed on under its name in the api."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

from bagwise.api.options import choices, defaults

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


metric_option = choice_option("metric", defaults.METRIC, "The score: {}.")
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
    choice_option("metric", None, f"The score: {{}}.  [default: {defaults.METRIC}]"),
    cost_options,
    scheme_option,
    combine_option,
)


allow_seen_option = click.option(
    "--allow-seen", is_flag=True, help="Take rows that the model was trained on, with a warning."
)
