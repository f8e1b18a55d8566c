"""A forest made for a budget of flash: small bagged trees, chosen by their gain for their bytes.

A bag of whole trees gains little accuracy per byte. The modules in `refined` do this instead:

    conditions   the tests on offer, with thresholds that take few bits
    pool         some hundreds of small trees, each on a bootstrap sample
    rate         prune a tree to the part that lowers the log loss most for its bits
    select       add the best such tree, again and again, up to the budget
    refit        fit all the leaves together, and round them to a few bits
    search       find the shrinkage, the size and the penalty on held-out rows
    layout       what the result takes in compact C
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bagwise.arrays import Floats, Indices
from bagwise.errors import InputError
from bagwise.learners.common.float32 import offset_for
from bagwise.learners.members import Ragged
from bagwise.learners.protocol import Cost, Draws, Fit, Learner
from bagwise.learners.refined.conditions import Conditions, TrainingRows, make_features
from bagwise.learners.refined.layout import least_flash
from bagwise.learners.refined.members import NODE_TYPES, RefinedMembers
from bagwise.learners.refined.refit import AdditiveForest
from bagwise.learners.refined.search import ForestSearch, fit_forest
from bagwise.quantities import parse_bytes
from bagwise.table.folds import assign_folds, splits, time_folds
from bagwise.table.schema import Schema
from bagwise.table.table import Table

_MOST_ROWS = 50_000
_MOST_CELLS = 20_000_000
_CELLS_A_CLASS = 10  # A class costs about as much work as this many columns.
_MOST_BYTES = 256_000  # A larger budget is left unspent.
_FOLDS = 4
_HELD_ROWS = 800  # On smaller tables, more of the folds are used.


@dataclass(frozen=True, kw_only=True)
class RefinedForestLearner(Learner):
    """`max_flash` is the most that the model may take as compact C, once linked."""

    members_type = RefinedMembers
    is_ensemble = True

    max_flash: str | float = "8kB"

    def __post_init__(self) -> None:
        self.budget  # noqa: B018  It checks the setting.

    @property
    def budget(self) -> int:
        return int(min(parse_bytes("flash", self.max_flash), _MOST_BYTES))

    def prepare(self, table: Table) -> Fit:
        if self.budget < (least := least_flash(table.schema)):
            raise InputError(
                f"A refined forest of these classes and columns takes at least {least:,} bytes of "
                f"flash, and max_flash is {self.budget:,}."
            )
        table = replace(table, source=None)

        def fit(draws: Draws) -> RefinedMembers:
            parts = [self._fit_member(table, draws, index) for index in range(len(draws.seeds))]
            return RefinedMembers.concat(parts)

        return fit

    def scaled_down(self, schema: Schema) -> Self:
        return type(self)(max_flash=800)

    def cost(self, schema: Schema, n_rows: int) -> Cost:
        n_trees = min(self.budget / 20, 600)
        a_row = 5e-5 + n_trees * (2e-7 + 3e-8 * schema.n_classes)
        return Cost(fit=0.3 + min(n_rows, _MOST_ROWS) * a_row, predict=1e-7 + 3e-8 * n_trees)

    def _fit_member(self, table: Table, draws: Draws, member: int) -> RefinedMembers:
        drawn, columns = draws.rows(member), draws.columns[member]
        rng = np.random.default_rng(draws.seeds[member])
        if table.weights is not None:
            drawn = drawn[table.weights[drawn] > 0]
        width = max(len(columns), _CELLS_A_CLASS * table.schema.n_classes)
        if len(drawn) > (most := min(_MOST_ROWS, _MOST_CELLS // width)):
            drawn = np.sort(rng.choice(drawn, most, replace=False))
        table, schema = table.take(drawn), table.schema
        offsets = np.zeros(schema.n_columns)
        for column in columns[schema.arities[columns] == 0]:
            offsets[column] = offset_for(table.values[column], schema.columns[column], True)
        table = replace(table, values=table.values - offsets[:, None])
        weights = np.ones(len(drawn)) if table.weights is None else table.weights
        rows = TrainingRows(make_features(table, columns), table.y, weights / weights.mean())
        job = ForestSearch(schema, self.budget, rng)
        return _as_member(
            rows.features.conditions, offsets, *fit_forest(job, rows, held_out_splits(table, rng))
        )


def held_out_splits(table: Table, rng: np.random.Generator) -> list[tuple[Indices, Indices]]:
    """Rows to train on and rows to judge by: the latest rows, whole groups, or any rows."""
    if table.n_rows < _FOLDS:
        return []
    if table.times is not None and np.ptp(table.times):
        return list(splits(time_folds(table.times, 1, trained=1 - 1 / _FOLDS)))
    if table.groups is not None and len(np.unique(table.groups)) < _FOLDS:
        table = replace(table, groups=None)
    wanted = -(-_HELD_ROWS * _FOLDS // table.n_rows)
    return list(splits(assign_folds(table, _FOLDS, int(rng.integers(2**31)))))[:wanted]


def _as_member(
    conditions: Conditions, offsets: Floats, forest: AdditiveForest, step: float, sharpness: float
) -> RefinedMembers:
    trees, is_test = forest.trees, forest.trees.links > 0
    at_tests = (np.where(is_test, each, 0) for each in conditions.take(trees.conditions))
    at_leaves = (np.where(is_test, 0, each) for each in (forest.classes, forest.values / step))
    nodes = zip((trees.links, *at_tests, *at_leaves), NODE_TYPES.values(), strict=True)
    bias = np.rint((forest.bias - forest.bias.max()) / step).clip(np.iinfo(np.int16).min)
    links, columns, keys, blank_left, classes, values = (
        Ragged.of([(each if dtype is np.float32 else np.rint(each)).astype(dtype)])
        for each, dtype in nodes
    )
    sizes = Ragged.of([(np.diff(trees.starts) // 2).astype(np.uint8)])
    steps = np.array([step * sharpness], dtype=np.float32)
    rest = bias[None].astype(np.int16), steps, Ragged.of([np.trim_zeros(offsets, "b")])
    return RefinedMembers(sizes, links, columns, keys, blank_left, classes, values, *rest)
