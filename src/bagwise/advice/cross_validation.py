"""The cross-validation that all learners share, and the comparisons that it supports."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bagwise import defaults
from bagwise.advice.options import AdviceOptions
from bagwise.analysis.curves import PoolLosses, pool_losses, weighted_sum
from bagwise.analysis.losses import Targets
from bagwise.analysis.metrics import Metric, metric_named
from bagwise.analysis.paired_tests import corrected_t_test
from bagwise.analysis.resampling import RowBootstrap
from bagwise.arrays import Floats, Indices, Ints, Singles
from bagwise.ensemble.cross_validation import Split, make_split
from bagwise.ensemble.sampling import derived_seed
from bagwise.errors import InputError, counted
from bagwise.table.folds import assign_folds
from bagwise.table.limits import check_learnable
from bagwise.table.table import Table

_FOLDS = 10
_FEWEST_FOLDS = 3
_LARGEST_FOLD = 50_000  # Up to twice this; a larger table is cut into more folds.
_MOST_ROWS_TO_REPEAT = 2_000
_ENOUGH_SCORED_ROWS = 20_000
_MOST_PROBABILITIES = 120_000_000  # Held at once: 480 MB.
_SAMPLE_STREAM, _BOOTSTRAP_STREAM = 1, 2


class Difference(NamedTuple):
    """A difference in loss, with its 95% interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """`folds` has each row's fold for each repeat. A large table scores only some of its rows."""

    table: Table
    options: AdviceOptions
    folds: tuple[Ints, ...]
    scored: Indices

    @cached_property
    def n_folds(self) -> int:
        return int(self.folds[0].max()) + 1

    @cached_property
    def folds_run(self) -> int:
        return len(np.unique(self.folds[0][self.scored]))

    @cached_property
    def train_rows(self) -> int:
        """The size of the largest training set."""
        return self.table.n_rows - min(int(np.bincount(each).min()) for each in self.folds)

    @cached_property
    def metric(self) -> Metric:
        return metric_named(self.options.metric)

    @cached_property
    def rule(self) -> Floats | None:
        return self.metric.decision_rule(self.table.class_totals())

    @cached_property
    def shares(self) -> Floats:
        """The weights, adding up to 1, with which the rows' losses average to the metric's."""
        weights = self.targets(0).weights
        return weights / weights.sum()

    @cached_property
    def resolution(self) -> float:
        """About how far one more wrong row moves the loss."""
        by_class = self.metric.balanced or self.metric.ranking_score is not None
        rows = replace(self.metric, balanced=by_class).targets(self._scored.y, self._scored.weights)
        return float(((rows.weights / rows.weights.sum()) ** 2).sum())

    @cached_property
    def bootstrap(self) -> RowBootstrap:
        seed = derived_seed(self.options.seed, _BOOTSTRAP_STREAM)
        return RowBootstrap(self.shares, self._scored.groups, seed)

    def targets(self, repeat: int) -> Targets:
        folds = self.folds[repeat][self.scored]
        return self.metric.targets(self._scored.y, self._scored.weights, folds)

    def splits(self, repeat: int, most_rows: int | None) -> Iterator[Split]:
        folds = self.folds[repeat]
        for fold in np.unique(folds[self.scored]).tolist():
            train, _, seed = make_split(folds, self.options.seed, repeat, fold)
            yield Split(
                self.sample(train, most_rows), self.scored[folds[self.scored] == fold], seed
            )

    def sample(self, rows: Indices, most: int | None) -> Indices:
        """At most so many of the rows; a smaller sample lies within a larger one."""
        return rows if most is None else _sample(self.table, rows, most, self.options.seed)

    def losses(
        self, pool: Singles, repeat: int, seed: int = 0, n_jobs: int | None = None
    ) -> PoolLosses:
        """Score one repeat's (scored rows, members, classes) probabilities."""
        rows = self.targets(repeat)
        return pool_losses(self.metric, pool, rows, rule=self.rule, seed=seed, n_jobs=n_jobs)

    @cached_property
    def guess(self) -> Floats:
        """The (repeats, scored rows) losses of giving every row the classes' frequencies."""
        totals = self.table.class_totals()
        prior = np.tile((totals / totals.sum()).astype(np.float32), (len(self.scored), 1, 1))
        return np.array([self.losses(prior, each).by_row[:, 0] for each in range(len(self.folds))])

    def mean(self, losses: Floats) -> float:
        """The metric's loss, from (repeats, scored rows) losses."""
        return float(weighted_sum(self.shares, losses.mean(axis=0)))

    def difference(self, first: Floats, second: Floats) -> Difference:
        """`first` less `second`, by the corrected resampled t-test on their common repeats."""
        mean = self.mean(first) - self.mean(second)
        common = min(len(first), len(second))
        gaps = first[:common] - second[:common]
        deviations = self.shares * (gaps - self.mean(gaps))
        by_part = list(map(np.bincount, self._parts, deviations))
        n_parts = len(by_part[0])
        test_to_train = len(self.scored) / n_parts / self.train_rows
        # Sums of deviations and not means, so that a fold with less weight counts for less.
        test = corrected_t_test(np.concatenate(by_part) * n_parts, test_to_train)
        half = round((test.high - test.low) / 2, 12)
        return Difference(round(mean, 12), round(mean - half, 12), round(mean + half, 12))

    @cached_property
    def _scored(self) -> Table:
        """The scored rows, without their values."""
        return replace(self.table, values=self.table.values[:0], source=None).take(self.scored)

    @cached_property
    def _parts(self) -> tuple[Ints, ...]:
        """What the t-test pairs: the folds, or tenths of the scored rows if few folds were run."""
        if self.folds_run == self.n_folds:
            return tuple(folds[self.scored] for folds in self.folds)
        n_parts = min(_FOLDS, _count_units(self._scored))
        return (assign_folds(self._scored, n_parts, self.options.seed),)


def plan_cross_validation(table: Table, options: AdviceOptions) -> CrossValidation:
    """Choose the folds from the table's shape alone."""
    check_learnable(table)
    n_units = _count_units(table)
    if n_units < _FEWEST_FOLDS:
        raise InputError(
            f"The rows form only {counted(n_units, 'group')}. "
            f"Cross-validation needs at least {_FEWEST_FOLDS}."
        )
    n_folds = min(n_units, max(_FOLDS, table.n_rows // _LARGEST_FOLD))
    if metric_named(options.metric).ranking_score is not None:  # A fold needs two classes.
        n_folds = min(n_folds, max(_FEWEST_FOLDS, int(np.sort(np.bincount(table.y))[-2])))
    folds = assign_folds(table, n_folds, options.seed)
    wanted = table.n_rows if options.effort == "full" else _ENOUGH_SCORED_ROWS
    last_fold = int(np.searchsorted(np.cumsum(np.bincount(folds)), wanted))
    if n_units < _FOLDS * n_folds:  # A fold of so few groups cannot stand for the table.
        last_fold = n_folds
    room = _MOST_PROBABILITIES // ((options.pool or defaults.POOL) * table.schema.n_classes)
    scored = _sample(table, np.flatnonzero(folds <= last_fold), room, options.seed)
    twice = len(scored) == table.n_rows <= _MOST_ROWS_TO_REPEAT
    repeats = (folds, assign_folds(table, n_folds, options.seed, 1)) if twice else (folds,)
    cv = CrossValidation(table, options, repeats, scored)
    if np.isnan(cv.guess).any():
        raise InputError(
            f"No fold tests two classes, so there is no {cv.metric.title}. Try --metric brier."
        )
    return cv


def _count_units(table: Table) -> int:
    return table.n_rows if table.groups is None else len(np.unique(table.groups))


def _sample(table: Table, rows: Indices, most: int, seed: int) -> Indices:
    if len(rows) <= most:
        return rows
    rank = np.random.default_rng(derived_seed(seed, _SAMPLE_STREAM)).permutation(table.n_rows)
    return np.sort(rows[np.argsort(rank[rows])[:most]])
