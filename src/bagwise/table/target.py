"""Whether a target is classes or a number, and its values as either."""

from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Array, Bools, Floats, Ints
from bagwise.errors import InputError, check_choice, note
from bagwise.table.convert import Values, array_of, as_numbers, plain_array
from bagwise.table.labels import MISSING, MIXED, declare, spelt_twice
from bagwise.table.limits import MAX_CLASSES, MAX_TARGET
from bagwise.table.numbers import parse_numbers
from bagwise.table.raw_column import Converter, RawColumn
from bagwise.table.schema import Label

TASKS = ("auto", "classification", "regression")

FEW_VALUES = 20

_NUMBERS = {"floating", "integer", "mixed-integer-float", "decimal"}


def declare_target(target: "pd.Series[Any]", task: str | None) -> tuple[Array, tuple[Label, ...]]:
    """Each row's class code with the classes, or its number with no classes.

    Without a `task`, the target is classes and fractions are refused, as classifiers do.
    """
    values, name = array_of(target), target_name(target, task)
    rows = pd.RangeIndex(1, len(values) + 1, name="row")
    if task is not None:
        check_choice("task", task, TASKS)
    if task == "auto" and pd.api.types.infer_dtype(values) == "string":
        is_text_of_numbers = holds_quantity(RawColumn(name, plain_array(values), rows), Converter())
        task = "regression" if is_text_of_numbers else task
    if task == "regression" or (task == "auto" and is_quantity(values)):
        return target_numbers(values, name, rows, Converter()), ()
    return _declare_classes(target, name, allows_fractions=task is not None)


def target_name(target: "pd.Series[Any]", task: str | None) -> str:
    if target.name is not None:
        return str(target.name)
    return "target" if task == "regression" else "class"


def is_quantity(values: Values) -> bool:
    """Whether these are fractions, or whole numbers that repeat too seldom to be classes."""
    if isinstance(values, pd.Categorical) or pd.api.types.infer_dtype(values) not in _NUMBERS:
        return False
    numbers = as_numbers(plain_array(values)).astype(np.float64)
    known = numbers[~np.isnan(numbers)]
    most = min(MAX_CLASSES, max(FEW_VALUES, len(known) / 5))
    return bool(np.isinf(known).any() or (known % 1).any()) or len(np.unique(known)) > most


def holds_quantity(column: RawColumn, convert: Converter) -> bool:
    """Whether text such as $1,200 is a number to predict. A few doses, as 0.5 mg, are classes."""
    if len(column.distinct) <= FEW_VALUES or has_leading_zeros(column):
        return False
    numbers = column.expand(convert.try_numbers(column).values, np.nan)
    is_mostly_numbers = (
        np.isnan(numbers).sum() < column.counts[convert.blank(column)].sum() + len(numbers) / 2
    )
    return bool(is_mostly_numbers) and is_quantity(numbers)


def could_be_numbers(classes: tuple[Label, ...]) -> bool:
    """Whether they are numbers, or amounts in one unit. Digits held as text are true classes."""
    if not any(isinstance(each, str) for each in classes):
        return True
    numbers = parse_numbers(classes, None, certain=False)
    return bool(numbers.unit) and not np.isnan(numbers.values).any()


def has_leading_zeros(column: RawColumn) -> bool:
    return any(text[:1] == "0" and text[1:2].isdigit() for text in column.texts)


def target_numbers(values: Values, name: str, index: pd.Index, convert: Converter) -> Floats:
    """With NaN for a blank. `index` numbers the rows for messages."""
    values = plain_array(values)
    if values.dtype.kind in "mM":
        raise InputError(f"The target {name!r} holds dates or durations. Convert it to numbers.")
    if values.dtype.kind not in "biuf":
        values = convert.numbers(RawColumn(name, values, index))
    numbers = np.array(as_numbers(values), dtype=np.float64)
    numbers[np.isin(numbers, convert.sentinels)] = np.nan
    for row in np.flatnonzero(np.abs(numbers) > MAX_TARGET)[:1]:
        where = f"{index.name} {index[row]}"
        fault = "infinite" if np.isinf(numbers[row]) else f"past the limit of {MAX_TARGET:g}"
        raise InputError(
            f"The target {name!r}, {where}: the value is {fault} ({numbers[row]:g}). "
            "Correct it, or leave it blank to drop the row."
        )
    return numbers


def is_known(y: Array) -> Bools:
    """Which rows have a class or a number."""
    return ~np.isnan(y) if y.dtype.kind == "f" else y != MISSING


def _declare_classes(
    target: "pd.Series[Any]", name: str, allows_fractions: bool
) -> tuple[Ints, tuple[Label, ...]]:
    values = array_of(target)
    codes, classes = declare(values, name)
    if twice := spelt_twice(classes):
        raise InputError(f"The target {name!r} {MIXED.format(twice)}")
    fractions = [each for each in classes if isinstance(each, float) and not each.is_integer()]
    if fractions and not (allows_fractions or isinstance(values, pd.Categorical)):
        raise InputError(
            f"The target {name!r} is continuous: it holds numbers such as {fractions[0]:g}. "
            "To predict a number, use BaggingRegressor. If these are classes, give the target "
            "the category dtype."
        )
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"The target {name!r} has {len(classes):,} classes, past the limit of "
            f"{MAX_CLASSES:,}. Is it continuous, or an ID?"
        )
    held = values.categories if isinstance(values, pd.Categorical) else values
    example = "" if isinstance(held.dtype, pd.StringDtype) else target.array[int(codes.argmax())]
    if not isinstance(example, str) and str(example) in classes:
        note(
            f"The classes of {name!r} are of type {type(example).__name__}, and will be predicted "
            f"as text, such as {str(example)!r}."
        )
    return codes.astype(np.int32), classes
