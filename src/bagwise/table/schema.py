"""What a table's columns and classes are called, and which values they can take."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Indices, Ints
from bagwise.table.scale import LEVELS, ScaleLimits

Label = str | int | float | bool
"""A category or class, in the type that the user gave it."""


def label_order(label: Label) -> tuple[bool, Label]:
    """A sort key that puts numbers before text."""
    return isinstance(label, str), label


class Reading(NamedTuple):
    """How a column's text was read in training. It settles what new rows leave in doubt."""

    unit: str = ""
    decimal: str | None = None
    date_format: str | None = None
    day_first: bool | None = None
    is_duration: bool = False


_AS_IT_IS = Reading()


class Summary(NamedTuple):
    """What a column held in training: its share of blanks, and its quantiles or its counts.

    `quantiles` are at `scale.LEVELS`, and `counts` are of each category in a sample of the rows.
    """

    blank: float
    quantiles: tuple[float, ...] = ()
    counts: tuple[int, ...] = ()


@dataclass(frozen=True)
class Column:
    """A predictor: nominal if it has categories, in declared order, and otherwise numeric.

    A date column is numeric and counts days since 1970. `always_blank` marks a column that had
    no value in any training row. It has no `summary`, and nor has a column of an older model.
    """

    name: str
    categories: tuple[Label, ...] | None = None
    is_date: bool = False
    always_blank: bool = False
    reading: Reading = field(default=_AS_IT_IS, repr=False, compare=False)
    summary: Summary | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Schema:
    """The predictors, and the classes in declared order. A numeric target has no classes.

    `named` is false when the columns came from an array and are known by position only, or from
    a frame with pandas' labels 0, 1, 2, ..., which makes them `numbered`.
    `missing` holds the training file's own spellings of a missing value, which new rows share.
    `ignored` has the position and name of each column that was left out, which new rows may hold.
    """

    columns: tuple[Column, ...]
    classes: tuple[Label, ...]
    target: str = "class"
    named: bool = True
    missing: tuple[str, ...] = field(default=(), repr=False)  # Not part of a table's content.
    ignored: tuple[tuple[int, str], ...] = field(default=(), repr=False)
    numbered: bool = field(default=False, repr=False)

    def __getstate__(self) -> dict[str, object]:
        # The cached arrays could come back read-only, for which kernels would compile again.
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def n_columns(self) -> int:
        return len(self.columns)

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @property
    def n_outputs(self) -> int:
        """The length of the last axis of a prediction."""
        return len(self.classes) or 1

    @property
    def is_regression(self) -> bool:
        return not self.classes

    @property
    def task(self) -> str:
        return "classification" if self.classes else "regression"

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def positions(self) -> list[int]:
        """Of the columns, in rows that still have the ignored ones."""
        taken = dict(self.ignored)
        return [at for at in range(self.n_columns + len(taken)) if at not in taken]

    @cached_property
    def arities(self) -> Ints:
        """The number of categories of each column; 0 marks a numeric one."""
        return np.array([len(column.categories or ()) for column in self.columns], dtype=np.int32)

    @cached_property
    def sorted_classes(self) -> Indices:
        """The class codes in the sorted order of their labels, which is scikit-learn's."""
        return np.array(
            sorted(range(self.n_classes), key=lambda code: label_order(self.classes[code])), np.intp
        )

    @cached_property
    def code_of(self) -> tuple[dict[Label | None, float], ...]:
        """For each column, the code of each category, and NaN for a blank."""
        return tuple(
            {None: np.nan, np.nan: np.nan}
            | {label: float(code) for code, label in enumerate(each.categories or ())}
            for each in self.columns
        )

    @cached_property
    def all_numeric(self) -> bool:
        return not self.arities.any()

    @cached_property
    def has_times(self) -> bool:
        return any(each.is_date or each.reading.is_duration for each in self.columns)

    @cached_property
    def has_summaries(self) -> bool:
        return any(each.summary for each in self.columns)

    @cached_property
    def limits(self) -> ScaleLimits:
        quantiles = np.full((self.n_columns, len(LEVELS)), np.nan)
        for row, each in zip(quantiles, self.columns, strict=True):
            if each.summary and each.summary.quantiles:
                row[:] = each.summary.quantiles
        kinds = np.array([(each.reading.unit == "%", each.is_date) for each in self.columns])
        return ScaleLimits.of(quantiles, *kinds.T)
