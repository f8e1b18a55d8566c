"""A fitted Ensemble, from a workflow or a model file, as a scikit-learn estimator."""

from dataclasses import asdict
from typing import Any

from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.sampling import SINGLE
from bagwise.estimators.bagging import BaggingClassifier
from bagwise.estimators.bagging_regressor import BaggingRegressor
from bagwise.estimators.base import decision_weights_of
from bagwise.estimators.learners import unfitted
from bagwise.learners.foreign import ForeignLearner


def as_estimator(ensemble: Ensemble) -> Any:
    """A native single model comes as its learner's class, and anything else as a bag."""
    recipe, schema = ensemble.recipe, ensemble.schema
    model = unfitted(recipe.learner, schema.task)
    is_single = len(ensemble) == 1 and recipe.sampling == SINGLE
    if isinstance(recipe.learner, ForeignLearner) or not is_single:
        kind = BaggingRegressor if schema.is_regression else BaggingClassifier
        model = kind(model, len(ensemble), **asdict(recipe.sampling))
        if schema.classes:
            model.set_params(combine=recipe.combine)
    if schema.classes:
        model.set_params(decision_weights=decision_weights_of(ensemble))
    return model.set_params(strict=True)._adopt(ensemble)
