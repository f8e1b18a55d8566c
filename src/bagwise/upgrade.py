"""Giving a dataclass from an older pickle or model file the fields that were added since.

An absent field takes its default. If stored objects behaved otherwise, the field names the value
that they need, or a function that finds it from their other fields:

    smooth: bool = field(default=True, metadata={"before": False})
"""

from collections.abc import Mapping
from dataclasses import MISSING, fields
from typing import Any


def upgraded(kind: Any, stored: Mapping[str, Any]) -> dict[str, Any]:
    """The stored fields of a dataclass, with the absent ones that have a value to take."""
    found = dict(stored)
    for each in fields(kind):
        before = each.metadata.get("before", each.default)
        if each.name not in found and before is not MISSING:
            found[each.name] = before(found) if callable(before) else before
    return found


class Upgradable:
    """The base of a dataclass that is upgraded when it is unpickled."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded(type(self), state))
