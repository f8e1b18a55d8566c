"""What the columns held in training, and how far new rows have moved from that."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Floats
from bagwise.table.numbers import is_currency
from bagwise.table.scale import LEVELS, MEDIAN
from bagwise.table.schema import Column, Schema, Summary
from bagwise.table.table import Table

_MOST_ROWS = 2_000
_MOST_VALUES = 1_000_000
_FEWEST_ROWS = 100
_CATEGORIES_LISTED = 4
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_MOST_DAYS = 2_000_000  # Dates beyond this are written as numbers.


class Shift(NamedTuple):
    """`distance` is the largest change in the share of blanks, of a category or below a value."""

    name: str
    distance: float
    sentence: str


def summarize(values: Floats, arities: Sequence[int]) -> list[Summary | None]:
    """Of each column that is not wholly blank. The range is exact, and the rest is of a sample."""
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    n_rows = min(_MOST_ROWS, max(_FEWEST_ROWS, _MOST_VALUES // len(values)))
    if values.shape[1] > n_rows:  # Evenly spaced rows could be in step with a cycle in the data.
        values = values[:, (np.arange(n_rows) * _GOLDEN_RATIO % 1 * values.shape[1]).astype(int)]
    values = np.sort(values, axis=1)
    filled = np.count_nonzero(values == values, axis=1)
    places = np.rint(LEVELS * (filled[:, None] - 1)).astype(int)
    quantiles = np.fmax(np.take_along_axis(values, places, axis=1), low[:, None])
    quantiles[:, 0], quantiles[:, -1] = low, high

    def summary(at: int, n_filled: int, own: list[float]) -> Summary | None:
        blank = round(1 - n_filled / values.shape[1], 4)
        if not arities[at]:
            return Summary(blank, tuple(own)) if own[0] == own[0] else None
        counts = np.bincount(values[at, :n_filled].astype(int), minlength=arities[at])
        return Summary(blank, counts=tuple(counts.tolist())) if own[0] == own[0] else None

    return list(map(summary, range(len(values)), filled.tolist(), quantiles.tolist()))


def summarized_schema(table: Table) -> Schema:
    """For another library's model, whose training rows are known only by rows like them."""
    schema = table.schema
    if not len(table.values):  # It is sparse.
        return schema
    pairs = zip(schema.columns, summarize(table.values, schema.arities.tolist()), strict=True)
    return replace(schema, columns=tuple(replace(each, summary=found) for each, found in pairs))


def typical_row(schema: Schema) -> Floats | None:
    """Each column's median or commonest category, encoded. An older model does not know them."""
    return np.array(list(map(typical_value, schema.columns))) if schema.has_summaries else None


def typical_value(column: Column) -> float:
    if column.summary is None:
        return np.nan
    _, quantiles, counts = column.summary
    return quantiles[MEDIAN] if quantiles else float(np.argmax(counts))


def training_values(column: Column) -> list[tuple[float, float]]:
    """A few of the column's values, each with about its share of the training rows."""
    _, quantiles, counts = column.summary or Summary(1)
    if quantiles:
        return list(zip(quantiles, np.gradient(LEVELS).tolist(), strict=True))
    commonest = Counter(dict(enumerate(counts))).most_common(len(LEVELS))
    return [(code, count / sum(counts)) for code, count in commonest if count]


def in_words(column: Column, value: float) -> str:
    """An encoded value as the user writes it: 60 months, 83.7%, $1200, 2024-01-31 or RENT."""
    unit = "days" if column.reading.is_duration else column.reading.unit
    if value != value:
        return "blank"
    if column.categories is not None:
        return str(column.categories[int(value)])
    if column.is_date and abs(value) < _MOST_DAYS:
        time = np.datetime64(round(value * 86_400), "s")
        return str(time).replace("T", " ").removesuffix(" 00:00:00")
    number = f"{value * 100 if unit == '%' else value:.12g}"
    number = number.replace(".", column.reading.decimal or ".")
    if is_currency(unit):
        return f"-{unit}{number[1:]}" if value < 0 else unit + number
    return f"{number} {unit}" if unit[:1].isalpha() else number + unit


def described(column: Column) -> str:
    """What a column held in training, in a few words."""
    if column.always_blank:
        return "not used"
    if column.categories is not None:
        more = len(column.categories) - _CATEGORIES_LISTED
        listed = ", ".join(map(str, column.categories[:_CATEGORIES_LISTED]))
        return listed + f" and {more:,} more" * (more > 0)
    if column.summary is None:
        return "a date" if column.is_date else "a number"
    low, *_, high = column.summary.quantiles
    return f"{in_words(column, low)} to {in_words(column, high)}"


def moved_columns(table: Table) -> list[Shift]:
    """The columns of new rows, from the one that differs most from the training rows."""
    pairs = zip(table.schema.columns, table.values, strict=False)  # A sparse table has no values.
    found = [_shift(each, each.summary, values) for each, values in pairs if each.summary]
    return sorted(found, key=lambda each: -each.distance)


def _shift(column: Column, summary: Summary, values: Floats) -> Shift:
    known = np.sort(values[~np.isnan(values)])
    blank = 1 - len(known) / len(values)
    what = "blank" if summary.quantiles else "blank or new"
    changes = [
        (abs(blank - summary.blank), f"{what} in {blank:.0%} of the rows, was {summary.blank:.0%}")
    ]
    if len(known) and summary.quantiles:
        was = np.array(summary.quantiles)
        below, up_to = known.searchsorted(was), known.searchsorted(was, "right")
        gaps = np.maximum(below / len(known) - LEVELS, LEVELS - up_to / len(known))
        # With ties the median may stay where it was, so name the quantile that moved most.
        now = np.quantile(known, LEVELS, method="nearest")
        at = MEDIAN if now[MEDIAN] != was[MEDIAN] else gaps[1:-1].argmax() + 1
        which = "median" if at == MEDIAN else f"{LEVELS[at]:.0%} quantile"
        words = f"{which} {in_words(column, now[at])}, was {in_words(column, was[at])}"
        changes.append((gaps.max(), words))
    elif len(known) and any(summary.counts):
        was = np.array(summary.counts) / sum(summary.counts)
        now = np.bincount(known.astype(int), minlength=len(was)) / len(known)
        at = np.argmax(np.abs(now - was) + 1e-9 * (now > was))
        label = in_words(column, float(at))
        changes.append(
            (abs(now - was)[at], f"{label} in {now[at]:.0%} of the rows, was {was[at]:.0%}")
        )
    distance, sentence = max(changes)
    return Shift(column.name, float(distance), sentence)
