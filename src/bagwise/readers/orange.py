"""Orange's headers: the columns' names, types and roles, on three lines or on one."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from bagwise.errors import quoted, warn
from bagwise.readers.header import MOST_ROWS_ABOVE_DATA, Row

_NOMINAL = ("d", "discrete", "categorical")
_STRINGS = ("s", "string", "text")
_TYPES = {"c", "continuous", "n", "numeric", "t", "time", *_NOMINAL, *_STRINGS}
_ROLES = {"class", "meta", "ignore", "weight"}
_FLAGS = re.compile(r"(?:(?:class|meta|ignore|weight|[cmiw]|[^ =]+=(?:\\ |\S)*+)(?: |$))*+")
_PREFIX = re.compile(r"(?:(?=[CDST]?([cmiw])|)(?=[cmiw]?([CDST])|)[cmiwCDST]{1,2}#(?=.))?")


def find_header(sample: list[Row]) -> list[Row]:
    """The three lines, or two if that of the roles is blank, or none if this is not Orange's."""
    for at, (names, types, roles) in enumerate(zip(sample, sample[1:], sample[2:], strict=False)):
        if at == MOST_ROWS_ABOVE_DATA:
            break
        declared = [each.lower() for each in types.fields if each]
        if (
            "class" in declared
            and _ROLES.issuperset(declared)
            and len(declared) < len(types.fields)
        ):
            return [names, Row(types.number, []), types]  # The line of types is blank.
        if not all(each in _TYPES or " " in each for each in declared):  # Or a list of values.
            continue
        has_roles = all(_FLAGS.fullmatch(each.lower()) for each in roles.fields)
        if has_roles and _ROLES.intersection(" ".join(roles.fields).lower().split()):
            return [names, types, roles]
        # Letters such as c and d can be data too, but then they recur.
        columns = zip_longest(*(row.fields for row in sample[at + 1 :]))
        recurring = sum(bool(first) and first in rest for first, *rest in columns)
        is_typed = _TYPES.issuperset(declared) and len(declared) >= sum(map(bool, names.fields)) > 1
        if is_typed and 2 * recurring < len(declared) and len(sample) > at + 10:
            return [names, types, roles] if has_roles else [names, types]
    return []


def find_prefixes(names: list[str]) -> tuple[Sequence[str], ...]:
    """The types and roles in names such as `cD#buys` or `c#buys`, unlike the note `C#4`."""
    found = [match.groups("") for name in names if (match := _PREFIX.match(name))]
    pairs = zip(found, names, strict=True)
    is_orange = any(all(flags) or (any(flags) and name[2].isalpha()) for flags, name in pairs)
    return tuple(zip(*found, strict=True))[::-1] if is_orange else ()


def read_roles(names: list[str], types: Sequence[str], roles: Sequence[str] = ()) -> dict[str, Any]:
    """What the header says of the columns, as fields of an OpenedFile."""
    kinds = {name: kind.lower() for name, kind in zip(names, types, strict=False)}
    flags = {name: role.lower().split() for name, role in zip(names, roles, strict=False)}

    def flagged(role: str) -> list[str]:
        return [name for name, words in flags.items() if role in words or role[0] in words]

    if flagged("weight"):
        warn(f"Left out {quoted(flagged('weight'))}: row weights are read only from ARFF files.")
    strings = [name for name, kind in kinds.items() if kind in _STRINGS]
    targets = flagged("class")
    ignored = [*flagged("meta"), *flagged("ignore"), *flagged("weight"), *strings, *targets[1:]]
    nominal = [name for name, kind in kinds.items() if kind in _NOMINAL or " " in kind]
    return {
        "target": next(iter(targets), None),
        "ignored": tuple(ignored),
        "nominal": set(nominal),
        "missing": ("~", "."),
    }
