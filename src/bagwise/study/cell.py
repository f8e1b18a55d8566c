"""One cell of a study: a learner, single or bagged, trained and tested on one fold."""

from functools import lru_cache

import numpy as np

from bagwise.analysis.combine import decide
from bagwise.analysis.metrics import decision_weights, score
from bagwise.arrays import Array
from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.sampling import derived_seed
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
    train, test = split(table, settings.folds, settings.seed, repeat, fold)
    # The seed knows no learner, so all of them get the same bootstrap samples.
    ensemble = fit_ensemble(recipe, train, members, derived_seed(settings.seed, repeat, fold))
    proba = ensemble.proba(test)
    if not np.isfinite(proba).all():
        raise ValueError("The learner predicted a probability that is not a finite number.")
    rule = decision_weights(settings.metric, train.class_totals())
    rule = ensemble.class_weights if rule is None else rule
    found = score(settings.metric, proba, test.y, weights=test.weights, class_weights=rule)
    return {"score": np.array(found), "predicted": compact(decide(proba, ensemble.class_weights))}


@lru_cache(maxsize=2)  # The cells of a fold run one after another.
def split(table: Table, n_folds: int, seed: int, repeat: int, fold: int) -> tuple[Table, Table]:
    tested = assign_folds(table, n_folds, seed, repeat) == fold
    return table.take(np.flatnonzero(~tested)), table.take(np.flatnonzero(tested))


def compact(codes: Array) -> Array:
    return codes.astype(np.min_scalar_type(codes.max()))
