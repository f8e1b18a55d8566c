"""Seeded tables for the tests."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.schemes import Recipe, single_recipe
from bagwise.learners.registry import native_learner
from bagwise.learners.resolve import as_learner
from bagwise.table.encode import make_table
from bagwise.table.schema import Column, Schema
from bagwise.table.table import Table


def mixed_frame(rows=120, *, seed=0, blank=0.1, classes=3):
    """Numeric and nominal columns with ties and blanks, and a class that depends on both kinds."""
    rng = np.random.default_rng(seed)
    colours = ["red", "green", "blue", "never seen"]
    X = pd.DataFrame(
        {
            "length": rng.normal(size=rows),
            "colour": pd.Categorical.from_codes(rng.integers(3, size=rows), colours),
            "rooms": rng.integers(6, size=rows).astype(float),
            "owner": pd.Categorical.from_codes(rng.integers(2, size=rows), ["yes", "no"]),
            "noise": rng.normal(size=rows).round(1),
        }
    )
    signal = X.length + 1.5 * (X.colour == "red") + 0.3 * X.rooms + rng.normal(0, 0.5, rows)
    y = pd.qcut(signal, classes, labels=[f"c{classes - k}" for k in range(classes)]).rename("kind")
    return X.mask(rng.random(X.shape) < blank), y


def mixed_table(rows=120, **options):
    return make_table(*mixed_frame(rows, **options))


def towns_table(rows=600, towns=40, *, seed=0, blank=0.1, classes=3):
    """The class depends on a column of many categories. With no classes, the target is numeric."""
    rng, effects = np.random.default_rng(seed), np.random.default_rng(0).normal(0, 2, towns)
    values = np.array([rng.integers(n, size=rows) for n in (towns, 5, 2, 12, 10**6)], dtype=float)
    y = effects[values[0].astype(int)] + values[1] % 2 + values[4] / 1e6 + rng.normal(0, 0.5, rows)
    if classes:
        y = np.digitize(y, np.quantile(y, np.arange(1, classes) / classes)).astype(np.int32)
    arities = {"town": towns, "kind": 5, "owner": 2}
    columns = [Column(name, tuple(range(arity))) for name, arity in arities.items()]
    schema = Schema((*columns, Column("rooms"), Column("area")), tuple(range(classes)))
    return Table(schema, np.where(rng.random(values.shape) < blank, np.nan, values), y)


def quick_learner(name):
    """A registered learner, with a budget that is soon spent if it has one."""
    return native_learner(name, **{"max_flash": 850} if name == "refined-forest" else {})


def fit_single(learner, table, seed=0):
    return Trainer(single_recipe(as_learner(learner)), table, seed).fit(range(1))


def fit_bag(learner, table, members=10, seed=0):
    return Trainer(Recipe(as_learner(learner)), table, seed).fit(range(members))


def sensors(rows=1500, seed=0):
    """Slow series, of which only the first tells the class. The others tell the time."""
    rng = np.random.default_rng(seed)
    slow = lfilter([0.2], [1, -0.98], rng.normal(size=(rows, 6)), axis=0)
    return pd.DataFrame(slow[:, :5], columns=list("abcde")), 1 * (slow[:, 0] + slow[:, 5] > 0)


def people(count, rows=900):
    """Shuffled rows of people, who have habits in every column and a leaning to one class."""
    rng = np.random.default_rng(0)
    person = rng.integers(count, size=rows)
    X = rng.normal(size=(count, 8))[person] + 0.4 * rng.normal(size=(rows, 8))
    y = X[:, 0] + rng.normal(size=count)[person] + 0.5 * rng.normal(size=rows) > 0
    return pd.DataFrame(X).add_prefix("x"), 1 * y, person
