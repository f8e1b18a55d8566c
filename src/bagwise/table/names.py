"""Finding a model's columns among those of new rows."""

import difflib
from collections import defaultdict
from collections.abc import Sequence

from bagwise.errors import InputError, quoted


def locate(wanted: Sequence[str], offered: Sequence[object]) -> list[list[int]]:
    """The indices that could be each name: exactly or, failing that, but for case and padding."""
    exact, loose = defaultdict(list), defaultdict(list)
    taken = set(wanted)
    for index, name in enumerate(map(str, offered)):
        exact[name].append(index)
        if name not in taken:
            loose[name.strip().casefold()].append(index)
    return [exact[name] or loose[name.strip().casefold()] for name in wanted]


def find_columns(wanted: Sequence[str], offered: Sequence[object]) -> list[int]:
    """The one index of each name."""
    indices = locate(wanted, offered)
    if absent := [name for name, found in zip(wanted, indices, strict=True) if not found]:
        used = {index for found in indices for index in found}
        raise absent_columns(absent, [str(n) for at, n in enumerate(offered) if at not in used])
    for name, found in zip(wanted, indices, strict=True):
        if len(found) > 1:
            raise InputError(f"More than one column could be {name!r}. Rename or drop the others.")
    return [found[0] for found in indices]


def absent_columns(absent: list[str], spare: list[str]) -> InputError:
    by_folded = {name.casefold(): name for name in spare}
    near = difflib.get_close_matches(absent[0].casefold(), by_folded, n=1) * (len(absent) == 1)
    hint = f" Did you mean {by_folded[near[0]]!r}?" if near else ""
    others = f" The columns that it does not use are {quoted(spare)}." * bool(spare and not near)
    it = "it" if len(absent) == 1 else "them"
    return InputError(
        f"The data has no column {quoted(absent)}.{hint} The model needs {it}: add {it} or, if "
        f"the name has changed, rename {it}.{others}"
    )
