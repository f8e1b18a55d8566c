"""The learners that use the grower."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from bagwise.learners.common.cost import TableSize, Terms
from bagwise.learners.protocol import Draws
from bagwise.learners.tree.criteria import Rules
from bagwise.learners.tree.grow import grow_trees
from bagwise.learners.tree.nodes import TreeMembers
from bagwise.learners.tree.prune import Pruning
from bagwise.learners.tree.ranks import rank_table
from bagwise.learners.tree.settings import TreeLearner
from bagwise.table.schema import Schema
from bagwise.table.table import Table

TreeFit = Callable[[Draws], TreeMembers]
_SUBSET_RATES = (75e3, 11, 0, 1.7, 3.1, 0.55, 1)  # In place of `fit_rates`, for two-way splits.
_REGRESSION_FACTOR = 3  # A node is hardly ever pure, so nearly every row gets its own leaf.


@dataclass(frozen=True, kw_only=True)
class GrowingLearner(TreeLearner):
    """A tree learner that differs from the others only in its rules and its pruning."""

    # Nanoseconds for each of the amounts in `cost_terms`.
    fit_rates: ClassVar[tuple[float, ...]]

    @abstractmethod
    def plan(self, schema: Schema, n_columns: int) -> tuple[Rules, Pruning | None]:
        """How to grow members that have drawn `n_columns` columns."""

    @property
    def splits_by_subset(self) -> bool:
        return False

    def cost_terms(self, size: TableSize, schema: Schema) -> tuple[Terms, Terms]:
        rules, _ = self.plan(schema, size.columns)
        levels, share = min(size.depth, rules.max_depth), rules.n_searched / size.columns
        by_subset = self.splits_by_subset or schema.is_regression
        code_bits = math.log2(max(2, size.widest))
        # A branch for each of many categories takes the place of several levels.
        visits = size.rows * levels / (1 if by_subset else math.sqrt(code_bits))
        visits *= _REGRESSION_FACTOR if schema.is_regression else 1
        searched = share * visits * math.sqrt(size.bits)
        amounts = (
            1,
            visits,
            visits * levels**2,  # Cache misses, and the trials of subtree raising.
            searched * size.numeric,
            searched * (size.columns - size.numeric - size.binary),
            searched * size.binary,
            size.rows * size.classes,  # The leaves' distributions.
        )
        predict = [(10, 1), (2.3, levels), (0.9, size.classes)]
        predict.append((0.7, by_subset * levels * (code_bits - 1)))  # Searching the subsets.
        rates = _SUBSET_RATES if by_subset else self.fit_rates
        return list(zip(rates, amounts, strict=True)), predict

    def prepare(self, table: Table) -> TreeFit:
        ranked = rank_table(table, self.splits_by_subset)

        def fit(draws: Draws) -> TreeMembers:
            rules, pruning = self.plan(table.schema, draws.columns.shape[1])
            return grow_trees(ranked.for_one_thread(), rules, pruning, draws, draws.weights(table))

        return fit
