"""Numbers, dates and IDs that a frame holds as text, as `pandas.read_csv` often leaves them."""

import numpy as np
import pandas as pd

from bagwise.arrays import Floats, Indices
from bagwise.errors import InputError, warn
from bagwise.table.convert import Values
from bagwise.table.limits import MAX_CATEGORIES
from bagwise.table.schema import Label

_FEWEST_TO_DOUBT = 10
_FEWEST_IDS = 50
_NEARLY_ALL = 0.9
_DATE_SHAPE = r"\d{4}-\d\d-\d\d|\d\d?[-/.]\d\d?[-/.]\d{4}|\d+/\d\d?/\d\d"


def check_nominal(name: str, categories: tuple[Label, ...], codes: Indices) -> None:
    """Object to a column of text that was hardly meant as categories."""
    if len(categories) < _FEWEST_TO_DOUBT:
        return
    texts = pd.Series(categories, dtype=object)
    is_number = pd.to_numeric(texts, errors="coerce").notna().to_numpy()
    remedy = "Convert the column to numbers, or to the category dtype if it is nominal."
    taken = f"is taken as {len(texts):,} categories"
    if is_number.all():
        warn(f"Column {name!r} holds numbers as text, and is taken as nominal. {remedy}")
    elif is_number.mean() >= _NEARLY_ALL:
        row = np.flatnonzero(np.isin(codes, np.flatnonzero(~is_number)))[0]
        raise InputError(
            f"Column {name!r}, row {row + 1}: {categories[codes[row]]!r} is not a number, "
            f"unlike most of the column. {remedy}"
        )
    elif texts.astype(str).str.match(_DATE_SHAPE).mean() >= _NEARLY_ALL:
        warn(f"Column {name!r} holds dates as text, and {taken}. Convert it with pd.to_datetime.")


def text_key(values: Values) -> Floats | None:
    """The codes of a column of text that has too many values to be categories, such as an ID."""
    if isinstance(values, pd.Categorical) or pd.api.types.infer_dtype(values) != "string":
        return None
    codes, texts = pd.factorize(pd.Series(values, copy=False))
    if len(texts) <= min(MAX_CATEGORIES, max(_FEWEST_IDS, np.count_nonzero(codes >= 0) / 2)):
        return None
    some = pd.Series(texts[:1_000], dtype=object)
    is_value = pd.to_numeric(some, errors="coerce").notna() | some.str.match(_DATE_SHAPE)
    return None if is_value.mean() >= _NEARLY_ALL else np.where(codes < 0, np.nan, codes)
