"""A fitted Ensemble, from a workflow or a model file, as a scikit-learn classifier."""

from dataclasses import asdict

from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.sampling import SINGLE
from bagwise.estimators.bagging import BaggingClassifier
from bagwise.estimators.base import EnsembleClassifier, decision_weights_of
from bagwise.estimators.learners import classifier_of
from bagwise.learners.foreign import ForeignLearner


def as_estimator(ensemble: Ensemble) -> EnsembleClassifier:
    """A native single model comes as its learner's class, and anything else as a bag."""
    recipe, rule = ensemble.recipe, decision_weights_of(ensemble)
    if isinstance(recipe.learner, ForeignLearner):
        member = recipe.learner.estimator
    else:
        member = classifier_of(recipe.learner)
        if len(ensemble) == 1 and recipe.sampling == SINGLE:
            return member.set_params(decision_weights=rule)._adopt(ensemble)
    bag = BaggingClassifier(
        member,
        len(ensemble),
        combine=recipe.combine,
        decision_weights=rule,
        **asdict(recipe.sampling),
    )
    return bag._adopt(ensemble)
