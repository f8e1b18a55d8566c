"""Signs that cross-validation would look better than real use. No check changes the table."""

import re
from typing import Literal, NamedTuple

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.errors import as_argument
from bagwise.table.schema import Column
from bagwise.table.table import Table
from bagwise.validation.checks.nearest_rows import near_duplicate_share, shared_with_neighbours
from bagwise.validation.checks.row_order import neighbour_ratio

_FEWEST_ROWS = 30
_MOST_ROWS_READ = 200_000
_KEY_NAME = re.compile(r"(^|[\W_])(?i:id|key|uuid|index)($|[\W_])|[a-z](ID|Id)$")
_GIVEAWAY_ERROR = 0.02  # as a share of the error of guessing the majority
_NEAR_DUPLICATE_SHARE = 0.4
_ORDER_RATIO = 0.4
_GROUP_NAME = re.compile(
    r"^(?i:user|subject|person|participant|patient|customer|client|speaker|writer|animal|device"
    r"|machine|sensor|session)[\W_]?(?i:no|nr|num|number|code)?$|" + _KEY_NAME.pattern
)
_SHARED_WITH_NEIGHBOURS = 0.5
_FEWEST_COLUMNS = 4


class Finding(NamedTuple):
    """A sign that shuffled folds would give too good a score, and the column that shows it."""

    kind: Literal["id", "leak", "groups", "copies", "time"]
    column: str | None
    message: str


def find_leaks(table: Table) -> list[Finding]:
    if table.n_rows < _FEWEST_ROWS or not len(table.values):  # Values can be left unread.
        return []
    sample, schema = table.take(slice(_MOST_ROWS_READ)), table.schema
    found = [
        _check_column(*each, sample) for each in zip(schema.columns, sample.values, strict=True)
    ]
    columns = [index for index, finding in enumerate(found) if not finding]
    groups = [] if table.groups is not None else _find_groups(sample, columns)
    # Adjacent duplicates would look like autocorrelation, so use a longer lag.
    remedy = "shuffled folds make the scores far too good: use {}, to test on the future."
    if order := find_order(sample, remedy, columns, 5 if groups else 1):
        found = [each for each in found if each and each.kind != "time"]
    return [*filter(None, found), *groups, *order]


def find_order(
    table: Table, remedy: str, columns: list[int] | None = None, lag: int = 1
) -> list[Finding]:
    """`remedy` ends the message, and has a placeholder for the options."""
    wanted = range(len(table.values)) if columns is None else columns
    undated = [each for each in wanted if not table.schema.columns[each].is_date]
    if table.times is not None or neighbour_ratio(table, undated, lag) >= _ORDER_RATIO:
        return []
    date = next((each.name for each in table.schema.columns if each.is_date), None)
    options = f"--time {'COLUMN' if date is None else as_argument(date)} or --in-order"
    text = "Consecutive rows are much more alike than others. Are they in order of time? If so, "
    return [Finding("time", date, text + remedy.format(options))]


def _find_groups(table: Table, columns: list[int]) -> list[Finding]:
    schema = table.schema
    repeating = [k for k in columns if _may_name_groups(schema.columns[k], table.values[k])]
    keys = [each for each in repeating if _GROUP_NAME.search(schema.names[each])]
    if repeating and not keys and len(columns) > _FEWEST_COLUMNS:
        shares = zip(repeating, shared_with_neighbours(table, repeating, columns), strict=False)
        keys = [each for each, share in shares if share >= _SHARED_WITH_NEIGHBOURS]
    if keys:
        name, values = schema.names[keys[0]], table.values[keys[0]]
        text = (
            f"Does column {name!r} name a person, device or site? Its {len(np.unique(values)):,} "
            "values repeat. If the model is to work for new ones, rows on both sides of a fold "
            f"make the scores too good: keep them together with --group {as_argument(name)}."
        )
        return [Finding("groups", name, text)]
    share = near_duplicate_share(table, columns)
    text = (
        f"About {share:.0%} of the rows have a near-duplicate. Copies on both sides of a fold make "
        "the scores too good. If they are repeats of one customer, patient or item, name the "
        "column that says which with --group."
    )
    return [Finding("copies", None, text)] if share >= _NEAR_DUPLICATE_SHARE else []


def _may_name_groups(column: Column, values: Floats) -> bool:
    """Whether it has whole numbers or categories that repeat, of which none prevails."""
    if column.is_date or not (values == np.floor(values)).all():
        return False
    counts = np.unique(values, return_counts=True)[1]
    return bool(counts.max() <= 0.25 * len(values) and np.median(counts) >= 3)


def _check_column(column: Column, values: Floats, table: Table) -> Finding | None:
    known = values[~np.isnan(values)]
    distinct = np.unique(known)
    name, option = column.name, as_argument(column.name)
    if len(known) > 0.9 * len(values) and _is_key(column, distinct, known):
        if len(distinct) > 0.95 * len(known):
            text = (
                f"Column {name!r} looks like an ID or a row number. A model can use it to learn "
                f"the order of the file. Leave it out with --ignore {option}."
            )
            return Finding("id", name, text)
        if table.groups is None:
            text = (
                f"Column {name!r} looks like a key that repeats, {len(known) / len(distinct):.1f} "
                f"times on average. Keep its rows together with --group {option}."
            )
            return Finding("groups", name, text)
    if not _gives_class_away(distinct.searchsorted(values), table.y):  # Blanks sort last.
        return None
    if column.is_date:
        text = (
            f"Rows that are close in {name!r} have the same class, which shuffled folds reward. "
            f"To train on the past and test on the future, use --time {option}."
        )
        return Finding("time", name, text)
    text = f"Column {name!r} alone gives the class away. If it is not known until the class is, "
    return Finding("leak", name, f"{text}leave it out with --ignore {option}.")


def _is_key(column: Column, distinct: Floats, values: Floats) -> bool:
    """Whether the column holds many values that identify rows and measure nothing."""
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
