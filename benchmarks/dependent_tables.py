"""Tables whose rows depend on each other, each with rows that are really new.

A case is a function that returns X, y, new X and new y. The constants of the checks were chosen on
TUNING, and the rule was revised after runs on FIELD. UNTOUCHED played no part in that.
"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import bagwise
from benchmarks.reference import data_path, reference_folder


def read(path, **options):
    return bagwise.read_data(reference_folder() / "data" / path, **options)


def split(X, y, is_old):
    return X[is_old], y[is_old], X[~is_old], y[~is_old]


def first_rows(name, rows, start=0, new_rows=None, drop=()):
    """The file's own training part, or a stretch of it, and the rows that follow."""
    X, y = bagwise.read_data(data_path(name))
    own = slice(start, new_rows and start + rows + new_rows)
    X, y = X.drop(columns=list(drop))[own], y[own]
    return split(X, y, np.arange(len(y)) < rows)


def first_of_each_class(name):
    X, y = bagwise.read_data(name if name == "digits" else data_path(name))
    return split(
        X, y, (y.groupby(y, observed=True).cumcount() < y.map(y.value_counts()).astype(int) * 2 / 3)
    )


def above_median(name, rows, start=0):
    X, y = read(f"regression/{name}.arff.gz")
    X, y = X[start : start + rows * 3 // 2], y[start : start + rows * 3 // 2].astype(float)
    return split(X, y > y.median(), np.arange(len(y)) < rows)


def two_files(old, new, drop=(), shuffled=False):
    (X, y), (new_X, new_y) = read(f"field/{old}"), read(f"field/{new}")
    rows = np.random.default_rng(0).permutation(len(y)) if shuffled else np.arange(len(y))
    return X.drop(columns=list(drop)).iloc[rows], y.iloc[rows], new_X, new_y


def ai4i():
    X = pd.read_csv(reference_folder() / "data/field/ai4i.csv").iloc[:, :-5]
    return split(X, X.pop("Machine failure"), X.index < 5_000)


def sorted_with_an_id(name):
    X, y = bagwise.read_data(data_path(name))
    X, y, new_X, new_y = split(X, y, np.arange(len(y)) % 3 > 0)
    rows = np.argsort(y.cat.codes.to_numpy(), kind="stable")
    numbers = np.arange(len(y) + len(new_y))
    return (
        X.iloc[rows].assign(id=numbers[: len(y)]),
        y.iloc[rows],
        new_X.assign(id=numbers[len(y) :]),
        new_y,
    )


def repeated(name, how):
    """Two thirds of an independent set, repeated in some way and shuffled, and the other third."""
    rng, (X, y) = np.random.default_rng(0), bagwise.read_data(data_path(name))
    X, y, new_X, new_y = split(X, y, rng.random(len(y)) < 2 / 3)
    times = np.where(y == y.value_counts().idxmax(), 1, 3) if how == "oversampled" else 2
    rows = rng.permutation(np.repeat(np.arange(len(y)), times))
    X, y = X.iloc[rows].reset_index(drop=True), y.iloc[rows].reset_index(drop=True)
    if how in ("near", "key"):
        numeric = X.select_dtypes("number")
        noise = 0.03 if how == "near" else 0.5
        X[numeric.columns] += noise * numeric.std().to_numpy() * rng.normal(size=numeric.shape)
    if how == "key":
        X["account"], new_X = [f"A-{each}" for each in rows], new_X.assign(account="new")
    if how == "oversampled":  # The promise is for the mix of classes that the table has.
        times = np.where(new_y == new_y.value_counts().idxmax(), 1, 3)
        new = np.repeat(np.arange(len(new_y)), times)
        new_X, new_y = new_X.iloc[new], new_y.iloc[new]
    return X, y, new_X, new_y


DRIFTS = ("none", "random walk", "trend", "jumps")


def series(drift, seed, rows=1_500, dated=False):
    """Columns with a memory, and a class that follows them by weights that may change."""
    rng, n = np.random.default_rng([seed, DRIFTS.index(drift)]), rows * 4 // 3
    memory = rng.choice([0.9, 0.95, 0.98])
    slow = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=(n, 6)), axis=0)
    change = {
        "none": np.zeros((n, 5)),
        "random walk": 0.03 * rng.normal(size=(n, 5)).cumsum(axis=0),
        "trend": np.linspace(0, 1.5, n)[:, None] * rng.normal(size=5),
        "jumps": ((rng.random((n, 1)) < 0.003) * 0.6 * rng.normal(size=(n, 5))).cumsum(axis=0),
    }[drift]
    y = (slow[:, :5] * (rng.normal(size=5) + change)).sum(axis=1) + 0.7 * slow[:, 5] > 0
    X = pd.DataFrame(slow[:, :5]).add_prefix("x")
    if dated:
        X["when"] = pd.date_range("2024-01-01", periods=n, freq="h")
    return split(X, pd.Series(1 * y), np.arange(n) < rows)


def people(seed, key=None):
    """Each person has habits in every column, and a leaning to one class."""
    rng = np.random.default_rng(seed)
    n_people = rng.choice([30, 60, 200])
    person = np.sort(rng.integers(2 * n_people, size=2_400))
    X = rng.normal(size=(2 * n_people, 8))[person] + 0.5 * rng.normal(size=(len(person), 8))
    y = X[:, :3].sum(axis=1) + 1.5 * rng.normal(size=2 * n_people)[person] > 0
    X, rows = pd.DataFrame(X).add_prefix("x"), np.arange(len(person))
    if key:
        X[key], rows = rng.permutation(2 * n_people)[person], rng.permutation(rows)
    return split(X.iloc[rows], pd.Series(1 * y).iloc[rows], person[rows] < n_people)


def generated(seeds):
    cases = {}
    for seed in seeds:
        for drift in DRIFTS:
            cases[f"series, {drift}, {seed}"] = partial(series, drift, seed)
            cases[f"dated series, {drift}, {seed}"] = partial(
                series, drift, seed + 1000, dated=True
            )
        for key in (None, "patient", "k"):
            cases[f"people, {key or 'no key'}, {seed}"] = partial(people, seed, key)
    return cases


occupancy = partial(two_files, "occupancy/datatraining.txt")
activity = partial(two_files, "activity/train.csv", "activity/test.csv")

TUNING = {
    "occupancy, third file": partial(
        two_files, "occupancy/datatest2.txt", "occupancy/datatest.txt"
    ),
    "occupancy, second file, no date": partial(
        two_files, "occupancy/datatest.txt", "occupancy/datatest2.txt", ["date"]
    ),
    "activity, test file, no user": partial(
        two_files, "activity/test.csv", "activity/train.csv", ["user"]
    ),
    "sonar": partial(first_of_each_class, "sonar"),
    "vowel, no speaker": partial(first_rows, "vowel", 528, drop=["Speaker Number"]),
    "page-blocks": partial(first_rows, "page-blocks", 3_600),
    "digits": partial(first_of_each_class, "digits"),
    "covertype from 100,000": partial(first_rows, "covertype", 3_000, 100_000, 1_000),
    "covertype from 400,000": partial(first_rows, "covertype", 3_000, 400_000, 1_000),
    "cal-housing, first": partial(above_median, "cal-housing", 3_000),
    "abalone": partial(above_median, "abalone", 2_700),
    "heart-c twice": partial(repeated, "heart-c", "twice"),
    "vehicle, near copies": partial(repeated, "vehicle", "near"),
    "credit-a with a key": partial(repeated, "credit-a", "key"),
    "liver-disorders oversampled": partial(repeated, "liver-disorders", "oversampled"),
}
FIELD = {
    "occupancy": partial(occupancy, "occupancy/datatest2.txt"),
    "occupancy, no date": partial(occupancy, "occupancy/datatest.txt", ["date"]),
    "occupancy, shuffled": partial(occupancy, "occupancy/datatest.txt", shuffled=True),
    "activity": activity,
    "activity, no user": partial(activity, ["user"]),
    "activity, shuffled": partial(activity, shuffled=True),
    "ai4i": ai4i,
    "vowel": partial(first_rows, "vowel", 528),
    "optdigits": partial(first_rows, "optdigits", 3_823),
    "spambase": partial(first_of_each_class, "spambase"),
    "covertype from 250,000": partial(first_rows, "covertype", 3_000, 250_000, 1_000),
    "cal-housing": partial(above_median, "cal-housing", 3_000, 10_000),
    "credit-g with a key": partial(repeated, "credit-g", "key"),
    "credit-g, near copies": partial(repeated, "credit-g", "near"),
    "diabetes, sorted, with an id": partial(sorted_with_an_id, "diabetes"),
    "diabetes twice": partial(repeated, "diabetes", "twice"),
    "diabetes oversampled": partial(repeated, "diabetes", "oversampled"),
}
UNTOUCHED = {
    "occupancy, backwards": partial(
        two_files, "occupancy/datatest2.txt", "occupancy/datatraining.txt"
    ),
    "activity, 10 people": partial(two_files, "activity/test.csv", "activity/train.csv"),
    "covertype from 20,000": partial(first_rows, "covertype", 3_000, 20_000, 1_000),
    "covertype from 330,000": partial(first_rows, "covertype", 3_000, 330_000, 1_000),
    "covertype from 520,000": partial(first_rows, "covertype", 3_000, 520_000, 1_000),
    "cal-housing from 5,000": partial(above_median, "cal-housing", 3_000, 5_000),
    "cal-housing from 15,000": partial(above_median, "cal-housing", 3_000, 15_000),
    "vowel, 11 speakers": partial(first_rows, "vowel", 726, drop=["Speaker Number"]),
    "yeast twice": partial(repeated, "yeast", "twice"),
    "ionosphere, near copies": partial(repeated, "ionosphere", "near"),
    "cmc with a key": partial(repeated, "cmc", "key"),
    "colic oversampled": partial(repeated, "colic", "oversampled"),
}
