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


class Size(NamedTuple):
    """What is known of a table before it is read. Classes and categories are those declared."""

    rows: int
    columns: int
    numeric: int
    binary: int  # nominal columns of two categories
    categories: int  # in all columns
    widest: int  # the most categories in one column
    classes: int

    @classmethod
    def of(cls, schema: Schema, n_rows: int) -> "Size":
        arities = schema.arities
        counts = np.sum(arities == 0), np.sum(arities == 2), arities.sum(), arities.max()
        return cls._make([n_rows, len(arities), *map(int, counts), schema.n_classes])

    @property
    def depth(self) -> float:
        """Of a balanced binary tree."""
        return math.log2(self.rows + 2)

    @property
    def bits(self) -> float:
        """Of a class. The more there are, the more splits and rules it takes to tell them."""
        return math.log2(max(2, self.classes))


@dataclass(frozen=True, kw_only=True)
class CalibratedLearner(Learner):
    @abstractmethod
    def cost_terms(self, size: Size, schema: Schema) -> tuple[Terms, Terms]:
        """The terms of fitting one member, and of its predicting one row."""

    def cost(self, schema: Schema, n_rows: int) -> Cost:
        parts = self.cost_terms(Size.of(schema, n_rows), schema)
        return Cost(*(1e-9 * sum(rate * amount for rate, amount in terms) for terms in parts))
