"""The interface of a learner: it turns random draws into fitted members.

The contract, which tests/learners/test_contract.py checks for each registered learner:

- Member i depends only on the table and draw i, to the last bit.
- A row with count 0 has no influence, and a count of 2 means a repeated row.
- A row's prediction does not depend on the rows predicted with it.
- The class axis covers all the schema's classes, whatever the member saw. For a numeric target
  it has one entry, the prediction.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bagwise.arrays import Floats, Indices, Ints
from bagwise.learners.members import Members
from bagwise.table.schema import Schema
from bagwise.table.sparse import is_sparse
from bagwise.table.table import Table
from bagwise.upgrade import Upgradable

BOTH_TASKS = ("classification", "regression")

_VALUES_PER_TASK = 1_000_000


class Draws(NamedTuple):
    """The random choices behind a batch of members."""

    counts: Ints  # (members, rows); 0 means out of bag
    columns: Ints  # (members, drawn columns): indices, which may repeat
    seeds: NDArray[np.uint64]  # (members,)
    shuffled: bool = False  # The rows were drawn, so their order in the table means nothing.

    def rows(self, member: int) -> Indices:
        """A member's rows in table order, each as often as it was drawn."""
        return np.repeat(np.arange(self.counts.shape[1]), self.counts[member])

    def training_order(self, member: int) -> Indices:
        """A member's rows: in table order for the single model, and shuffled in a bag, as in WEKA.

        Otherwise a file sorted by class would bias every member the same way.
        """
        rows = self.rows(member)
        if self.shuffled:
            np.random.default_rng(self.seeds[member]).shuffle(rows)
        return rows

    def weights(self, table: Table) -> Floats:
        """The (members, rows) multiplicities: fractional only in a weighted single model."""
        return np.multiply(self.counts, 1 if table.weights is None else table.weights, dtype=float)


Fit = Callable[[Draws], Members]


class Cost(NamedTuple):
    """Rough seconds on one core, worked out from a table's shape and never from the clock."""

    fit: float  # for one member
    predict: float  # for one member and one row


@dataclass(frozen=True, kw_only=True)
class Learner(Upgradable, ABC):
    """An algorithm with its settings, which are the fields and are checked in __post_init__."""

    members_type: ClassVar[type[Members]]
    # Increase it when predictions change, so that studies do not reuse old results.
    version: ClassVar[int] = 1
    # Whether it and its members can work from the `source` of a table that is kept sparse.
    takes_sparse: ClassVar[bool] = False
    # Whether it predicts classes, a number or both.
    tasks: ClassVar[tuple[str, ...]] = ("classification",)
    # Whether one member already combines many models, so that bagging it gains little.
    is_ensemble: ClassVar[bool] = False
    # Whether it chooses among the caller's columns itself, so that none may be left out.
    picks_columns: ClassVar[bool] = False

    @abstractmethod
    def prepare(self, table: Table) -> Fit:
        """Do the work that all members share. Several threads may call the result at once."""

    @abstractmethod
    def cost(self, schema: Schema, n_rows: int) -> Cost:
        """Estimate the work on a table of this shape."""

    def member_bytes(self, schema: Schema, n_rows: int) -> float:
        """Estimate a member's size, if on some shapes it can be far larger than the table."""
        return 0

    def can_take(self, table: Table) -> bool:
        return self.takes_sparse or not is_sparse(table)

    def scaled_down(self, schema: Schema) -> Self:
        """A cheap version of this learner that uses the same kernels, for compiling them ahead."""
        return type(self)()

    def batch_size(self, table: Table) -> int:
        """How many members to fit in one task: enough to be efficient, few enough to interrupt."""
        schema = table.schema
        # A member may hold a number for each class, for many of the rows or of the categories.
        held = max(table.n_rows, int(schema.arities.sum())) * schema.n_outputs // 8
        return max(1, min(64, _VALUES_PER_TASK // max(table.n_rows * schema.n_columns, held)))
