"""The data sets, each as training rows and test rows.

The refined forest's constants were chosen on TUNING. Every reported figure comes from REPORTED.
"""

import hashlib
import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory
from sklearn.datasets import make_classification

import bagwise
from bagwise.table.encode import make_table
from benchmarks.reference import data_path, reference_folder

TUNING = ("segment", "sick", "waveform", "optdigits", "adult", "vowel", "yeast", "clusters")
REPORTED = (
    *("dna", "hypothyroid", "kr-vs-kp", "page-blocks", "spambase"),
    *("covertype", "letter", "shuttle"),
    *("telco", "mammography", "occupancy", "activity"),
)
BUDGETS = (2_000, 8_000, 32_000)
MOST_ROWS = 10_000  # in each of the two parts

remembered = Memory(os.environ.get("BAGWISE_BENCHMARK_CACHE", "build/benchmarks"), verbose=0).cache

_SOURCES = sorted(Path(bagwise.__file__).parent.rglob("*.*[yn]"))  # Python and C templates
VERSION = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()


def print_row(*cells):
    """A line of a Markdown table."""
    print(
        "|",
        " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )


def print_head(first, *others):
    print_row(first, *others)
    print("|---|" + "--:|" * len(others))


@cache
def split(name, seed=0):
    X, y, groups = frames(name)
    return tuple(map(make_table(X, y, groups=groups).take, split_rows(name, seed)))


def split_rows(name, seed):
    """Seven tenths of the rows and the rest. Activity keeps its makers' split, by person."""
    n_rows = len(frames(name)[0])
    if name == "activity":
        n_train = len(pd.read_csv(reference_folder() / "data/field/activity/train.csv"))
        return np.split(np.arange(n_rows), [n_train])
    order = np.random.default_rng(seed).permutation(n_rows)
    train, test = np.split(order, [int(0.7 * n_rows)])
    return train[:MOST_ROWS], test[:MOST_ROWS]


@remembered
def frames(name):
    """X, y and the groups or None, of at most 40,000 rows."""
    field = reference_folder() / "data/field"
    if name == "activity":
        X = pd.concat([pd.read_csv(field / f"activity/{part}.csv") for part in ("train", "test")])
        X = X.reset_index(drop=True)
        return X.drop(columns=["class", "user"]), X["class"], X["user"]
    if name == "telco":
        X = pd.read_csv(field / "telco.csv", na_values=" ").drop(columns="customerID")
    elif name == "mammography":
        X = pd.read_csv(field / "mammography.csv", names=[*"abcdef", "class"], quotechar="'")
    elif name == "occupancy":
        files = sorted((field / "occupancy").glob("data*.txt"))
        X = pd.concat(map(pd.read_csv, files), ignore_index=True).drop(columns="date")
    elif name == "clusters":  # Generated, as a hard problem of many classes to tune on.
        shape = {"n_informative": 8, "n_classes": 12, "n_clusters_per_class": 4, "class_sep": 2}
        X, y = make_classification(20_000, 16, **shape, random_state=0)
        X = pd.DataFrame(X).add_prefix("x").assign(y=y)
    else:
        X, y = bagwise.read_data(data_path(name))
        X = X.assign(**{"the class": y})
    if len(X) > 40_000:
        X = X.sample(40_000, random_state=0).reset_index(drop=True)
    return X.iloc[:, :-1], X.iloc[:, -1], None


def one_hot(table):
    """The table as scikit-learn's trees take it, with a column for each category."""
    columns = [
        cells[:, None] == np.arange(arity) if arity > 2 else cells[:, None]
        for cells, arity in zip(table.values, table.schema.arities, strict=True)
    ]
    return np.hstack(columns).astype(np.float32)
