"""Comparing k methods on N data sets by their ranks, after Demšar (2006).

`losses` are (data sets, methods), and lower is better. Rank 1 is the best. `alike` is a symmetric
matrix, in order of rank, of the pairs that do not differ. In a *group*, no two methods differ.
"""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import special

from bagwise.analysis.paired_tests import tied_ranks
from bagwise.arrays import Bools, Floats

MOST_GROUPS = 200


class Friedman(NamedTuple):
    """Friedman's statistic, Iman and Davenport's form of it, and the p-value of the second."""

    chi2: float
    f: float
    p: float


def mean_ranks(losses: Floats) -> Floats:
    return np.mean([tied_ranks(row, np.abs(row)) for row in losses], axis=0)


def friedman(ranks: Floats, n_sets: int) -> Friedman:
    """Test whether the mean ranks differ at all. Like Demšar, it makes no correction for ties."""
    k = len(ranks)
    chi2 = float(12 * n_sets / (k * (k + 1)) * ((ranks - (k + 1) / 2) ** 2).sum())
    most = n_sets * (k - 1)
    if math.isclose(chi2, most):
        # Every data set gives the same order. F is infinite, but the chance of that is known.
        return Friedman(chi2, math.inf, math.exp((1 - n_sets) * math.lgamma(k + 1)))
    f = (n_sets - 1) * chi2 / (most - chi2)
    return Friedman(chi2, f, float(special.fdtrc(k - 1, (k - 1) * (n_sets - 1), f)))


def nemenyi_q(n_methods: int, alpha: float) -> float:
    from scipy.stats import studentized_range  # Slow to import, and needed only here.

    return float(studentized_range.ppf(1 - alpha, n_methods, np.inf)) / math.sqrt(2)


def critical_difference(n_methods: int, n_sets: int, alpha: float) -> float:
    """The least gap between two mean ranks that Nemenyi's test calls significant."""
    return nemenyi_q(n_methods, alpha) * math.sqrt(n_methods * (n_methods + 1) / (6 * n_sets))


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
