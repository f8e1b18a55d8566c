"""A fitted bag's members as scikit-learn's `estimators_` has them, to read, slice and thin out."""

import copy
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from xxhash import xxh3_128

from bagwise.arrays import Array, Indices, Ints
from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError
from bagwise.estimators.base import EnsembleClassifier, EnsembleEstimator, EnsembleRegressor
from bagwise.learners.foreign import ForeignMembers
from bagwise.table.align import align_rows
from bagwise.table.convert import is_matrix
from bagwise.table.table import Table

if TYPE_CHECKING:
    from bagwise.estimators.bagging import Origin


class BagMember(EnsembleEstimator):
    """One native member. As in scikit-learn, its X holds only the columns that it drew."""

    columns_: Ints

    @staticmethod
    def of(bag: Ensemble, index: int, columns: Ints) -> "BagMember":
        alone = replace(bag.take([index]), recipe=replace(bag.recipe, combine="average"))
        member = (RegressionMember() if bag.schema.is_regression else Member())._adopt(alone)
        member.columns_, member.n_features_in_ = columns, len(columns)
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


class Member(BagMember, EnsembleClassifier):
    """Its classes are positions in the bag's `classes_`."""

    decision_weights = None

    def _adopt(self, ensemble: Ensemble, y: Any = None) -> Self:
        super()._adopt(ensemble)
        self.classes_ = np.arange(self.n_classes_)
        self._labels = np.zeros(ensemble.schema.n_classes, dtype=np.intp)
        self._labels[self._class_order] = self.classes_
        return self


class RegressionMember(BagMember, EnsembleRegressor):
    pass


class MemberSequence(EnsembleEstimator):
    """scikit-learn keeps these lists. Here they are made from the ensemble when they are read."""

    origin_: "Origin"
    n_estimators: Any

    @property
    def n_estimators_(self) -> int:
        return len(self._fitted())

    @property
    def estimators_(self) -> list[Any]:
        return [self[index] for index in range(len(self))]

    @estimators_.setter
    def estimators_(self, kept: Iterable[Any]) -> None:
        index_of = {_identity(each): index for index, each in enumerate(self.estimators_)}
        indices = [index_of.get(_identity(each)) for each in kept]
        if None in indices:
            raise InputError("estimators_ can be set only to some of this bag's own members.")
        self._keep(np.array(indices))

    @property
    def estimators_samples_(self) -> list[Indices]:
        sampler, numbers, _, rows = self._origin()
        samples = [sampler.draws([number]).rows(0) for number in numbers]
        return samples if rows is None else [rows[sample] for sample in samples]

    @property
    def estimators_features_(self) -> list[Ints]:
        sampler, numbers, *_ = self._origin()
        return [sampler.draws([number]).columns[0] for number in numbers]

    @estimators_features_.setter
    def estimators_features_(self, columns: Any) -> None:
        if not np.array_equal(columns, self.estimators_features_):
            raise InputError("A member keeps its columns, so set estimators_ and nothing else.")

    def __len__(self) -> int:
        return self.n_estimators_

    def __bool__(self) -> bool:
        return True  # Without this, an unfitted bag's truth would ask for its length.

    def __getitem__(self, index: Any) -> Any:
        """One member for an integer; a fitted bag for a slice or a list of positions."""
        indices = np.arange(len(self))[index]
        if indices.ndim:
            return copy.copy(self)._keep(indices)
        ensemble = self.ensemble_
        if isinstance(ensemble.members, ForeignMembers):
            return ensemble.members.estimators[indices]
        columns = np.arange(self.n_features_in_, dtype=np.int32)
        if hasattr(self, "origin_") and not ensemble.recipe.sampling.keeps_all_columns:
            columns = self.origin_.sampler.draws([self.origin_.numbers[indices]]).columns[0]
        return BagMember.of(ensemble, int(indices), columns)

    def _keep(self, indices: Indices) -> Self:
        """The out-of-bag attributes describe the whole bag, so they are dropped."""
        if len(indices) == 0:
            raise InputError("A bag needs at least one member.")
        for name in [name for name in vars(self) if name.startswith("oob_") and name[-1] == "_"]:
            delattr(self, name)
        self.ensemble_, self.n_estimators = self.ensemble_.take(indices), len(indices)
        if hasattr(self, "origin_"):
            self.origin_ = self.origin_._replace(numbers=self.origin_.numbers[indices])
        return self

    def _origin(self) -> "Origin":
        self._fitted()
        if not hasattr(self, "origin_"):
            raise AttributeError("Only a bag made by calling its fit method knows its samples.")
        return self.origin_


def _identity(member: Any) -> object:
    """A native member is a new object each time, so it is known by its content."""
    if not isinstance(member, BagMember):
        return id(member)
    alone = member.ensemble_
    arrays: list[Array] = [member.columns_, alone.weights, *alone.members.to_arrays().values()]
    return tuple(xxh3_128(each.tobytes()).digest() for each in arrays)
