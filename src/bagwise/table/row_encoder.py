"""Encoding new rows as the training rows were read, and refusing those that would be misread."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Array, Bools, Floats
from bagwise.errors import InputError, counted, note, quoted, warn
from bagwise.table.convert import as_numbers, plain_array, to_list
from bagwise.table.dates import MONTH_NUMBERS, microseconds
from bagwise.table.labels import UNSEEN, match
from bagwise.table.numbers import is_number, number_in, same_unit
from bagwise.table.raw_column import INFINITE, Converter, RawColumn
from bagwise.table.schema import Column, Label, Schema
from bagwise.table.spelling import NO_NUMBER, loosely
from bagwise.table.summary import in_words, typical_value
from bagwise.table.times import period_start

_FEW_ROWS = 300  # Up to here a loop in Python beats the overhead of pandas.
_ROWS_TO_JUDGE = 10  # Fewer rows are too few to judge a whole column by.
_MOST_OUTLIERS = 0.1  # If a larger share is off the scale, the column's scale has changed.
_MOST_NEW_PERIODS = 4
_NUMBERS = {float, int, bool, np.float64, np.int64, type(None)}
_TRUTHS = {"true": 1.0, "false": 0.0}
_ANSWERS = {*_TRUTHS, "yes", "no", "y", "n", "t", "f", "0", "1"}
_MICROSECONDS_A_DAY = 86_400_000_000


class RowEncoder:
    """Encodes one or more blocks of rows. `report` then warns of what did not fit, once.

    Unless `strict`, a misreading is only a warning. A model from release 0.1.0 is never strict.
    """

    def __init__(self, schema: Schema, strict: bool, convert: Converter | None = None) -> None:
        self.schema, self.strict, self._given = schema, strict and schema.has_summaries, convert
        self.rows = 0
        self._blank: Any = True  # Whether each column has been blank so far.
        self._outside: Any = 0  # Each column's values outside its training range.
        self._misread: dict[str, str] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self._unseen: defaultdict[str, Counter[str]] = defaultdict(Counter)

    @cached_property
    def _convert(self) -> Converter:
        convert = self._given or Converter(self.schema.missing * self.schema.has_summaries)
        convert.trained = {each.name: each.reading for each in self.schema.columns}
        return convert

    def encode(self, arrays: Sequence[Any], index: pd.Index | None = None) -> Floats:
        """Take an array or a list for each column. `index` numbers the rows for messages."""
        schema, encoded = self.schema, np.empty((len(arrays), len(arrays[0])))
        for at, (column, values) in enumerate(zip(schema.columns, arrays, strict=True)):
            if column.always_blank:
                encoded[at] = np.nan  # Training could not even tell the column's type.
            elif (numbers := _encode_plainly(values, column, schema.code_of[at])) is not None:
                encoded[at] = numbers
            else:
                read = self._numbers if column.categories is None else self._codes
                encoded[at] = read(_raw(values, column, index), column)
        return self.check(encoded, arrays, index)

    def check(self, values: Floats, arrays: Any, index: pd.Index | None = None) -> Floats:
        """Blank the numbers that mean missing, and compare the others with the training rows."""
        schema, limits, n_rows = self.schema, self.schema.limits, values.shape[1]
        if (schema.missing or self._given) and self._convert.missing:
            for at, column in enumerate(schema.columns):
                if not (column.categories or column.is_date):
                    values[at, np.isin(values[at], self._convert.sentinels)] = np.nan
        low = np.fmin.reduce(values, axis=1, initial=np.nan)
        high = np.fmax.reduce(values, axis=1, initial=np.nan)
        self.rows += n_rows
        self._blank &= low != low
        outside = (low < limits.low) | (high > limits.high)
        if n_rows < _ROWS_TO_JUDGE and not outside.any():
            return values
        for at in np.flatnonzero(np.isinf(low) | np.isinf(high)).tolist():
            raw = _raw(arrays[at], schema.columns[at], index)
            raise raw.error(int(np.isinf(values[at]).argmax()), INFINITE)
        for at in np.flatnonzero(limits.suspects(low, high, n_rows)).tolist():
            if (off := limits.off_scale(at, values[at])).any():
                self._check_scale(
                    _raw(arrays[at], schema.columns[at], index), schema.columns[at], off, values[at]
                )
        if self.strict and outside.any():
            self._outside += ((limits.low > values.T) | (limits.high < values.T)).sum(axis=0)
        return values

    def refuse(self, key: str, message: str) -> None:
        if self.strict:
            raise InputError(f"{message} To predict all the same, use --lenient.")
        self._misread.setdefault(key, message)

    def report(self) -> None:
        names = self.schema.names
        for message in self._misread.values():
            warn(message)
        for name, labels in self._unseen.items():
            warn(
                f"Column {name!r} has {counted(self._counts[name, 'unseen'], 'value')} that the "
                f"model has never seen, such as {next(iter(labels))!r}. They count as missing."
            )
        if isinstance(self._outside, np.ndarray):
            most = np.argsort(-self._outside, kind="stable")[: np.count_nonzero(self._outside)]
            listed = ", ".join(f"{self._outside[at]:,} in {names[at]!r}" for at in most[:5])
            note(
                f"Predicted {counted(self._outside.sum(), 'value')} outside the range of the "
                f"training rows: {listed}{', and others' * (len(most) > 5)}."
            )
        if self.rows >= _ROWS_TO_JUDGE:
            columns = [self.schema.columns[at] for at in np.flatnonzero(self._blank)]
            if blank := [column.name for column in columns if not column.always_blank]:
                warn(f"Blank in every row, unlike in the training data: {quoted(blank)}.")

    def _refuse_value(self, raw: RawColumn, rows: Bools, complaint: str) -> None:
        if rows.any():
            self.refuse(raw.name, str(raw.error(int(rows.argmax()), complaint)))

    def _count(self, name: str, what: str, rows: Bools) -> int:
        """The number of such rows in this block and the earlier ones."""
        self._counts[name, what] += int(rows.sum())
        return self._counts[name, what]

    def _codes(self, raw: RawColumn, column: Column) -> Array:
        categories = column.categories or ()
        codes = match(raw.values, raw.name, categories, NO_NUMBER | self._convert.spellings)
        if (unseen := codes == UNSEEN).any():
            labels = self._unseen[raw.name]
            found = Counter(map(str, np.asarray(raw.values, object)[unseen]))
            labels.update(dict(found.most_common(_MOST_NEW_PERIODS + 1)))
            n_unseen = self._count(raw.name, "unseen", unseen)
            n_known = self.rows + int(np.count_nonzero(unseen | (codes >= 0))) - n_unseen
            if n_unseen > n_known and _is_recoded(column, labels, n_unseen, n_known):
                self._refuse_value(
                    raw,
                    unseen,
                    "is new to the model, as are most of the column's values. "
                    f"It expects {quoted(categories)}.",
                )
        return np.where(codes < 0, np.nan, codes)

    def _numbers(self, raw: RawColumn, column: Column) -> Array:
        kind, convert = raw.values.dtype.kind, self._convert
        if kind == ("M" if column.is_date else "m"):
            return as_numbers(raw.values)
        if column.is_date and (kind not in "iuf" or column.reading.date_format == "%Y%m%d"):
            return as_numbers(convert.dates(raw))
        if column.reading.is_duration and raw.is_text and not any(map(is_number, raw.texts)):
            days = as_numbers(pd.to_timedelta(raw.texts, errors="coerce").to_numpy())
            if not (np.isnan(days) & ~convert.blank(raw)).any():
                return raw.expand(days, np.nan)
        numbers = as_numbers(raw.values) if kind in "biuf" else self._parsed(raw, column)
        if column.is_date or column.reading.is_duration:
            what = "date" if column.is_date else "duration"
            example = f", such as {in_words(column, typical_value(column))}" * bool(column.summary)
            self._refuse_value(raw, ~np.isnan(numbers), f"is a number, not a {what}{example}.")
        return numbers

    def _parsed(self, raw: RawColumn, column: Column) -> Array:
        """Numbers from text. Their unit may be left out, but it may not be another."""
        convert, unit = self._convert, column.reading.unit
        if raw.among(_TRUTHS).any() and convert.blank(raw, {*NO_NUMBER, *_TRUTHS}).all():
            return raw.expand(np.array([_TRUTHS.get(t.lower(), np.nan) for t in raw.texts]), np.nan)
        numbers = convert.try_numbers(raw)
        if (words := np.isnan(numbers.amounts) & ~convert.blank(raw)).any():
            raise convert.stray_word(raw, words, "number")
        others = np.isnan(numbers.values) & ~np.isnan(numbers.amounts)
        if unit:
            others = np.array([not same_unit(each or unit, unit) for each in numbers.units], bool)
            others |= (numbers.units == "") & ~np.isnan(numbers.amounts) & (numbers.unit == "%")
        elif not column.summary and others.any():
            raise convert.stray_word(raw, others, "number")
        elif abs(typical_value(column)) > 1:  # The training values were no fractions.
            others |= numbers.units == "%"
        if others.any():
            expected = f"in {unit!r}" if unit else "without a unit"
            self._refuse_value(
                raw,
                raw.expand(others, False),
                f"has another unit than the model expects: numbers {expected}, "
                f"such as {in_words(column, typical_value(column))}.",
            )
        return convert.accept_numbers(raw, numbers._replace(values=numbers.amounts))

    def _check_scale(self, raw: RawColumn, column: Column, off: Bools, values: Floats) -> None:
        assert column.summary
        hint = ""
        if column.reading.unit == "%":
            hint = " Give a percentage with its sign, or as a fraction."
            if raw.is_text:  # With its sign, a percentage is not in doubt.
                off &= raw.expand(np.array(["%" not in text for text in raw.texts]), False)
        n_values = self.rows - np.count_nonzero(np.isnan(values))
        if self._count(raw.name, "off scale", off) > _MOST_OUTLIERS * n_values:
            low, *_, high = (in_words(column, each) for each in column.summary.quantiles)
            complaint = f"is on another scale than the training values, from {low} to {high}.{hint}"
            self._refuse_value(raw, off, complaint)


def _raw(values: Any, column: Column, index: pd.Index | None) -> RawColumn:
    values = (
        np.fromiter(values, object, len(values)) if isinstance(values, list | tuple) else values
    )
    index = pd.RangeIndex(1, len(values) + 1, name="row") if index is None else index
    return RawColumn(column.name, values if column.categories else plain_array(values), index)


def _is_recoded(column: Column, unseen: Counter[str], n_unseen: int, n_known: int) -> bool:
    """Whether mostly unseen labels are the known ones in another coding.

    A few new rows, later months and one new category, such as a new site, are honest drift.
    """
    counts = column.summary.counts if column.summary else ()
    if not counts or counts.count(1) > sum(counts) / 4:
        return False  # So many categories were seen only once that most new rows bring a new one.
    known = [loosely(str(each)) for each in column.categories or ()]

    def is_code(text: str) -> bool:
        return is_number(text) or text in _TRUTHS

    is_batch = n_unseen >= _ROWS_TO_JUDGE

    def is_respelt(text: str) -> bool:
        """As `yes` for `y`, or 1 among words. But `site 10` is no spelling of `site 1`."""
        is_like = any(text.startswith(k) or k.startswith(text) for k in known)
        if is_like and text[-1:].isalpha() and (is_batch or len(known) == 2):
            return True
        is_answer = len(known) == 2 and _ANSWERS.issuperset([text, *known])
        return is_answer or (is_code(text) and not any(map(is_number, known)))

    def is_month(text: str) -> bool:
        return period_start(text) is not None or re.split("[^a-z]", text)[0] in MONTH_NUMBERS

    new = list(map(loosely, unseen))
    if len(new) <= _MOST_NEW_PERIODS and all(map(is_month, [*new, *known])):
        return False
    n_other_unseen = n_unseen - max(unseen.values())
    return (is_batch and n_other_unseen > n_known) or any(map(is_respelt, new))


def _encode_plainly(values: Any, column: Column, code_of: Mapping[Label | None, float]) -> Any:
    """Fast path for values that are written as the training values were. Otherwise give None."""
    is_number = column.categories is None and not (column.is_date or column.reading.is_duration)
    if not isinstance(values, list | tuple):
        if is_number and values.dtype.kind in "biuf":
            return as_numbers(values)
        if isinstance(values, pd.Categorical) and column.categories is not None:
            codes = _encode_plainly(to_list(values.categories), column, code_of)
            return None if codes is None else np.array([*codes, np.nan]).take(values.codes)
        if values.dtype.kind != "O" or len(values) > _FEW_ROWS:
            return None
        values = to_list(values)
    if is_number and _NUMBERS.issuperset(map(type, values)):
        return values
    unit, decimal, date_format, *_ = column.reading
    try:
        if column.categories is not None:
            return [code_of[each] for each in values]
        if is_number and len(values) <= _FEW_ROWS:
            return [None if each is None else number_in(each, unit, decimal) for each in values]
        if column.is_date and not date_format:
            return [None if each is None else _days(str(each)) for each in values]
    except (KeyError, TypeError, ValueError):
        pass
    return None


def _days(text: str) -> float:
    if text[4:8:3] != "--" or (time := microseconds(text)) is None:
        raise ValueError(text)
    return time / _MICROSECONDS_A_DAY
