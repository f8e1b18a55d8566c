"""An unpruned tree on randomly drawn columns (Breiman 2001), as WEKA's RandomTree behaves."""

from dataclasses import dataclass

from bagwise.errors import InputError, check_whole
from bagwise.learners.protocol import BOTH_TASKS
from bagwise.learners.tree.criteria import GAIN, Rules
from bagwise.learners.tree.fractions import MOST_PIECES
from bagwise.learners.tree.learner import GrowingLearner
from bagwise.learners.tree.settings import check_switch, depth_limit
from bagwise.table.schema import Schema


@dataclass(frozen=True, kw_only=True)
class RandomTreeLearner(GrowingLearner):
    """Splits by information gain until a node is pure, weighs less than 2 or nothing gains.

    A tie between columns goes to the first of them, or with `random_ties` to any, by the seed.

    With `binary_splits`, a nominal column is split into two groups of categories, and not into one
    branch for each. In a bag on many rows, a row with blanks is cut into `blank_pieces` pieces.

    For a numeric target it splits by squared error, and always in two.
    """

    tasks = BOTH_TASKS
    fit_rates = (13e4, 15, 0.045, 1.5, 1.8, 0.1, 2.7)

    max_features: str | float | None = "log2"
    max_depth: int | None = None
    random_ties: bool = False
    binary_splits: bool = False
    blank_pieces: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        depth_limit(self.max_depth)
        check_switch("random_ties", self.random_ties)
        check_switch("binary_splits", self.binary_splits)
        check_whole("blank_pieces", self.blank_pieces)
        if self.blank_pieces > MOST_PIECES:
            raise InputError(f"blank_pieces can be at most {MOST_PIECES}, not {self.blank_pieces}.")

    @property
    def splits_by_subset(self) -> bool:
        return bool(self.binary_splits)

    def plan(self, schema: Schema, n_columns: int) -> tuple[Rules, None]:
        rules = self._rules(GAIN, schema, n_columns, random_ties=self.random_ties)
        depth, pieces = depth_limit(self.max_depth), int(self.blank_pieces)
        return rules._replace(max_depth=depth, min_split_weight=2.0, bag_pieces=pieces), None
