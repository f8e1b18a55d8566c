"""From the values of a nominal column or a target to codes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Indices
from bagwise.errors import InputError
from bagwise.table.schema import Label, label_order

MISSING = -1
UNSEEN = -2


def declare(values: "pd.Series[Any]") -> tuple[Indices, tuple[Label, ...]]:
    """Code the values: in a categorical's own order, and otherwise in sorted order."""
    codes, distinct = _factorize(values)
    if isinstance(values.dtype, pd.CategoricalDtype):
        return codes, tuple(distinct)
    known = {label for label in distinct if not _is_blank(label)}
    labels = sorted(known, key=label_order)
    code_of = {label: code for code, label in enumerate(labels)}
    return _recode(codes, [code_of.get(label, MISSING) for label in distinct]), tuple(labels)


def match(values: "pd.Series[Any]", labels: Sequence[Label]) -> Indices:
    """Code the values by declared labels, forgiving another spelling where it is unambiguous."""
    codes, distinct = _factorize(values)
    exact = {label: code for code, label in enumerate(labels)}
    found = [exact.get(label, UNSEEN) for label in distinct]
    if UNSEEN in found:
        for spell in (str, _trimmed, _folded, _as_number):
            spelled: dict[object, int] = {}
            for code, label in enumerate(labels):
                spelled[spell(label)] = UNSEEN if spell(label) in spelled else code
            found = [
                spelled.get(spell(label), UNSEEN) if code == UNSEEN else code
                for code, label in zip(found, distinct, strict=True)
            ]
        found = [
            MISSING if code == UNSEEN and _is_blank(label) else code
            for code, label in zip(found, distinct, strict=True)
        ]
    return _recode(codes, found)


def _factorize(values: "pd.Series[Any]") -> tuple[Indices, list[Label]]:
    array = values.array
    if isinstance(array, pd.Categorical):
        codes, distinct = array.codes.astype(np.intp), array.categories.tolist()
    else:
        try:
            codes, uniques = array.factorize()
        except (TypeError, NotImplementedError) as error:
            raise InputError(
                f"Column {values.name!r} holds lists or other nested values ({error}). "
                "Leave it out, or spread it over several columns."
            ) from error
        distinct = uniques.tolist()
    return codes, [label if type(label) is str else _plain(label) for label in distinct]


def _recode(codes: Indices, new_codes: list[int]) -> Indices:
    # pandas' code for missing is -1, which picks the entry added last.
    return np.array([*new_codes, MISSING], dtype=np.intp)[codes]


def _plain(label: Any) -> Label:
    label = label.item() if isinstance(label, np.generic) else label
    return label if isinstance(label, str | int | float) else str(label)


def _is_blank(label: Label) -> bool:
    return isinstance(label, str) and not label.strip()


def _trimmed(label: Label) -> str:
    return " ".join(str(label).split())


def _folded(label: Label) -> str:
    return _trimmed(label).casefold()


def _as_number(label: Label) -> object:
    try:
        return float(label)
    except ValueError:
        return label
