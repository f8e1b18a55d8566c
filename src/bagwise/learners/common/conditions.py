"""The parts of a rule as text, in the user's names."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from bagwise.arrays import Floats
from bagwise.table.schema import Column, Schema

_MOST_DAYS = 2_000_000  # Dates beyond this are printed as numbers.


def number_text(value: float, column: Column) -> str:
    if column.is_date and abs(value) < _MOST_DAYS:
        return str(np.datetime_as_string(np.datetime64(round(value * 86_400), "s"), unit="auto"))
    return f"{value:.12g}"


def bin_conditions(column: Column, cuts: Sequence[float], *, ties_up: bool = False) -> list[str]:
    """A condition for each category or interval, then one for a missing value."""
    name = column.name
    bounds = [number_text(cut, column) for cut in cuts]
    lower, upper, above = ("<=", "<", ">=") if ties_up else ("<", "<=", ">")
    if column.categories:
        known = [f"{name} = {category}" for category in column.categories]
    elif bounds:
        inner = [f"{a} {lower} {name} {upper} {b}" for a, b in pairwise(bounds)]
        known = [f"{name} {upper} {bounds[0]}", *inner, f"{name} {above} {bounds[-1]}"]
    else:
        known = [f"{name} is known"]
    return [*known, f"{name} is missing"]


def prediction_text(distribution: Floats, schema: Schema) -> str:
    """The likeliest class, and its probability."""
    return f"{schema.classes[distribution.argmax()]} ({distribution.max():.0%})"
