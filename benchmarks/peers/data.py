"""The same matrix of numbers for every contender."""

from functools import cache
from typing import NamedTuple

import numpy as np

from benchmarks.reference import load_table, public_names

# Adult and shuttle keep their original training parts. CoverType trains on a random fifth.
TRAINING_ROWS = {"letter": 16_000, "adult": 32_561, "shuttle": 43_500, "covertype": 116_202}
N_FOLDS = 5
_MOST_TEST_ROWS = 100_000


class Data(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray


def as_matrix(table):
    """A column of more than two categories is one-hot, with all zeros for a blank."""
    parts = [
        values[:, None] == np.arange(arity) if arity > 2 else values[:, None]
        for values, arity in zip(table.values, table.schema.arities, strict=True)
    ]
    return np.hstack(parts, dtype=np.float64)


@cache
def load(name, fold=0):
    """A large set's own split, or one of the folds of a small set."""
    table = load_table(name)
    rows = np.arange(table.n_rows)
    if name not in ("letter", "adult", "shuttle"):
        rows = np.random.default_rng(0).permutation(rows)
    if name in TRAINING_ROWS:
        train, test = np.split(rows, [TRAINING_ROWS[name]])
    else:
        train, test = np.delete(rows, slice(fold, None, N_FOLDS)), rows[fold::N_FOLDS]
    train, test = table.take(train), table.take(test[:_MOST_TEST_ROWS])
    return Data(as_matrix(train), train.y, as_matrix(test), test.y)


def all_numeric_names():
    return [name for name in public_names() if load_table(name).schema.all_numeric]
