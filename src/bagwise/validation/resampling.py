"""Which rows are scored, by which folds' models, and how their losses add up to a score.

Losses are shaped (repeats, scored rows) throughout this package.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from bagwise.analysis.bootstrap import RowBootstrap
from bagwise.analysis.curves import PoolLosses, pool_losses, weighted_sum
from bagwise.analysis.losses import Targets
from bagwise.analysis.metrics import Metric
from bagwise.arrays import Floats, Indices, Ints, Singles
from bagwise.ensemble.sampling import derived_seed
from bagwise.table.folds import count_units
from bagwise.table.table import Table
from bagwise.validation.splitters import FoldRows, Splitter, splitter_for

_PARTS = 10
_SAMPLE_STREAM, _BOOTSTRAP_STREAM = 1, 2


@dataclass(frozen=True, eq=False)
class Resampling:
    """`folds` has each row's fold for each repeat. A large table scores only some of its rows."""

    table: Table
    metric: Metric
    seed: int
    folds: tuple[Ints, ...]
    scored: Indices

    @classmethod
    def of(cls, table: Table, metric: Metric, seed: int, n_folds: int, repeats: int = 1) -> Self:
        """Cross-validation that scores every row that a fold tests."""
        splitter = splitter_for(table)
        numbers = range(1 if splitter.in_order else repeats)
        folds = tuple(splitter.assign(table, n_folds, seed, repeat) for repeat in numbers)
        return cls(table, metric, seed, folds, np.flatnonzero(folds[0] >= 0))

    @cached_property
    def splitter(self) -> Splitter:
        return splitter_for(self.table)

    @property
    def in_order(self) -> bool:
        return self.splitter.in_order

    @property
    def tests_one_unit_a_fold(self) -> bool:
        """Whether each fold is a period, a block or one of a few groups."""
        return self.in_order or (
            self.table.groups is not None and count_units(self.table) <= _PARTS
        )

    @cached_property
    def n_folds(self) -> int:
        return int(self.folds[0].max()) + 1

    @cached_property
    def folds_run(self) -> int:
        return len(np.unique(self.folds[0][self.scored]))

    @cached_property
    def train_rows(self) -> int:
        """The size of the largest training set."""
        if self.in_order:
            return int(np.count_nonzero(self.folds[0] < self.n_folds - 1))
        return self.table.n_rows - min(int(np.bincount(each).min()) for each in self.folds)

    @cached_property
    def spare_rows(self) -> Indices:
        """The rows of the folds that are never scored, which any fold may train on."""
        unscored = ~np.isin(self.folds[0], self.folds[0][self.scored])
        return np.flatnonzero(unscored & (not self.in_order))

    def n_splits(self, most_rows: int | None) -> int:
        """A sample that the spare rows can supply is fitted once, for all the scored rows."""
        return 1 if most_rows and most_rows <= len(self.spare_rows) else self.folds_run

    def splits(self, repeat: int = 0, most_rows: int | None = None) -> Iterator[FoldRows]:
        folds = self.folds[repeat]
        for fold in np.unique(folds[self.scored]).tolist():
            train, _, seed = self.splitter.split(self.table, folds, self.seed, repeat, fold)
            if self.n_splits(most_rows) < self.folds_run:
                yield FoldRows(self.sample(self.spare_rows, most_rows), self.scored, seed)
                return
            test = self.scored[folds[self.scored] == fold]
            yield FoldRows(self.sample(train, most_rows), test, seed)

    def sample(self, rows: Indices, most: int | None) -> Indices:
        """At most so many of the rows; a smaller sample lies within a larger one."""
        if most is None or len(rows) <= most:
            return rows
        rng = np.random.default_rng(derived_seed(self.seed, _SAMPLE_STREAM))
        return np.sort(rows[np.argsort(rng.permutation(self.table.n_rows)[rows])[:most]])

    @cached_property
    def scored_table(self) -> Table:
        """The scored rows, without their values."""
        return replace(self.table, values=self.table.values[:0], source=None).take(self.scored)

    def targets(self, repeat: int = 0) -> Targets:
        folds = self.folds[repeat][self.scored]
        return self.metric.targets(self.scored_table.y, self.scored_table.weights, folds)

    @cached_property
    def shares(self) -> Floats:
        """The weights, adding up to 1, with which the rows' losses average to the metric's."""
        weights = self.targets().weights
        return weights / weights.sum()

    @cached_property
    def resolution(self) -> float:
        return self.metric.resolution(self.scored_table.y, self.scored_table.weights)

    @cached_property
    def unit(self) -> float:
        """A power of two near the size of the losses, against which round-off is judged."""
        if not self.metric.in_target_units:
            return 1.0
        return float(np.ldexp(1.0, np.frexp(self.scored_table.y.std())[1]))

    def losses(
        self,
        pool: Singles,
        repeat: int = 0,
        rule: Floats | None = None,
        seed: int = 0,
        n_jobs: int | None = None,
    ) -> PoolLosses:
        """Score every size of one repeat's (scored rows, members, classes) predictions."""
        rows = self.targets(repeat)
        return pool_losses(self.metric, pool, rows, rule=rule, seed=seed, n_jobs=n_jobs)

    def mean(self, losses: Floats) -> float:
        """The metric's loss."""
        return float(weighted_sum(self.shares, losses.mean(axis=0)))

    def deviations(self, losses: Floats) -> Floats:
        """Each part's deviation from the mean loss. One with less weight counts for less."""
        by_part = list(map(np.bincount, self.parts, self.shares * (losses - self.mean(losses))))
        return np.concatenate(by_part, dtype=np.float64) * len(by_part[0])

    @cached_property
    def parts(self) -> tuple[Ints, ...]:
        """What a t-test pairs: the folds, or tenths of the scored rows if few folds were run."""
        if self.folds_run == self.n_folds or self.in_order:
            return tuple(folds[self.scored] for folds in self.folds)
        n_parts = min(_PARTS, count_units(self.scored_table))
        return (self.splitter.assign(self.scored_table, n_parts, self.seed),)

    @property
    def test_to_train(self) -> float:
        """A part's rows over the training rows, which says how much the training sets overlap."""
        return len(self.scored) / (int(self.parts[0].max()) + 1) / self.train_rows

    @cached_property
    def bootstrap(self) -> RowBootstrap:
        units = self.parts[0] if self.in_order else self.scored_table.groups
        return RowBootstrap(self.shares, units, derived_seed(self.seed, _BOOTSTRAP_STREAM))


class Holdout(Resampling):
    """New rows for a model that is already fitted: one fold, with no training rows."""

    @classmethod
    def of_rows(cls, table: Table, metric: Metric, seed: int) -> Self:
        if count_units(table) == 1:  # One group says nothing about how groups vary.
            table = replace(table, groups=None)
        return cls(
            table, metric, seed, (np.zeros(table.n_rows, np.int32),), np.arange(table.n_rows)
        )

    @cached_property
    def parts(self) -> tuple[Ints, ...]:
        parts = self.splitter.independent_parts(self.table, _PARTS)
        return self.folds if parts is None else (parts,)

    @property
    def test_to_train(self) -> float:
        return 0.0

    @cached_property
    def bootstrap(self) -> RowBootstrap:
        return RowBootstrap(self.shares, self.table.groups, self.seed)
