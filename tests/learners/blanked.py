"""The built-in data sets with some cells blanked, on which WEKA's predictions are recorded.

The recording is of WEKA 3.6.14 with its default options: `python -m benchmarks.weka.record`.
"""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np

import bagwise
from bagwise.table.encode import make_table
from bagwise.table.folds import splits

RECORDING = Path(__file__).with_name("weka_predictions.jsonl")
NAMES = ("iris", "wine", "wdbc", "waveform", "led", "monks", "waveform+monks")
EXACT = ("naive-bayes", "stump", "decision-table", "oner", "c45", "part")
_MOST_ROWS = 250
_FOLDS = 5


@cache
def blanked_table(name):
    """No built-in set has both kinds of column, so `a+b` adds the columns of b to those of a."""
    (X, y), *others = (bagwise.read_data(part) for part in name.split("+"))
    for more, their_y in others:
        X = X.iloc[:_MOST_ROWS, 4:16].join(more)
        y = (y[:_MOST_ROWS] == y[0]).astype(int) + 2 * their_y[:_MOST_ROWS].cat.codes
    table = make_table(X[:_MOST_ROWS], y[:_MOST_ROWS])
    # NumPy promises a bit generator's raw stream, but not a Generator's.
    table.values[np.random.PCG64(0).random_raw(table.values.shape) % 12 == 0] = np.nan
    return table


def checksum(table):
    content = [table.schema.arities.tolist(), table.values.tolist(), table.y.tolist()]
    return hashlib.sha256(repr(content).encode()).hexdigest()[:12]


def cross_validated(table, predict):
    """Each row's probabilities by `predict(train, test)`. Row i is tested in fold i % 5."""
    proba = np.empty((table.n_rows, table.schema.n_classes))
    for train, test in splits(np.arange(table.n_rows) % _FOLDS):
        proba[test] = predict(table.take(train), table.take(test))
    return proba
