"""Finding out whether a table's rows depend on each other, and which folds keep them apart.

Suspicions name candidates: keys, copies, dates and the order of the file. Each in turn replaces the
folds so far if the probe's loss under it is clearly higher.
"""

import re
from typing import Literal, NamedTuple

import numpy as np

from bagwise.arrays import Array
from bagwise.table.table import Table
from bagwise.validation.checks.copies import find_copies
from bagwise.validation.checks.keys import group_codes, may_name_groups, suspected_keys
from bagwise.validation.checks.probe import rise_in_loss, sorted_classes
from bagwise.validation.checks.row_order import BLOCKS, blocks, is_only_sorted

Kind = Literal["shuffled", "time", "blocks", "groups", "copies"]

_FEWEST_ROWS = 50
# A rise in loss counts from this share of the loss of guessing, at so many standard errors.
_CLEAR_RISES = ((0.15, 4.0), (0.025, 4.5))
_MOST_CLOCKS = 2
_SHORT_PERIODS = 50  # A smooth effect, such as that of a birth date, carries across these.
_BIRTH = re.compile("birth|born|dob", re.IGNORECASE)


class Dependence(NamedTuple):
    """The rows of one unit belong on one side of a fold."""

    kind: Kind
    column: str | None
    units: Array


def find_dependence(table: Table, only_copies: bool = False) -> Dependence:
    found = Dependence("shuffled", None, np.arange(table.n_rows))
    if table.n_rows < _FEWEST_ROWS or not len(table.values):  # Values can be left unread.
        return found
    names, classes = table.schema.names, table.strata
    for name, values in () if only_copies else table.keys.items():
        if may_name_groups(codes := group_codes(values), classes):
            found = _harder(table, found, Dependence("groups", name, codes))
    distinct, original = table, np.arange(table.n_rows)
    # Copies come before the predictors, since they make any column look like a key.
    if (copies := find_copies(table)) is not None:
        found = _harder(table, found, Dependence("copies", None, copies))
        if found.kind != "shuffled":
            first = np.unique(copies, return_index=True)[1]
            distinct, original = table.take(np.sort(first)), first.argsort().argsort()[copies]
    if only_copies:
        return found
    for column in suspected_keys(distinct) if len(names) > 1 else ():
        groups = Dependence("groups", names[column], group_codes(table.values[column]))
        found = _harder(table.without([names[column]]), found, groups)
    is_sorted = is_only_sorted(distinct)
    clocks = _clocks(table, not is_sorted)[:_MOST_CLOCKS]
    for column in clocks:
        order = np.argsort(table.values[column], kind="stable")
        # A slow drift shows only in long periods, but so does the effect of age.
        may_drift = table.schema.columns[column].is_date and not _BIRTH.search(names[column])
        for count in (_SHORT_PERIODS, BLOCKS)[: 1 + may_drift]:
            periods = blocks(order, np.zeros_like(classes), count)
            found = _harder(table, found, Dependence("time", names[column], periods))
    if is_sorted or found.kind == "time":
        return found
    parts = blocks(np.arange(distinct.n_rows), sorted_classes(distinct))[original]
    rising = [names[each] for each in clocks if (np.diff(table.values[each]) >= 0).all()]
    in_order = Dependence("time", rising[0], parts) if rising else Dependence("blocks", None, parts)
    return _harder(table, found, in_order)


def _harder(table: Table, found: Dependence, candidate: Dependence) -> Dependence:
    share, errors = rise_in_loss(table, found.units, candidate.units)
    is_clear = any(share >= least and errors >= fewest for least, fewest in _CLEAR_RISES)
    return candidate if is_clear else found


def _clocks(table: Table, in_order: bool) -> list[int]:
    """The dates that can order the rows and, if the file may be `in_order`, a rising number."""
    found = []
    for index, (column, values) in enumerate(zip(table.schema.columns, table.values, strict=True)):
        is_rising = in_order and not column.categories and (values[1:] > values[:-1]).all()
        if (column.is_date or is_rising) and column.name not in table.used:
            counts = np.unique(values, return_counts=True)[1]
            is_fine = len(counts) >= BLOCKS and counts.max() <= table.n_rows / 4
            found += [index] * bool(is_fine and not np.isnan(values).any())
    return found if table.schema.n_columns > 1 else []
