"""The cross-validation that all learners share, and the comparisons that it supports."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from bagwise.analysis.bootstrap import RowBootstrap
from bagwise.analysis.curves import PoolLosses, pool_losses, weighted_sum
from bagwise.analysis.decision_rule import RuleSearch
from bagwise.analysis.losses import Targets
from bagwise.analysis.metrics import Metric
from bagwise.analysis.paired_tests import corrected_t_test
from bagwise.analysis.time_series import mean_margin, next_value_interval
from bagwise.arrays import Floats, Indices, Ints, Singles
from bagwise.ensemble.sampling import derived_seed
from bagwise.table.folds import assign_folds, count_units
from bagwise.table.table import Table
from bagwise.validation.fits import Split, make_split
from bagwise.workflows.options import AdviceOptions

_PARTS = 10
_RANDOM_RANKINGS = 10
_SAMPLE_STREAM, _BOOTSTRAP_STREAM, _GUESS_STREAM = 1, 2, 3


class Difference(NamedTuple):
    """A difference in loss, with its 95% interval."""

    mean: float
    low: float
    high: float


class Rules(NamedTuple):
    """The decision rule of the final model, and that of the fold of each scored row."""

    final: Floats | None
    by_row: Floats | None  # (scored rows, classes), or (classes,) if all folds have the same


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """`folds` has each row's fold for each repeat. A large table scores only some of its rows."""

    table: Table
    options: AdviceOptions
    folds: tuple[Ints, ...]
    scored: Indices
    metric: Metric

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

    @property
    def in_order(self) -> bool:
        return self.table.times is not None

    @cached_property
    def shares(self) -> Floats:
        """The weights, adding up to 1, with which the rows' losses average to the metric's."""
        weights = self.targets(0).weights
        return weights / weights.sum()

    @cached_property
    def resolution(self) -> float:
        return self.metric.resolution(self.scored_table.y, self.scored_table.weights)

    @cached_property
    def bootstrap(self) -> RowBootstrap:
        seed = derived_seed(self.options.seed, _BOOTSTRAP_STREAM)
        units = self._parts[0] if self.in_order else self.scored_table.groups
        return RowBootstrap(self.shares, units, seed)

    def targets(self, repeat: int) -> Targets:
        folds = self.folds[repeat][self.scored]
        return self.metric.targets(self.scored_table.y, self.scored_table.weights, folds)

    def splits(self, repeat: int, most_rows: int | None) -> Iterator[Split]:
        folds = self.folds[repeat]
        for fold in np.unique(folds[self.scored]).tolist():
            train, _, seed = make_split(self.table, folds, self.options.seed, repeat, fold)
            if self.n_splits(most_rows) < self.folds_run:
                yield Split(self.sample(self.spare_rows, most_rows), self.scored, seed)
                return
            yield Split(
                self.sample(train, most_rows), self.scored[folds[self.scored] == fold], seed
            )

    def sample(self, rows: Indices, most: int | None) -> Indices:
        """At most so many of the rows; a smaller sample lies within a larger one."""
        return rows if most is None else sample_rows(self.table, rows, most, self.options.seed)

    def rules(self, pool: Singles, repeat: int) -> Rules:
        """A fold's rule is learned on the other folds, or on the earlier ones; the final on all."""
        totals = self.table.class_totals()
        if not self.metric.tunes_rule:
            return Rules(*[self.metric.decision_rule(totals)] * 2)
        rows = self.targets(repeat)
        search = RuleSearch(self.metric, pool.sum(axis=1, dtype=np.float64), rows, totals)
        parts, by_row = self._parts[repeat], np.empty(pool.shape[::2])
        for part in np.unique(parts):
            by_row[parts == part] = search.best(parts < part if self.in_order else parts != part)
        return Rules(search.best(parts >= 0), by_row)

    def losses(
        self,
        pool: Singles,
        repeat: int,
        rule: Floats | None = None,
        seed: int = 0,
        n_jobs: int | None = None,
    ) -> PoolLosses:
        """Score one repeat's (scored rows, members, classes) probabilities."""
        rows = self.targets(repeat)
        return pool_losses(self.metric, pool, rows, rule=rule, seed=seed, n_jobs=n_jobs)

    @property
    def guessed_totals(self) -> Floats:
        """In time order, guessing knows the mix of classes in the test periods."""
        return (self.scored_table if self.in_order else self.table).class_totals()

    @cached_property
    def guess(self) -> Floats:
        """The (repeats, scored rows) losses of a model that ignores the columns.

        It gives every row the classes' frequencies, or ranks the rows at random.
        """
        totals, repeats = self.guessed_totals, range(len(self.folds))
        if self.metric.ranking_score is None:
            prior = np.tile((totals / totals.sum()).astype(np.float32), (len(self.scored), 1, 1))
            losses = [self.losses(prior, each, self.rules(prior, each).by_row) for each in repeats]
            return np.array([each.by_row[:, 0] for each in losses])
        rng = np.random.default_rng(derived_seed(self.options.seed, _GUESS_STREAM))
        guess = np.zeros((len(repeats), len(self.scored)))
        for repeat, _ in product(repeats, range(_RANDOM_RANKINGS)):
            scores, rows = rng.random((len(self.scored), len(totals))), self.targets(repeat)
            guess[repeat] += self.metric.loss(scores, rows) + self.metric.loss(-scores, rows)
        return guess / (2 * _RANDOM_RANKINGS)

    def mean(self, losses: Floats) -> float:
        """The metric's loss, from (repeats, scored rows) losses."""
        return float(weighted_sum(self.shares, losses.mean(axis=0)))

    def difference(self, first: Floats, second: Floats) -> Difference:
        """`first` less `second`, by the corrected resampled t-test on their common repeats."""
        mean, common = self.mean(first) - self.mean(second), min(len(first), len(second))
        deviations = self._deviations(first[:common] - second[:common])
        if self.in_order:
            half = mean_margin(deviations)
        else:
            test_to_train = len(self.scored) / (len(deviations) / common) / self.train_rows
            test = corrected_t_test(deviations, test_to_train)
            half = (test.high - test.low) / 2
        half = round(half, 12)
        return Difference(round(mean, 12), round(mean - half, 12), round(mean + half, 12))

    def least_lead(self, losses: Floats) -> float:
        """The lower end of the interval of a model's lead over guessing.

        Periods differ in their mix of classes, which stratified folds do not. That moves the size
        of a lead far more than it can its sign, so the mix is held fixed.
        """
        lead = self.difference(self.guess, losses)
        if not self.in_order:
            return lead.low
        gaps, y = (self.guess - losses)[0], self.scored_table.y
        by_class = np.bincount(y, self.shares * gaps) / np.maximum(
            np.bincount(y, self.shares), 1e-300
        )
        return lead.mean - mean_margin(self._deviations((gaps - by_class[y])[None]))

    def score_interval(self, losses: Floats) -> tuple[float, float]:
        """A 95% interval of a model's loss on new rows: in time order, on those of the next fold.

        Each method alone is too narrow at times: resampled rows miss the luck of the training set,
        stratified folds miss that of the classes, and neither finds mistakes that never happened.
        """
        mean = float(self.metric.clip_to_range(self.mean(losses)))
        ends = [
            *np.quantile(self.bootstrap.drawn(losses.mean(axis=0)[:, None]), [0.025, 0.975]),
            *self.difference(losses, 0 * losses),
            mean + 3 * self.resolution,
        ]
        if self.in_order:
            ends += next_value_interval(mean + self._deviations(losses))
        return min(ends), max(ends)

    def _deviations(self, losses: Floats) -> Floats:
        """Each part's deviation from the mean loss. One with less weight counts for less."""
        by_part = list(map(np.bincount, self._parts, self.shares * (losses - self.mean(losses))))
        return np.concatenate(by_part, dtype=np.float64) * len(by_part[0])

    @cached_property
    def scored_table(self) -> Table:
        """The scored rows, without their values."""
        return replace(self.table, values=self.table.values[:0], source=None).take(self.scored)

    @cached_property
    def _parts(self) -> tuple[Ints, ...]:
        """What the t-test pairs: the folds, or tenths of the scored rows if few folds were run."""
        if self.folds_run == self.n_folds or self.in_order:
            return tuple(folds[self.scored] for folds in self.folds)
        n_parts = min(_PARTS, count_units(self.scored_table))
        return (assign_folds(self.scored_table, n_parts, self.options.seed),)


def sample_rows(table: Table, rows: Indices, most: int, seed: int) -> Indices:
    if len(rows) <= most:
        return rows
    rank = np.random.default_rng(derived_seed(seed, _SAMPLE_STREAM)).permutation(table.n_rows)
    return np.sort(rows[np.argsort(rank[rows])[:most]])
