"""Preparing a table to learn from: IDs are left out, and dependent rows get groups or times.

A table's groups and times decide its folds and how its bags are drawn.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple, get_args

import numpy as np

from bagwise import defaults
from bagwise.arrays import Array
from bagwise.errors import InputError, as_argument, check_choice, quoted
from bagwise.records import Record
from bagwise.table.table import Table
from bagwise.validation.checks.dependence import Dependence, Kind, find_dependence
from bagwise.validation.checks.keys import is_identifier, is_named_as_key
from bagwise.validation.checks.row_order import BLOCKS, blocks

VALIDATIONS = ("auto", "shuffled")

_FEWEST_IN_CLASS = 10  # A few odd rows must not cost the order of time.
_FINDINGS = {
    "time": "Rows that are close in {} are alike",
    "blocks": "Neighbouring rows{} are alike",
    "groups": "Rows with the same {} are alike",
    "copies": "Many rows are copies of others, or nearly so",
}
_FOLDS = {
    "time": "each fold trains on the past and tests on the next period",
    "blocks": f"the folds are {BLOCKS} blocks of consecutive rows",
    "groups": "each fold tests groups that it did not train on",
    "copies": "the copies of a row stay on one side of each fold",
}


@dataclass(frozen=True)
class Validation(Record):
    """The kind of folds, and the column that forms them. They are `declared`, or were measured.

    Where dependence was measured, `shuffled_score` is the same model's score in shuffled folds.
    """

    kind: Kind = "shuffled"
    column: str | None = None
    declared: bool = False
    shuffled_score: float | None = None

    @property
    def is_found(self) -> bool:
        return self.kind != "shuffled" and not self.declared

    @property
    def finding(self) -> str:
        """What was measured, as a clause."""
        name = repr(self.column)
        if self.kind == "blocks":
            name = "" if self.column is None else f" in {name}"
        return _FINDINGS[self.kind].format(name) if self.is_found else ""

    @property
    def reason(self) -> str:
        """One sentence on what was found and how the folds are made, unless they are shuffled."""
        if self.kind == "shuffled":
            return ""
        return f"{self.finding + ', so' if self.is_found else 'As asked,'} {_FOLDS[self.kind]}."


class Checked(NamedTuple):
    """`ignored` has the reason for each column that was left out. `found` may not be adopted."""

    table: Table
    ignored: dict[str, str]
    validation: Validation
    found: Validation


def check_table(
    table: Table, validation: str = defaults.VALIDATION, adopt: Collection[Kind] = get_args(Kind)
) -> Checked:
    """Dependence of a kind that is not to be adopted is only measured."""
    check_choice("validation", validation, VALIDATIONS)
    table = _without_identifiers(table)
    ignored = dict.fromkeys(table.keys, "an ID, a row number or text of too many values")
    used = found = declared_validation(table, validation)
    if not used.declared:
        dependence = find_dependence(table)
        found = Validation(dependence.kind, dependence.column)
        if found.is_found and found.kind not in adopt and "copies" in adopt:
            dependence = find_dependence(table, only_copies=True)
        if dependence.kind != "shuffled" and dependence.kind in adopt:
            table, used = _adopted(table, dependence)
    if used.column is not None:
        ignored[used.column] = "names the groups" if used.kind == "groups" else "orders the rows"
    return Checked(replace(table, keys={}), ignored, used, found)


def check_new_rows(table: Table) -> tuple[Table, Validation]:
    """Group the dependent rows that a model is scored on, which then count for less."""
    if (declared := declared_validation(table)).declared:
        return table, declared
    kind, column, units = find_dependence(table)
    if kind == "time":  # Fewer and longer periods than the probe's are more nearly independent.
        units = blocks(np.argsort(units, kind="stable"), np.zeros_like(units))
    return table if kind == "shuffled" else replace(table, groups=units), Validation(kind, column)


def declared_validation(table: Table, validation: str = defaults.VALIDATION) -> Validation:
    if table.times is None and table.groups is None:
        return Validation(declared=validation == "shuffled")
    if validation == "shuffled":
        raise InputError("Shuffled folds cannot keep groups together or rows in order of time.")
    return Validation("groups" if table.times is None else "time", declared=True)


def identifiers(table: Table) -> dict[str, Array]:
    return {name: codes for name, codes in table.keys.items() if name not in table.used} | {
        column.name: values
        for column, values in zip(table.schema.columns, table.values, strict=False)
        if column.name not in table.used and is_identifier(column, values)
    }


def _without_identifiers(table: Table) -> Table:
    """Move them from the predictors to the keys."""
    keys = identifiers(table)
    if keys.keys() >= set(table.schema.names):
        # Evenly spaced numbers are also what a small example has as its one measurement.
        keys = {n: codes for n, codes in keys.items() if n in table.keys or is_named_as_key(n)}
    if keys.keys() >= set(table.schema.names):
        raise InputError(
            f"Every predictor looks like an ID or a row number: {quoted(keys)}. "
            f"To learn from one all the same, pass --use {as_argument(next(iter(keys)))}."
        )
    return replace(table.without(keys), keys=keys)


def _adopted(table: Table, dependence: Dependence) -> tuple[Table, Validation]:
    kind, column, units = dependence
    if kind == "time":
        times = table.values[table.schema.names.index(str(column))]
        order = np.argsort(times, kind="stable")
        common = frozenset(np.flatnonzero(np.bincount(table.strata) >= _FEWEST_IN_CLASS))
        halves = [frozenset(half) for half in np.array_split(table.strata[order], 2)]
        if halves[0] == halves[1] or (len(common) > 1 and common <= halves[0] & halves[1]):
            return replace(table.without([column]), times=times).take(order), Validation(
                kind, column
            )
        # A class comes or goes, so folds in time order could not both learn and test it.
        kind, units = "blocks", blocks(order, table.strata)
    return replace(table.without([column]), groups=units), Validation(kind, column)
