"""An unpruned tree on randomly drawn columns (Breiman 2001), as WEKA's RandomTree behaves."""

from dataclasses import dataclass

from bagwise.learners.tree.criteria import GAIN, Rules
from bagwise.learners.tree.learner import GrowingLearner
from bagwise.learners.tree.prune import UNPRUNED, Pruning
from bagwise.learners.tree.settings import check_switch, depth_limit
from bagwise.table.schema import Schema


@dataclass(frozen=True, kw_only=True)
class RandomTreeLearner(GrowingLearner):
    """Splits by information gain until a node is pure, weighs less than 2 or nothing gains.

    A tie between columns goes to the first of them, or with `random_ties` to any, by the seed.
    """

    fit_rates = (13e4, 15, 0.045, 1.5, 1.8, 0.1, 2.7)

    max_features: str | float | None = "log2"
    max_depth: int | None = None
    random_ties: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        depth_limit(self.max_depth)
        check_switch("random_ties", self.random_ties)

    def plan(self, schema: Schema, n_columns: int) -> tuple[Rules, Pruning]:
        rules = self._rules(GAIN, schema, n_columns, random_ties=self.random_ties)
        return rules, Pruning(UNPRUNED, depth_limit(self.max_depth), min_split_weight=2.0)
