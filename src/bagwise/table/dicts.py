"""Rows given as dicts, as a service gets them. For a few rows, plain Python is the fastest."""

import difflib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np

from bagwise.errors import InputError, quoted, warn
from bagwise.table.names import absent_columns, find_columns, locate
from bagwise.table.schema import Column, Label, Schema

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NUMBERS = {float, int, bool, np.float64, np.int64, type(None)}


def dict_columns(schema: Schema, rows: Sequence[Any]) -> list[Sequence[Any]]:
    """The values of each of the schema's columns. An absent key gives None, with a warning."""
    if set(map(type, rows)) == {dict}:  # A defaultdict would invent what is absent.
        with suppress(KeyError):
            return [[row[name] for row in rows] for name in schema.names]
    matched: dict[tuple[Any, ...], list[Any]] = {}
    ordered = []
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping):
            raise InputError(f"Row {number} is a {type(row).__name__}, and others are dicts.")
        if (keys := tuple(row)) not in matched:
            matched[keys] = _match_keys(schema.names, keys)
        values = [*row.values(), None]
        ordered.append([values[at] for at in matched[keys]])
    lacking = {column for found in matched.values() for column, at in enumerate(found) if at < 0}
    if absent := [schema.names[column] for column in sorted(lacking)]:
        warn(f"Where a row has no {quoted(absent)}, it counts as missing. Give None to say so.")
    return list(zip(*ordered, strict=True))


def plain_numbers(
    values: Sequence[Any], column: Column, code_of: Mapping[Label | None, float]
) -> Sequence[Any] | None:
    """Encode values that need no forgiveness, with None or NaN for missing. Otherwise give None."""
    try:
        if column.categories is not None:
            return [code_of[value] for value in values]
        if column.is_date:
            return list(map(_days, values))
    except (KeyError, TypeError, ValueError):
        return None
    return values if _NUMBERS.issuperset(map(type, values)) else None


def _match_keys(names: Sequence[str], keys: Sequence[Any]) -> list[int]:
    """The index of each name's key, or -1. A key that seems misspelt is refused."""
    found = locate(names, keys)
    present = [name for name, indices in zip(names, found, strict=True) if indices]
    used = set(find_columns(present or names, keys))
    spare = [str(key) for at, key in enumerate(keys) if at not in used]
    for name, indices in zip(names, found, strict=True):
        if not indices and (near := difflib.get_close_matches(name, spare, n=1, cutoff=0.8)):
            raise absent_columns([name], near)
    return [indices[0] if indices else -1 for indices in found]


def _days(value: Any) -> float | None:
    if value is None:
        return None
    if type(value) not in (str, date, datetime):
        raise TypeError
    time = datetime.fromisoformat(str(value))
    return (time.replace(tzinfo=time.tzinfo or UTC) - _EPOCH) / timedelta(days=1)
