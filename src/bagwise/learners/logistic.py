"""Logistic regression with a ridge penalty, multinomial where there are more than two classes.

A class that the member never saw gets no probability.
"""

import math
from dataclasses import dataclass

import numpy as np

from bagwise.arrays import Floats, Indices
from bagwise.errors import check_positive
from bagwise.jit import kernel
from bagwise.learners.common.inputs import Coding, LinearMembers, code_row, weighted_sums
from bagwise.learners.common.penalised import PenalisedLearner
from bagwise.table.schema import Label
from bagwise.table.table import Table


@dataclass(frozen=True, eq=False)
class LogisticMembers(LinearMembers):
    """`planes` holds the input weights and intercept of each `seen` class except the first.

    A plane's sum is the log odds of its class against the first seen one.
    """

    def proba(self, table: Table) -> Floats:
        proba = np.zeros((len(self.columns), table.n_rows, table.schema.n_classes))
        sums = np.empty(table.schema.n_classes)
        for member, coding in enumerate(self.codings(table.schema)):
            model = coding, self.seen[member].nonzero()[0], self.planes.part(member)
            _predict(table.values, *model, np.empty(len(coding.scaling)), sums, proba[member])
        return proba

    def n_planes(self, n_seen: Indices) -> Indices:
        return n_seen - 1

    def plane_titles(self, labels: list[Label]) -> list[str]:
        return [f"Log odds of {label} against {labels[0]}" for label in labels[1:]]


@dataclass(frozen=True, kw_only=True)
class LogisticLearner(PenalisedLearner):
    """`C` is the inverse of the penalty, as in scikit-learn."""

    members_type = LogisticMembers

    C: float = 1.0

    def __post_init__(self) -> None:
        check_positive("C", self.C)

    @property
    def penalty(self) -> float:
        return 1 / float(self.C)


@kernel(borrow=True)
def _predict(
    values: Floats,
    coding: Coding,
    classes: Indices,
    planes: Floats,
    inputs: Floats,
    sums: Floats,
    proba: Floats,
) -> None:
    for row in range(len(proba)):
        code_row(values, row, coding, inputs)
        weighted_sums(planes, inputs, sums[1 : len(classes)])
        sums[0], top, mass = 0.0, 0.0, 0.0
        for k in range(len(classes)):
            top = max(top, sums[k])
        for k in range(len(classes)):
            sums[k] = math.exp(sums[k] - top)
            mass += sums[k]
        for k in range(len(classes)):
            proba[row, classes[k]] = sums[k] / mass
