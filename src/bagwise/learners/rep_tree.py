"""A tree with reduced-error pruning (Quinlan 1987), as WEKA's REPTree behaves."""

from dataclasses import dataclass

from bagwise.errors import check_whole
from bagwise.learners.tree.criteria import GAIN, Rules
from bagwise.learners.tree.learner import GrowingLearner
from bagwise.learners.tree.prune import HOLD_OUT, Pruning
from bagwise.learners.tree.settings import check_min_leaf_weight, depth_limit
from bagwise.table.schema import Schema


@dataclass(frozen=True, kw_only=True)
class RepTreeLearner(GrowingLearner):
    """Splits by information gain, and prunes what does not help on one fold of `n_folds`.

    The held-out fold then adds to the leaves' class weights. A node stays a leaf unless two
    branches of its best split weigh `min_leaf_weight`.
    """

    fit_rates = (75e3, 0, 0.048, 1.8, 1, 0.11, 3.1)

    min_leaf_weight: float = 2.0
    n_folds: int = 3
    max_depth: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_min_leaf_weight(self.min_leaf_weight)
        check_whole("n_folds", self.n_folds, minimum=2)
        depth_limit(self.max_depth)

    def plan(self, schema: Schema, n_columns: int) -> tuple[Rules, Pruning]:
        rules = self._rules(GAIN, schema, n_columns, self.min_leaf_weight)
        pruning = Pruning(HOLD_OUT, n_folds=int(self.n_folds))
        return rules._replace(max_depth=depth_limit(self.max_depth)), pruning
