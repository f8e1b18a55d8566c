"""The learners that use the grower."""

from abc import abstractmethod
from dataclasses import dataclass

from bagwise.learners.protocol import Draws, Fit
from bagwise.learners.tree.criteria import RATIO, Rules
from bagwise.learners.tree.fractions import may_be_bounded
from bagwise.learners.tree.grow import grow_trees
from bagwise.learners.tree.nodes import TreeMembers
from bagwise.learners.tree.prune import Pruning
from bagwise.learners.tree.ranks import rank_table
from bagwise.learners.tree.settings import TreeLearner
from bagwise.learners.tree.thresholds import has_extreme_units
from bagwise.table.schema import Schema
from bagwise.table.table import Table


@dataclass(frozen=True, kw_only=True)
class GrowingLearner(TreeLearner):
    """A tree learner that differs from the others only in its rules and its pruning."""

    @abstractmethod
    def plan(self, schema: Schema, n_columns: int) -> tuple[Rules, Pruning]:
        """How to grow members that have drawn `n_columns` columns."""

    def corrections(self, table: Table) -> list[str]:
        if self.plan(table.schema, table.schema.n_columns)[0].criterion == RATIO:
            return ["units"] * has_extreme_units(table)
        return ["fractions"] * may_be_bounded(table)

    def prepare(self, table: Table) -> Fit:
        ranked = rank_table(table)

        def fit(draws: Draws) -> TreeMembers:
            rules, pruning = self.plan(table.schema, draws.columns.shape[1])
            return grow_trees(ranked.for_one_thread(), rules, pruning, draws, draws.weights(table))

        return fit
