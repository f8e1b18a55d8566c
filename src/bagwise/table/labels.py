"""From the values of a nominal column or a target to codes."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Indices
from bagwise.errors import InputError
from bagwise.table.convert import Values, to_list
from bagwise.table.schema import Label, label_order
from bagwise.table.spelling import as_text, loosely, tidy

MISSING = -1
UNSEEN = -2
MIXED = "mixes numbers and text: it has both {}. Convert it to one type, as with astype(str)."


def declare(values: Values, name: str) -> tuple[Indices, tuple[Label, ...]]:
    """Code the values: in a categorical's own order, and otherwise in sorted order."""
    codes, distinct = factorize(values, name)
    if isinstance(values, pd.Categorical):
        return codes, tuple(distinct)
    known = {label for label in distinct if not isinstance(label, str) or label.strip()}
    labels = sorted(known, key=label_order)
    code_of = {label: code for code, label in enumerate(labels)}
    return _recode(codes, [code_of.get(label, MISSING) for label in distinct]), tuple(labels)


def spelt_twice(labels: Sequence[Label]) -> str:
    """Name a label that is there both as a number and as text, as in "0 and '0'", if one is."""
    numbers = {label: label for label in labels if not isinstance(label, str)}
    for text in (label for label in labels if isinstance(label, str)) if numbers else ():
        number: Any = {"true": True, "false": False}.get(_folded(text), _as_number(text))
        if number in numbers:
            return f"{numbers[number]!r} and {text!r}"
    return ""


def match(values: Values, name: str, labels: Sequence[Label], missing: Collection[str]) -> Indices:
    """Code the values by declared labels, ignoring case and padding where that is unambiguous.

    Text that is no label is MISSING if it is among `missing`, in lower case, and otherwise UNSEEN.
    """
    codes, distinct = factorize(values, name)
    found = dict.fromkeys(distinct, UNSEEN)
    for key in _KEYS:
        code_of: dict[object, int] = {}
        for code, spelling in enumerate(map(key, labels)):
            code_of[spelling] = UNSEEN if spelling in code_of else code
        found |= {v: code_of.get(key(v), UNSEEN) for v, code in found.items() if code == UNSEEN}
        if UNSEEN not in found.values():
            break
    else:
        found |= {v: MISSING for v, code in found.items() if code < 0 and _folded(v) in missing}
    return _recode(codes, [found[value] for value in distinct])


def factorize(values: Values, name: str) -> tuple[Indices, list[Label]]:
    """Each row's index among the distinct values, or MISSING; and those values as Python's own."""
    distinct: Any
    if isinstance(values, pd.Categorical):
        codes, distinct = values.codes.astype(np.intp), values.categories
    else:
        hashable: Any = pd.Index(values) if values.dtype.kind in "mM" else values
        try:
            codes, distinct = pd.factorize(hashable)
        except (TypeError, NotImplementedError) as error:
            raise InputError(
                f"Column {name!r} holds lists or other nested values ({error}). "
                "Leave it out, or spread it over several columns."
            ) from error
    return codes, [label if type(label) is str else _plain(label) for label in to_list(distinct)]


def _recode(codes: Indices, new_codes: list[int]) -> Indices:
    # pandas' code for missing is -1, which picks the entry added last.
    return np.array([*new_codes, MISSING], dtype=np.intp)[codes]


def _plain(label: Any) -> Label:
    label = label.item() if isinstance(label, np.generic) else label
    return label if isinstance(label, str | int | float) else str(label)


def _folded(label: Label) -> str:
    return tidy(str(label)).casefold()


def _as_number(label: Label) -> object:
    try:
        return float(label)
    except ValueError:
        return label


_KEYS: list[Any] = [  # From the strictest comparison to the loosest.
    lambda label: label,
    as_text,
    lambda label: tidy(str(label)),
    _folded,
    lambda label: loosely(str(label)),
    lambda label: loosely(str(label)).strip("'"),  # Older models kept a file's single quotes.
    _as_number,
]
