"""Groups of methods in which no two differ. `alike` is a symmetric matrix, in order of rank."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from bagwise.arrays import Bools

MOST_GROUPS = 200


def largest_groups(alike: Bools) -> list[list[int]] | None:
    """Every maximal clique of two or more, or None if there are more than `MOST_GROUPS`."""
    neighbours = [set(np.flatnonzero(row).tolist()) - {own} for own, row in enumerate(alike)]

    def extend(group: list[int], candidates: set[int], done: set[int]) -> Iterator[list[int]]:
        """Bron and Kerbosch's search, with a pivot."""
        if not candidates and not done:
            yield sorted(group)
            return
        pivot = max(candidates | done, key=lambda each: len(candidates & neighbours[each]))
        for each in sorted(candidates - neighbours[pivot]):
            yield from extend(
                [*group, each], candidates & neighbours[each], done & neighbours[each]
            )
            candidates, done = candidates - {each}, done | {each}

    found = extend([], {own for own, others in enumerate(neighbours) if others}, set())
    groups = sorted(islice(filter(None, found), MOST_GROUPS + 1))
    return groups if len(groups) <= MOST_GROUPS else None


def consecutive_groups(alike: Bools) -> list[list[int]]:
    """The longest runs of neighbours in rank, of which there are fewer than methods."""
    groups, end = [], 0
    for start in range(len(alike)):
        before = end = max(end, start + 1)
        while end < len(alike) and alike[end, start:end].all():
            end += 1
        if end > before:
            groups.append(list(range(start, end)))
    return groups
