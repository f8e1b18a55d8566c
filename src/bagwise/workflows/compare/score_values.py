"""Scores as papers print them: 68.4, 68,4, 68.4%, 68.4(7.1) and 68.4 ± 7.1."""

import re
from typing import Any

import numpy as np
import pandas as pd

from bagwise.errors import InputError
from bagwise.table.numbers import guess_decimal, parse_numbers

_NUMBER = r"[\d.,]+(?:[eE][-+]?\d+)?(?: ?%)?"
_PLUS_MINUS = r"(?:±|\+ ?/? ?[-−]|\\pm)"
# A deviation or a rank in brackets, and then any marks of significance, are dropped.
_PRINTED = re.compile(
    rf"([-+−]?{_NUMBER})\s*(?:\(\s*(?:{_PLUS_MINUS}\s*)?{_NUMBER}\s*\)|{_PLUS_MINUS}\s*{_NUMBER})?"
    r"[\s*•◦∘†‡●○▲▼↑↓v]*"
)


def as_numbers(frame: pd.DataFrame, decimal: str | None = None) -> pd.DataFrame:
    """The scores of a frame, with NaN for whatever is none."""
    means = {
        number: [_mean(value) for value in column]
        for number, (_, column) in enumerate(frame.items())
        if column.dtype.kind not in "iuf"
    }
    texts = (each for column in means.values() for each in column if isinstance(each, str))
    mark = decimal or guess_decimal(texts)
    values = np.empty(frame.shape)
    for number, (name, column) in enumerate(frame.items()):
        if number not in means:
            values[:, number] = column.to_numpy(np.float64, na_value=np.nan)
            continue
        read = parse_numbers(means[number], mark, certain=decimal is not None)
        if read.ambiguous.any():
            raise InputError(
                f"Column {name!r}: {means[number][read.ambiguous.argmax()]!r} could have a decimal "
                "mark or a thousands separator. Name the mark with `--decimal .` or `--decimal ,`."
            )
        values[:, number] = read.values
    return pd.DataFrame(values, frame.index, frame.columns)


def holds_names(values: "pd.Series[Any]") -> bool:
    """Text with a few numbers in it is names; numbers with a stray word in them are scores."""
    if values.dtype.kind in "iuf":
        return False
    counts = values.value_counts()
    return bool(sum(n for each, n in counts.items() if pd.isna(_mean(each))) > len(values) / 2)


def holds_ids(values: "pd.Series[Any]") -> bool:
    return bool(np.mean([name.isdecimal() for name in as_names(values)]) > 0.5)


def as_names(values: Any) -> list[str]:
    """An ID that was read as 31.0 is "31"."""
    codes, distinct = pd.factorize(pd.Series(np.asarray(values)), use_na_sentinel=False)
    names = [str(each).removesuffix(".0" if isinstance(each, float) else "") for each in distinct]
    return np.array(names, dtype=object)[codes].tolist()


def _mean(value: Any) -> float | str:
    """A number, the text of one, or NaN."""
    if isinstance(value, str):
        found = _PRINTED.fullmatch(value.replace("$", "").strip())
        return found[1] if found else np.nan
    try:
        return float(value)
    except (TypeError, ValueError):
        return np.nan
