"""Deciding what a column holds: numbers, dates, categories, or text that cannot be learned from."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Array, Bools, Floats
from bagwise.errors import counted, note, quoted, warn
from bagwise.table.dates import is_date
from bagwise.table.numbers import Numbers, is_number, parse_numbers
from bagwise.table.raw_column import Converter, RawColumn
from bagwise.table.schema import Label
from bagwise.table.spelling import (
    HARDLY_A_CATEGORY,
    NEVER_A_VALUE,
    NO_NUMBER,
    as_text,
    loosely,
    tidy,
)

_MANY_VALUES = 10
_FEW_WORDS = 5
_STRAY_SHARE = 0.05
_MOST_CATEGORIES = 500
_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,17})(\.0*)?")
_SHORT_CODE = re.compile(r"[A-Z]{2,5}")


def is_value(text: str) -> bool:
    return is_number(text) or is_date(text)


def plain_categories(column: RawColumn, convert: Converter) -> pd.Categorical | None:
    """Fast path for a column of a few tidy words. A wide table may have thousands of those."""
    if not column.is_text or convert.missing or convert.date_format:
        return None
    if len(column.distinct) >= _MANY_VALUES or not (known := _words(frozenset(column.distinct))):
        return None
    return _categorical(column, [known.get(each, -1) for each in column.distinct], tuple(known))


@lru_cache(maxsize=256)
def _words(distinct: frozenset[object]) -> dict[Any, int]:
    """The code of each word, or nothing if there is anything to guess or report about one."""
    words = sorted(map(str, distinct - {"", "?"}))
    keys = {loosely(word) for word in words}
    if len(keys) < len(words) or not distinct.issuperset(words):
        return {}
    is_word = np.isnan(parse_numbers(words, None, certain=False).values).all()
    if not is_word or any(w != tidy(w) or w.lower() in NO_NUMBER or is_value(w) for w in words):
        return {}
    return {word: code for code, word in enumerate(words)}


def guess_values(column: RawColumn, convert: Converter) -> Array | None:
    """The column as numbers or dates, or None if it holds neither."""
    if column.values.dtype.kind in "iuf":
        are_dates = _are_compact_dates(column, convert)
        return convert.dates(column) if are_dates else convert.numbers(column)
    if column.values.dtype.kind in "mM":
        return np.asarray(column.values)
    if not column.is_text or convert.declared:
        return None
    filled = ~convert.blank(column)
    numbers = convert.try_numbers(column)
    fit = ~np.isnan(numbers.values)
    if _are_codes(column, filled):
        if convert.is_file:
            note(
                f"Column {column.name!r} has leading zeros, so it holds codes. "
                f"For numbers, use --numeric {column.option}."
            )
        return None
    _check_one_unit(column, filled, numbers)
    # A word that goes with one number only is a label, as in "1 Male", and no unit.
    is_label = numbers.unit.isalpha() and len(set(numbers.values[fit])) == 1
    if not is_label and _all_fit(column, convert, fit, "number"):
        return convert.accept_numbers(column, numbers)
    dates = convert.try_dates(column)
    if _all_fit(column, convert, ~np.isnat(dates.values), "date"):
        return convert.accept_dates(column, dates)
    if convert.blank(column, NEVER_A_VALUE | HARDLY_A_CATEGORY).all():
        return np.full(len(column.index), np.nan)
    return None


def force_numbers(column: RawColumn, convert: Converter) -> Floats:
    """The column as numbers, in which any word counts as missing."""
    if column.values.dtype.kind in "iuf":
        return convert.numbers(column)
    numbers = convert.try_numbers(column)
    words = np.isnan(numbers.values) & ~convert.blank(column)
    if words.any():
        warn(
            f"Column {column.name!r} has {counted(column.counts[words].sum(), 'cell')} without a "
            f"number, such as {column.texts[words.argmax()][:60]!r}. They count as missing."
        )
    return convert.accept_numbers(column, numbers)


def as_categories(
    column: RawColumn, convert: Converter, *, as_typed: bool = False
) -> pd.Categorical:
    """The column as a categorical: in declared order, or else sorted.

    Unless `as_typed`, spellings that differ in little but letter case become one category.
    """
    if isinstance(values := column.values, pd.Categorical):
        unwanted = [each for each in values.categories if str(each) in convert.missing]
        return values.remove_categories(unwanted) if unwanted else values
    declared = convert.declared
    blank = convert.blank(column, () if declared else _blank_spellings(column, convert, as_typed))
    written = list(map(as_text, column.distinct)) if declared else column.texts
    texts = [text for text, is_blank in zip(written, blank, strict=True) if not is_blank]
    spelling: dict[str, Label]
    if all(map(_WHOLE.fullmatch, texts)):
        spelling = {text: int(text.partition(".")[0]) for text in texts}
    elif as_typed or declared:
        spelling = {text: text for text in texts}
    else:
        spelling = _merged_spellings(column, convert, blank)
    labels = tuple(sorted(set(spelling.values())))
    code_of = {label: code for code, label in enumerate(labels)}
    codes = [code_of[spelling[text]] if text in spelling else -1 for text in written]
    return _categorical(column, codes, labels)


def _categorical(column: RawColumn, codes: list[int], labels: tuple[Label, ...]) -> pd.Categorical:
    each_row = column.expand(np.array(codes, np.intp), -1)
    return pd.Categorical.from_codes(each_row, dtype=_dtype(labels), validate=False)


@lru_cache(maxsize=32)  # A dtype is slow to make, and the columns of a wide table share a few.
def _dtype(labels: tuple[Label, ...]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index(labels))


def key_codes(column: RawColumn, convert: Converter) -> Floats | None:
    """The codes of a column of text, if it is an ID, a key or prose, or has too many values."""
    filled = ~convert.blank(column)
    texts = {text for text, is_filled in zip(column.texts, filled, strict=True) if is_filled}
    n_values, n_texts = column.counts[filled].sum(), len(texts)
    unique = n_texts >= _MANY_VALUES and n_texts > 0.95 * n_values
    prose = n_texts > 50 and sum(text.count(" ") for text in texts) >= 5 * n_texts
    if not (unique or prose or n_texts > min(_MOST_CATEGORIES, max(20, n_values / 2))):
        return None
    codes = pd.factorize(np.array(column.texts, dtype=object))[0]
    return column.expand(np.where(filled, codes, np.nan), np.nan)


def _are_compact_dates(column: RawColumn, convert: Converter) -> bool:
    """Whether they are dates such as 20240131, which only `date_format` can tell from numbers."""
    if convert.date_format != "%Y%m%d" or min(column.distinct, default=0) < 10_000_101:
        return False
    return not np.isnat(convert.try_dates(column).values).any()


def _are_codes(column: RawColumn, filled: Bools) -> bool:
    """Whether they are digits with leading zeros, as postcodes are. Padded amounts have many."""
    texts = list(compress(column.texts, filled))
    if not all(text.isdecimal() and len(text) == len(texts[0]) > 2 for text in texts):
        return False
    padded = sum(text.startswith("00") for text in texts) > len(texts) / 2
    return not padded and any(text[0] == "0" for text in texts)


def _check_one_unit(column: RawColumn, filled: Bools, numbers: Numbers) -> None:
    """Refuse measurements in two or three units. A few, as in 1 year and 6 months, are labels."""
    others = filled & np.isnan(numbers.values)
    are_measurements = filled.sum() >= _MANY_VALUES and not np.isnan(numbers.amounts[filled]).any()
    if are_measurements and others.any() and len(set(numbers.units[filled])) <= 3:
        usual = f"in {numbers.unit!r}" if numbers.unit else "without a unit"
        raise column.error(
            column.first(others),
            f"is not a number {usual}, as most of the column is. Convert them all to one unit.",
        )


def _all_fit(column: RawColumn, convert: Converter, fit: Bools, kind: str) -> bool:
    """Whether all the filled values fit a type. If nearly all do, the others are mistakes."""
    words = ~convert.blank(column) & ~fit
    if not fit.any() or not words.any():
        return bool(fit.any())
    n_fit, n_words = column.counts[fit].sum(), column.counts[words].sum()
    rare = n_words < n_fit and n_words <= max(1, _STRAY_SHARE * (n_fit + n_words))
    varied = fit.sum() >= _MANY_VALUES
    if rare or (varied and words.sum() <= _FEW_WORDS):
        remedy = f", `--nominal {column.option}` or `--ignore {column.option}`"
        raise convert.stray_word(column, words, kind, remedy)
    if varied and n_fit > n_words:
        where = f"{column.index.name} {column.index[column.first(words)]}"
        warn(
            f"Column {column.name!r} mixes {kind}s with other text, such as "
            f"{column.texts[words.argmax()][:60]!r} in {where}, so it is not read as {kind}s."
        )
    return False


def _blank_spellings(column: RawColumn, convert: Converter, as_typed: bool) -> frozenset[str]:
    """The spellings that mean missing in this column. Beside codes such as EU, NA is a value."""
    others = [text for text in column.texts if text.lower() not in NO_NUMBER]
    if others and all(map(_WHOLE.fullmatch, others)):
        return NEVER_A_VALUE | HARDLY_A_CATEGORY
    if as_typed:
        return NEVER_A_VALUE
    spellings = HARDLY_A_CATEGORY
    is_answer = {"YES", "NO", "TRUE", "FALSE"}.intersection(others)
    if others and all(map(_SHORT_CODE.fullmatch, others)) and not is_answer:
        spellings -= {"na"}
    found = sorted({text for text in column.texts if text.lower() in spellings})
    if found:
        note(
            f"In column {column.name!r}, took {quoted(found)} as missing. "
            f"If it is a category, use {convert.to_keep(column)}."
        )
    return NEVER_A_VALUE | spellings


def _merged_spellings(column: RawColumn, convert: Converter, blank: Bools) -> dict[str, Label]:
    """Map each text to the commonest spelling of the same thing."""
    alike: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for at in np.flatnonzero(~blank):
        alike[loosely(column.texts[at])][column.texts[at]] += column.counts[at]
    clashes = [counts for counts in alike.values() if len(counts) > 1]
    if meant := _deliberate_case(clashes):
        warn(f"Column {column.name!r} has both {quoted(meant)}, which are kept apart.")
        return {text: text for counts in alike.values() for text in counts}
    spelling: dict[str, Label] = {}
    for counts in alike.values():
        spelling |= dict.fromkeys(counts, max(sorted(counts), key=counts.__getitem__))
    changed = [text for text, usual in spelling.items() if text != usual]
    if changed:
        more = f", and likewise {counted(len(changed) - 1, 'other spelling')}" * (len(changed) > 1)
        note(
            f"In column {column.name!r}, took {changed[0]!r} as {spelling[changed[0]]!r}"
            f"{more}. To keep them apart, use {convert.to_keep(column)}."
        )
    return spelling


def _deliberate_case(clashes: list[Counter[str]]) -> list[str]:
    """Two values that differ in letter case on purpose, such as hid and hId, if there are any."""
    for counts in clashes:
        (usual, often), (other, seldom) = counts.most_common(2)
        odd = usual.isalpha() and not {usual, other} <= {
            usual.lower(),
            usual.upper(),
            usual.title(),
        }
        if len(clashes) >= _FEW_WORDS and 2 * seldom >= often and (odd or len(usual) == 1):
            return [usual, other]
    return []
