"""One native learner, trained on all rows, as a scikit-learn estimator."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

from sklearn.utils import Tags

from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.sampling import as_seed
from bagwise.ensemble.schemes import single_recipe
from bagwise.estimators.base import (
    EnsembleClassifier,
    EnsembleEstimator,
    EnsembleRegressor,
    training_table,
)
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import native_learner


@dataclass(kw_only=True, eq=False, repr=False)
class SingleEstimator(EnsembleEstimator):
    random_state: Any = None
    strict: bool = False

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit on a frame, an array or a sparse matrix. A weight of 2 counts as a repeated row."""
        recipe = single_recipe(self.to_learner())
        table = training_table(recipe.learner, X, y, sample_weight, task=self._task)
        seed = as_seed(self.random_state)
        return self._adopt(fit_ensemble(recipe, table, 1, seed, **self._decision(table)), y)

    def __str__(self) -> str:
        return self.describe() if self.__sklearn_is_fitted__() else repr(self)


@dataclass(kw_only=True, eq=False, repr=False)
class SingleClassifier(SingleEstimator, EnsembleClassifier):
    """A subclass names its learner, and declares that learner's settings as its parameters."""

    learner_name: ClassVar[str]
    weak: ClassVar[bool] = False  # Too simple to learn the problems in scikit-learn's checks.

    decision_weights: Any = None

    def to_learner(self) -> Learner:
        settings = {each.name: getattr(self, each.name) for each in fields(self)}
        del settings["random_state"], settings["decision_weights"], settings["strict"]
        return native_learner(self.learner_name, **settings)

    def _upgrade(self) -> None:
        learner = self.ensemble_.recipe.learner
        for each in fields(learner):
            if "before" in each.metadata:
                setattr(self, each.name, getattr(learner, each.name))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = self.weak
        return tags


@dataclass(eq=False, repr=False)
class _ByName:
    name: str
    settings: Mapping[str, Any] | None = None

    def to_learner(self) -> Learner:
        return native_learner(self.name, **(self.settings or {}))


@dataclass(eq=False, repr=False)
class RegisteredClassifier(_ByName, SingleClassifier):
    """Any registered learner that has no class of its own."""


@dataclass(eq=False, repr=False)
class SingleRegressor(_ByName, SingleEstimator, EnsembleRegressor):
    """Any registered learner that predicts numbers."""
