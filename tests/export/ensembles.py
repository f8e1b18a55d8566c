"""Small fitted models, and awkward rows to put through them."""

from functools import cache

import numpy as np
import pandas as pd

from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.schemes import make_recipe
from bagwise.table.encode import make_table
from tests.tables import mixed_table, quick_learner

STRICT = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-Wconversion", "-Wshadow"]
HOSTILE = ['say "hi"', "*/ /*", "what??/", "a\nb\\", "é1日本", "%s$name", "x" * 5000 + "é'"]
HOSTILE += ["\n#endif", "{{name}}"]


def fit(learner, table, members=5, **recipe):
    recipe = make_recipe(quick_learner(learner), table.schema, **recipe)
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


def hostile_model():
    cells = pd.Categorical(HOSTILE * 5, HOSTILE)
    return fit("tree", make_table(pd.DataFrame(dict.fromkeys(HOSTILE, cells)), cells), 1)
