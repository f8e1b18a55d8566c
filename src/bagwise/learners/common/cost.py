"""A learner's cost as a sum of terms, whose rates `python -m benchmarks.costs` fits and checks."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bagwise.learners.protocol import Cost, Learner
from bagwise.table.schema import Schema

Terms = Sequence[tuple[float, float]]
"""Pairs of a rate, in nanoseconds, and an amount of work."""


class TableSize(NamedTuple):
    """A table's dimensions, from which costs are estimated. Classes count as declared."""

    rows: int
    columns: int
    numeric: int
    binary: int  # nominal columns of two categories
    categories: int  # in all columns
    widest: int  # the most categories in one column
    classes: int

    @classmethod
    def of(cls, schema: Schema, n_rows: int) -> "TableSize":
        arities = schema.arities
        counts = np.sum(arities == 0), np.sum(arities == 2), arities.sum(), arities.max()
        return cls._make([n_rows, len(arities), *map(int, counts), schema.n_outputs])

    @property
    def depth(self) -> float:
        """The depth of a balanced binary tree over the rows."""
        return math.log2(self.rows + 2)

    @property
    def bits(self) -> float:
        """The bits needed to name a class. More classes need more splits and rules."""
        return math.log2(max(2, self.classes))


@dataclass(frozen=True, kw_only=True)
class CalibratedLearner(Learner):
    @abstractmethod
    def cost_terms(self, size: TableSize, schema: Schema) -> tuple[Terms, Terms]:
        """The cost terms for fitting one member, and for predicting one row with it."""

    def cost(self, schema: Schema, n_rows: int) -> Cost:
        parts = self.cost_terms(TableSize.of(schema, n_rows), schema)
        return Cost(*(1e-9 * sum(rate * amount for rate, amount in terms) for terms in parts))
