"""One native member of a bag, in the shape in which scikit-learn's `estimators_` has it."""

from dataclasses import replace
from typing import Any

import numpy as np

from bagwise.arrays import Ints
from bagwise.ensemble.model import Ensemble
from bagwise.estimators.base import EnsembleClassifier
from bagwise.table.align import align_rows
from bagwise.table.convert import is_matrix
from bagwise.table.table import Table


class Member(EnsembleClassifier):
    """It takes the columns that it drew, and its classes are positions in the bag's `classes_`."""

    columns_: Ints
    decision_weights = None

    @classmethod
    def of(cls, bag: Ensemble, index: int, columns: Ints) -> "Member":
        alone = replace(bag.take([index]), recipe=replace(bag.recipe, combine="average"))
        member = cls()._adopt(alone)
        member.columns_, member.n_features_in_ = columns, len(columns)
        member.classes_ = np.arange(member.n_classes_)
        member._labels = np.zeros(bag.schema.n_classes, dtype=np.intp)
        member._labels[member._class_order] = member.classes_
        return member

    def fit(self, X: Any, y: Any) -> None:
        raise TypeError("A member is fitted by its bag. Fit a clone of the bag's estimator_.")

    def __str__(self) -> str:
        return self.describe()

    def _rows(self, X: Any) -> Table:
        schema = self.ensemble_.schema
        if np.array_equal(self.columns_, np.arange(schema.n_columns)):
            return super()._rows(X)
        own = replace(schema, columns=tuple(schema.columns[c] for c in self.columns_), named=False)
        if is_matrix(X) and schema.all_numeric:
            return super()._rows(self._widened(align_rows(own, X, encode=False).source))
        drawn = align_rows(own, X)
        values = np.full((schema.n_columns, drawn.n_rows), np.nan)
        values[self.columns_] = drawn.values
        return Table(schema, values)

    def _widened(self, matrix: Any) -> Any:
        """The drawn columns in their places among the bag's. A repeated one counts once."""
        columns, drawn = np.unique(self.columns_, return_index=True)
        kept, shape = matrix[:, drawn], (matrix.shape[0], self.ensemble_.schema.n_columns)
        return type(kept)((kept.data, columns[kept.indices], kept.indptr), shape)
