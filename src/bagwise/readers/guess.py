"""Deciding what a column holds: numbers, dates, categories, or text that cannot be learned from."""

import re
from collections import Counter, defaultdict
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Bools
from bagwise.errors import counted, quoted, warn
from bagwise.readers.columns import Converter, Distinct
from bagwise.readers.source import Cells
from bagwise.readers.spelling import HARDLY_A_CATEGORY, NEVER_A_VALUE, NO_NUMBER, loosely
from bagwise.table.schema import Label

_MANY_VALUES = 10
_FEW_WORDS = 5
_STRAY_SHARE = 0.05
_MOST_CATEGORIES = 500
_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,17})(\.0*)?")
_SHORT_CODE = re.compile(r"[A-Z]{2,5}")


def guess_values(cells: Cells, convert: Converter) -> Cells | None:
    """The column as numbers or dates, or None if it holds neither."""
    if cells.dtype.kind in "iuf":
        return (
            convert.dates(cells) if _are_compact_dates(cells, convert) else convert.numbers(cells)
        )
    if cells.dtype.kind == "M":
        return cells
    if cells.dtype != object or convert.source.declared:
        return None
    distinct = Distinct(cells)
    filled = ~convert.blank(distinct)
    numbers = convert.try_numbers(distinct)
    if _hold(distinct, filled, ~np.isnan(numbers.values), "number", convert):
        return convert.accept_numbers(distinct, numbers)
    dates = convert.try_dates(distinct)
    if _hold(distinct, filled, ~np.isnat(dates.values), "date", convert):
        return convert.accept_dates(distinct, dates)
    if convert.blank(distinct, NEVER_A_VALUE | HARDLY_A_CATEGORY).all():
        return pd.Series(np.nan, cells.index, name=cells.name)
    return None


def force_numbers(cells: Cells, convert: Converter) -> Cells:
    """The column as numbers, in which any word counts as missing."""
    if cells.dtype.kind in "iuf":
        return convert.numbers(cells)
    distinct = Distinct(cells)
    numbers = convert.try_numbers(distinct)
    words = np.isnan(numbers.values) & ~convert.blank(distinct)
    if words.any():
        warn(
            f"Column {cells.name!r} has {counted(distinct.counts[words].sum(), 'cell')} without a "
            f"number, such as {distinct.texts[words.argmax()][:60]!r}. They count as missing."
        )
    return convert.accept_numbers(distinct, numbers)


def as_categories(cells: Cells, convert: Converter, *, as_typed: bool = False) -> Cells:
    """The column as a categorical: in declared order, or else sorted.

    Unless `as_typed`, spellings that differ in little but letter case become one category.
    """
    if isinstance(cells.dtype, pd.CategoricalDtype):
        unwanted = [each for each in cells.cat.categories if str(each) in convert.options.missing]
        return cells.cat.remove_categories(unwanted) if unwanted else cells
    declared = convert.source.declared
    distinct = Distinct(cells, verbatim=declared)
    blank = convert.blank(distinct, () if declared else _blank_spellings(distinct, as_typed))
    texts = [text for text, is_blank in zip(distinct.texts, blank, strict=True) if not is_blank]
    spelling: dict[str, Label]
    if all(map(_WHOLE.fullmatch, texts)):
        spelling = {text: int(text.partition(".")[0]) for text in texts}
    elif as_typed or declared:
        spelling = {text: text for text in texts}
    else:
        spelling = _merged_spellings(distinct, blank)
    categories: pd.Index[Any] = pd.Index(sorted(set(spelling.values())))
    code_of = {label: code for code, label in enumerate(categories)}
    codes = [code_of[spelling[text]] if text in spelling else -1 for text in distinct.texts]
    coded = distinct.spread(np.array(codes, dtype=np.intp), -1).to_numpy()
    return pd.Series(pd.Categorical.from_codes(coded, categories), cells.index, name=cells.name)


def is_unlearnable(cells: Cells, convert: Converter) -> bool:
    """Whether a column of text is an ID, a key or prose. If so, the user is told what to do."""
    distinct = Distinct(cells)
    filled = ~convert.blank(distinct)
    texts = {text for text, is_filled in zip(distinct.texts, filled, strict=True) if is_filled}
    n_cells, n_texts = distinct.counts[filled].sum(), len(texts)
    unique = n_texts >= _MANY_VALUES and n_texts > 0.95 * n_cells
    prose = n_texts > 50 and sum(text.count(" ") for text in texts) >= 5 * n_texts
    if not (unique or prose or n_texts > min(_MOST_CATEGORIES, max(20, n_cells / 2))):
        return False
    advice = f"To use it as categories, pass --nominal {distinct.option}."
    if n_texts < n_cells and not prose and convert.options.group is None:
        advice = (
            "If its repeats are the same customer, patient or item, the scores will be too good "
            f"without --group {distinct.option}. {advice}"
        )
    warn(
        f"Left out column {cells.name!r}, which looks like an ID or free text: it has "
        f"{n_texts:,} different values in {counted(n_cells, 'row')}. {advice}"
    )
    return True


def _are_compact_dates(numbers: Cells, convert: Converter) -> bool:
    """Whether they are dates such as 20240131, which only `date_format` can tell from numbers."""
    if convert.options.date_format != "%Y%m%d" or not numbers.min() >= 10_000_101:
        return False
    return not np.isnat(convert.try_dates(Distinct(numbers)).values).any()


def _hold(distinct: Distinct, filled: Bools, fit: Bools, kind: str, convert: Converter) -> bool:
    """Whether all the filled cells fit a type. If nearly all do, the others are mistakes."""
    words = filled & ~fit
    if not fit.any() or not words.any():
        return bool(fit.any())
    n_fit, n_words = distinct.counts[fit].sum(), distinct.counts[words].sum()
    rare = n_words < n_fit and n_words <= max(1, _STRAY_SHARE * (n_fit + n_words))
    varied = fit.sum() >= _MANY_VALUES
    if rare or (varied and words.sum() <= _FEW_WORDS):
        remedy = f", `--nominal {distinct.option}` or `--ignore {distinct.option}`"
        raise convert.stray_word(distinct, words, kind, remedy)
    if varied and n_fit > n_words:
        place = f"{distinct.cells.index.name} {distinct.cells.index[distinct.first(words)]}"
        warn(
            f"Column {distinct.cells.name!r} mixes {kind}s with other text, such as "
            f"{distinct.texts[words.argmax()][:60]!r} in {place}, so it is not read as {kind}s."
        )
    return False


def _blank_spellings(distinct: Distinct, as_typed: bool) -> frozenset[str]:
    """What means missing among these categories. NA does not if it stands beside EU or NZ."""
    others = [text for text in distinct.texts if text.lower() not in NO_NUMBER]
    if others and all(map(_WHOLE.fullmatch, others)):
        return NEVER_A_VALUE | HARDLY_A_CATEGORY
    if as_typed:
        return NEVER_A_VALUE
    spellings = HARDLY_A_CATEGORY
    is_answer = {"YES", "NO", "TRUE", "FALSE"}.intersection(others)
    if others and all(map(_SHORT_CODE.fullmatch, others)) and not is_answer:
        spellings -= {"na"}
    found = sorted({text for text in distinct.texts if text.lower() in spellings})
    if found:
        warn(
            f"In column {distinct.cells.name!r}, took {quoted(found)} as missing. "
            f"If it is a category, use --nominal {distinct.option}."
        )
    return NEVER_A_VALUE | spellings


def _merged_spellings(distinct: Distinct, blank: Bools) -> dict[str, Label]:
    """Map each text to the commonest spelling of the same thing."""
    alike: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for at in np.flatnonzero(~blank):
        alike[loosely(distinct.texts[at])][distinct.texts[at]] += distinct.counts[at]
    clashes = [counts for counts in alike.values() if len(counts) > 1]
    if meant := _deliberate_case(clashes):
        warn(f"Column {distinct.cells.name!r} has both {quoted(meant)}, which are kept apart.")
        return {text: text for counts in alike.values() for text in counts}
    spelling: dict[str, Label] = {}
    for counts in alike.values():
        spelling |= dict.fromkeys(counts, max(sorted(counts), key=counts.__getitem__))
    changed = [text for text, usual in spelling.items() if text != usual]
    if changed:
        more = f", and likewise {counted(len(changed) - 1, 'other spelling')}" * (len(changed) > 1)
        warn(
            f"In column {distinct.cells.name!r}, took {changed[0]!r} as {spelling[changed[0]]!r}"
            f"{more}. To keep them apart, use --nominal {distinct.option}."
        )
    return spelling


def _deliberate_case(clashes: list[Counter[str]]) -> list[str]:
    """Two spellings that show letter case to carry meaning: hid and hId, or a whole alphabet."""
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
