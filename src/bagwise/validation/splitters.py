"""The ways of splitting a table into training and test rows.

A table's own roles, its times and groups, pick the splitter. Every workflow asks `splitter_for`, so
a new one is a class here and an entry in SPLITTERS.
"""

from typing import ClassVar, NamedTuple

import numpy as np

from bagwise.arrays import Bools, Indices, Ints
from bagwise.ensemble.sampling import derived_seed
from bagwise.table.folds import assign_folds, time_folds
from bagwise.table.table import Table


class FoldRows(NamedTuple):
    """One fold's rows of the table, and the seed of its members."""

    train: Indices
    test: Indices
    seed: int

    def of(self, table: Table) -> "Fold":
        return Fold(table.take(self.train), table.take(self.test), self)


class Fold(NamedTuple):
    train: Table
    test: Table
    split: FoldRows


class Splitter:
    """Shuffled, stratified folds, and the base of the other kinds."""

    # Whether the folds are consecutive periods. Their scores are correlated, and cannot be redrawn.
    in_order: ClassVar[bool] = False

    def applies(self, table: Table) -> bool:
        return True

    def assign(self, table: Table, n_folds: int, seed: int, repeat: int = 0) -> Ints:
        """The number of the fold that tests each row, or −1 for a row that only trains."""
        return assign_folds(table, n_folds, seed, repeat)

    def trains(self, table: Table, folds: Ints, fold: int) -> Bools:
        """The rows that a fold's model may learn from."""
        return folds != fold

    def independent_parts(self, table: Table, n_parts: int) -> Ints | None:
        """Of test rows that depend on each other: the parts whose scores an interval compares."""
        return None

    def split(self, table: Table, folds: Ints, seed: int, repeat: int, fold: int) -> FoldRows:
        train, test = np.flatnonzero(self.trains(table, folds, fold)), np.flatnonzero(folds == fold)
        # The seed does not depend on the learner, so all learners get the same bootstrap samples.
        return FoldRows(train, test, derived_seed(seed, repeat, fold))


class GroupSplitter(Splitter):
    """Shuffled folds that keep every group on one side."""

    def applies(self, table: Table) -> bool:
        return table.groups is not None

    def independent_parts(self, table: Table, n_parts: int) -> Ints | None:
        assert table.groups is not None
        return np.unique(table.groups, return_inverse=True)[1].astype(np.int32)


class TimeSplitter(Splitter):
    """Consecutive periods of sorted rows. Each trains on the earlier rows.

    Those of the tested groups are left out, unless the groups recur: the same people, later on.
    """

    in_order = True

    def applies(self, table: Table) -> bool:
        return table.times is not None

    def assign(self, table: Table, n_folds: int, seed: int, repeat: int = 0) -> Ints:
        assert table.times is not None
        return time_folds(table.times, n_folds)

    def trains(self, table: Table, folds: Ints, fold: int) -> Bools:
        if table.groups is None or groups_recur(table, folds):
            return folds < fold
        return (folds < fold) & ~np.isin(table.groups, table.groups[folds == fold])

    def independent_parts(self, table: Table, n_parts: int) -> Ints | None:
        assert table.times is not None
        return time_folds(table.times, n_parts, trained=0)


def groups_recur(table: Table, periods: Ints) -> bool:
    """Whether the groups of a period have most of the earlier rows, or in one period all."""
    if table.groups is None:
        return False
    counts = np.zeros((table.groups.max() + 1, periods.max() + 2), dtype=np.int32)
    np.add.at(counts, (table.groups, periods + 1), 1)
    earlier = counts.cumsum(axis=1)[:, :-1]
    of_others = (earlier * (counts[:, 1:] == 0)).sum(axis=0)
    return bool(not of_others.all() or 2 * of_others.sum() < earlier.sum())


SPLITTERS = [TimeSplitter(), GroupSplitter(), Splitter()]


def splitter_for(table: Table) -> Splitter:
    return next(each for each in SPLITTERS if each.applies(table))
