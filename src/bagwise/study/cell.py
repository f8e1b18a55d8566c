"""One cell of a study: a learner, single or bagged, trained and tested on one fold."""

from functools import lru_cache

import numpy as np

from bagwise.analysis.combine import decide
from bagwise.analysis.metrics import metric_named
from bagwise.arrays import Array
from bagwise.ensemble.cross_validation import Fitted, Fold, cross_validate, make_split
from bagwise.ensemble.schemes import Recipe
from bagwise.study.plan import Settings
from bagwise.study.store import Arrays
from bagwise.table.folds import assign_folds
from bagwise.table.table import Table

# Raise it when the draws, the combining or the scoring change, so that old cells are not reused.
CELL_VERSION = 1


def run_cell(
    table: Table, recipe: Recipe, members: int, settings: Settings, repeat: int, fold: int
) -> Arrays:
    """The fold's score, and the most probable class of each of its rows, in table order."""
    metric = metric_named(settings.metric)

    def score(fitted: Fitted) -> Arrays:
        test, rule = fitted.fold.test, fitted.model.class_weights
        proba = fitted.model.proba(test)
        if not np.isfinite(proba).all():
            raise ValueError("The learner predicted a probability that is not a finite number.")
        return {
            "score": np.array(metric.score(proba, test.y, test.weights, rule)),
            "predicted": compact(decide(proba, None if rule is None else np.sign(rule))),
        }

    folds = [cached_fold(table, settings.folds, settings.seed, repeat, fold)]
    return next(cross_validate(folds, [(recipe, range(members))], score, metric=metric))


@lru_cache(maxsize=2)  # The cells of a fold run one after another.
def cached_fold(table: Table, n_folds: int, seed: int, repeat: int, fold: int) -> Fold:
    return make_split(table, assign_folds(table, n_folds, seed, repeat), seed, repeat, fold).of(
        table
    )


def compact(codes: Array) -> Array:
    return codes.astype(np.min_scalar_type(codes.max()))
