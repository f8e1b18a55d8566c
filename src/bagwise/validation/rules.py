"""Learning the decision rule, always on other rows than those that it is scored on."""

from typing import NamedTuple

import numpy as np

from bagwise.analysis.decision_rule import RuleSearch
from bagwise.analysis.metrics import Metric
from bagwise.arrays import Floats
from bagwise.ensemble.out_of_bag import OutOfBag, predict_out_of_bag
from bagwise.validation.fits import Fitted
from bagwise.validation.resampling import Resampling


class DecisionRules(NamedTuple):
    """The decision rule of the final model, and that of the fold of each scored row."""

    final: Floats | None
    by_row: Floats | None  # (scored rows, classes), or (classes,) if all folds have the same


def cross_validated_rules(cv: Resampling, proba: Floats, repeat: int = 0) -> DecisionRules:
    """From held-out (scored rows, classes) probabilities, or any multiple of them.

    A fold's rule is learned on the other folds, or on the earlier ones. The final uses all.
    """
    totals, parts = cv.table.class_totals(), cv.parts[repeat]
    if not cv.metric.tunes_rule:
        return DecisionRules(*[cv.metric.decision_rule(totals)] * 2)
    search, by_row = RuleSearch(cv.metric, proba, cv.targets(repeat), totals), np.empty(proba.shape)
    for part in np.unique(parts):
        by_row[parts == part] = search.best(parts < part if cv.in_order else parts != part)
    return DecisionRules(search.best(parts >= 0), by_row)


def out_of_bag_rule(metric: Metric, fitted: Fitted) -> Floats | None:
    """The rule for one fold's bag, from its own training rows."""
    if not metric.tunes_rule:
        return fitted.model.class_weights
    train = fitted.fold.train
    out_of_bag = OutOfBag(train)
    for prediction in predict_out_of_bag(fitted.trainer, fitted.model.members):
        out_of_bag.add(prediction)
    proba, rows = out_of_bag.proba(), metric.targets(train.y, train.weights)
    return RuleSearch(metric, proba, rows, train.class_totals()).best(~np.isnan(proba[:, 0]))
