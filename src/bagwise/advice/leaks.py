"""Signs that a table would make cross-validation look better than real use.

Each check looks for something that honest data hardly ever shows, so that a warning is worth
reading. None of them changes the table.
"""

import re
import shlex

import numpy as np

from bagwise.advice.near_duplicates import near_duplicate_share
from bagwise.arrays import Array, Floats
from bagwise.table.schema import Column
from bagwise.table.table import Table

_FEWEST_ROWS = 30
_MOST_ROWS_READ = 200_000
_KEY_NAME = re.compile(r"(^|[\W_])(?i:id|key|uuid|index)($|[\W_])|[a-z](ID|Id)$")
_GIVEAWAY_ERROR = 0.02  # as a share of the error of guessing the majority
_NEAR_DUPLICATE_SHARE = 0.4


def find_leaks(table: Table) -> list[str]:
    """Warnings that name the column and the option that removes the doubt."""
    if table.n_rows < _FEWEST_ROWS or not len(table.values):  # Values can be left unread.
        return []
    sample = table.take(slice(_MOST_ROWS_READ))
    found = {
        index: _column_warning(column, sample.values[index], sample)
        for index, column in enumerate(table.schema.columns)
    }
    warnings = [warning for warning in found.values() if warning]
    if table.groups is None:
        share = near_duplicate_share(
            sample, [index for index, warning in found.items() if not warning]
        )
        if share >= _NEAR_DUPLICATE_SHARE:
            warnings.append(
                f"About {share:.0%} of the rows have a near-duplicate. Copies on both sides of a "
                "fold make the scores too good. If they are repeats of one customer, patient or "
                "item, name the column that says which with --group."
            )
    return warnings


def _column_warning(column: Column, values: Floats, table: Table) -> str | None:
    known = ~np.isnan(values)
    distinct, codes, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    name, option = repr(column.name), shlex.quote(column.name)
    if known.mean() > 0.9 and _is_key(column, distinct, values[known]):
        if len(distinct) > 0.95 * known.sum():
            return (
                f"Column {name} looks like an ID or a row number. A model can use it to learn the "
                f"order of the file. Leave it out with --ignore {option}."
            )
        if table.groups is None:
            return (
                f"Column {name} looks like a key that repeats, {counts.mean():.1f} times on "
                f"average. Keep its rows together with --group {option}."
            )
    all_codes = np.full(len(values), len(distinct))
    all_codes[known] = codes
    if _gives_class_away(all_codes, table.y):
        return (
            f"Column {name} alone gives the class away. If it is not known until the class is, "
            f"leave it out with --ignore {option}."
        )
    return None


def _is_key(column: Column, distinct: Floats, values: Floats) -> bool:
    """Whether there are many values, and they name rows instead of measuring them."""
    if column.is_date or len(distinct) < max(20, len(values) / 20):
        return False
    named_so = bool(_KEY_NAME.search(column.name))
    if column.categories is not None:
        return named_so or len(distinct) > max(50, len(values) / 8)
    if (distinct % 1).any():
        return False
    steps = np.diff(values)
    in_order = (steps >= 0).all() or (steps <= 0).all()
    nearly_unique = len(distinct) > 0.95 * len(values)
    consecutive = distinct[-1] - distinct[0] < 1.1 * len(distinct)
    # Ages are consecutive too, and a file may be sorted by them, but there are few of them.
    numerous = len(distinct) > max(100, len(values) / 8)
    return named_so or bool(
        (nearly_unique and in_order) or (consecutive and (nearly_unique or numerous))
    )


def _gives_class_away(codes: Array, y: Array) -> bool:
    """Whether each row's neighbour in the column's order nearly always has the same class."""
    shuffled = np.random.default_rng(0).permutation(len(y))  # The file's order must not help.
    classes = y[shuffled[np.argsort(codes[shuffled], kind="stable")]]
    shares = np.bincount(y) / len(y)
    unavoidable = np.count_nonzero(shares) - 1
    by_chance = (1 - shares @ shares) * len(y)
    changes = np.count_nonzero(np.diff(classes))
    # With few values, classes change between them, too, and that is no mistake.
    between_values = np.count_nonzero(np.diff(classes) * np.diff(np.sort(codes)))
    excused = between_values if codes.max() < len(y) / 10 else unavoidable
    return bool(by_chance >= 10 and changes - excused <= _GIVEAWAY_ERROR * by_chance)
