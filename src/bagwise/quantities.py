"""Amounts that users give as a number, or as text with a unit."""

import math
import re
from collections.abc import Mapping
from numbers import Real
from typing import Any

from bagwise.errors import InputError

_BYTES = {"": 1, "b": 1, "k": 1e3, "kb": 1e3, "mb": 1e6, "gb": 1e9}
_BYTES |= {"kib": 2**10, "mib": 2**20, "gib": 2**30}
_SECONDS = {"ns": 1e-9, "us": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1.0}
_QUANTITY = re.compile(r"\s*((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(\S*)\s*")


def parse_bytes(what: str, wanted: Any) -> float:
    """Parse a size limit such as "200kB" into bytes. None gives infinity."""
    return _quantity(what, wanted, _BYTES, "200kB or 1.5MB")


def parse_seconds(what: str, wanted: Any) -> float:
    return _quantity(what, wanted, _SECONDS, "50us or 2ms")


def _quantity(what: str, wanted: Any, units: Mapping[str, float], example: str) -> float:
    if wanted is None:
        return math.inf
    amount = float(wanted) if isinstance(wanted, Real) else math.nan
    if isinstance(wanted, str) and (found := _QUANTITY.fullmatch(wanted.casefold())):
        amount = float(found[1]) * units.get(found[2], math.nan)
    if not amount > 0:
        raise InputError(
            f"The largest {what} must be a positive number with a unit, such as {example}, "
            f"not {wanted!r}."
        )
    return amount
