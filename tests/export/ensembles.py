"""Small fitted models, and awkward rows to put through them."""

from functools import cache

import numpy as np

from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.schemes import make_recipe
from bagwise.learners.registry import native_learner
from tests.tables import mixed_table


def fit(learner, table, members=5, **recipe):
    recipe = make_recipe(native_learner(learner), table.schema, **recipe)
    return fit_ensemble(recipe, table, members, seed=0)


@cache
def mixed_model(learner, members=3, **recipe):
    return fit(learner, mixed_table(), members, **recipe)


def awkward_rows(rows=200):
    """New rows with blanks, a category that training never saw, and extreme numbers."""
    table = mixed_table(rows, seed=1, blank=0.2)
    table.values[1, :5] = 3
    table.values[:, 5] = np.nan
    table.values[0, 6:8] = -1e300, 1e300
    return table
