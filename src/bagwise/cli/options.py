"""Options that several commands share."""

import json
import math
from typing import Any

import click

seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Seed of all draws."
)
jobs_option = click.option(
    "--jobs", type=int, default=-1, metavar="N", help="Threads to use.  [default: all cores]"
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
scheme_option = click.option(
    "--scheme",
    type=click.Choice(["bagging", "subspace", "randomized-tree", "forest"], case_sensitive=False),
    default="bagging",
    show_default=True,
    help="What makes the members differ.",
)
combine_option = click.option(
    "--combine",
    type=click.Choice(["average", "vote", "weighted"], case_sensitive=False),
    default="average",
    show_default=True,
    help="How the members are combined.",
)
metric_option = click.option(
    "--metric",
    type=click.Choice(["error", "balanced-error", "auc", "brier", "log-loss"], False),
    default="error",
    show_default=True,
    help="The score to judge by.",
)


def echo_json(result: Any) -> None:
    """Print strict JSON, in which a number that is not finite becomes null."""
    click.echo(json.dumps(_plain(result), indent=2, allow_nan=False))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
