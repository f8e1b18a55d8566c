"""C4.5 (Quinlan 1993, 1996), as WEKA's J48 behaves."""

from dataclasses import dataclass

from bagwise.errors import InputError
from bagwise.learners.tree.criteria import RATIO, Rules
from bagwise.learners.tree.laplace import with_laplace
from bagwise.learners.tree.learner import GrowingLearner, TreeFit
from bagwise.learners.tree.pessimistic import make_confidence
from bagwise.learners.tree.prune import COLLAPSE, PESSIMISTIC, Pruning
from bagwise.learners.tree.settings import (
    check_min_leaf_weight,
    check_switch,
    is_number,
)
from bagwise.table.schema import Schema
from bagwise.table.table import Table


@dataclass(frozen=True, kw_only=True)
class C45Learner(GrowingLearner):
    """Splits by gain ratio, then prunes by a pessimistic error estimate, raising subtrees.

    A lower `confidence` prunes more. At least two branches of a split must weigh `min_leaf_weight`.
    Without `prune`, only the splits that do not lower the training error are undone.
    With `laplace`, a leaf's probabilities count one more row of each class.

    Thresholds are training values. WEKA also sends a value up to 1e-6 above one to the left.
    """

    fit_rates = (58e3, 0, 0.13, 5.6, 2.7, 0.21, 4.2)

    confidence: float = 0.25
    min_leaf_weight: float = 2.0
    prune: bool = True
    laplace: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not is_number(self.confidence) or not 0 < self.confidence <= 0.5:
            raise InputError(f"confidence must be a number in (0, 0.5], not {self.confidence!r}.")
        check_min_leaf_weight(self.min_leaf_weight)
        check_switch("prune", self.prune)
        check_switch("laplace", self.laplace)

    def prepare(self, table: Table) -> TreeFit:
        fit = super().prepare(table)
        return (lambda draws: with_laplace(fit(draws))) if self.laplace else fit

    def plan(self, schema: Schema, n_columns: int) -> tuple[Rules, Pruning]:
        method = PESSIMISTIC if self.prune else COLLAPSE
        pruning = Pruning(method, confidence=make_confidence(self.confidence))
        return self._rules(RATIO, schema, n_columns, self.min_leaf_weight), pruning
