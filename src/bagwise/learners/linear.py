"""Linear regression with a ridge penalty (Hoerl and Kennard 1970)."""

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
class RidgeMembers(LinearMembers):
    """A member has one plane, in the target's units."""

    def proba(self, table: Table) -> Floats:
        predicted = np.empty((len(self.columns), table.n_rows, 1))
        for member, coding in enumerate(self.codings(table.schema)):
            inputs = np.empty(len(coding.scaling))
            _predict(table.values, coding, self.planes.part(member), inputs, predicted[member])
        return predicted

    def n_planes(self, n_seen: Indices) -> Indices:
        return n_seen

    def plane_titles(self, labels: list[Label]) -> list[str]:
        return list(map(str, labels))


@dataclass(frozen=True, kw_only=True)
class LinearLearner(PenalisedLearner):
    """`alpha` is the penalty, as in scikit-learn's Ridge."""

    members_type = RidgeMembers
    tasks = ("regression",)

    alpha: float = 1.0

    def __post_init__(self) -> None:
        check_positive("alpha", self.alpha)

    @property
    def penalty(self) -> float:
        return float(self.alpha)


@kernel(borrow=True)
def _predict(values: Floats, coding: Coding, plane: Floats, inputs: Floats, out: Floats) -> None:
    for row in range(len(out)):
        code_row(values, row, coding, inputs)
        weighted_sums(plane, inputs, out[row])
