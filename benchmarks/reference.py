"""The reference folder: public data sets and WEKA's recorded predictions."""

import json
import os
from functools import cache
from pathlib import Path

import numpy as np

import bagwise
from bagwise.table.encode import make_table


def reference_folder():
    if not os.environ.get("BAGWISE_REFERENCE"):
        raise SystemExit("Set BAGWISE_REFERENCE to the folder of reference data.")
    return Path(os.environ["BAGWISE_REFERENCE"])


def public_names():
    return sorted(path.stem for path in (reference_folder() / "data/public").glob("*.arff"))


FIELD = {
    "telco": "telco.csv",
    "mammography": "mammography.csv",
    "occupancy": "occupancy/datatraining.txt",
    "activity": "activity/train.csv",
}


def data_path(name):
    if name in FIELD:
        return reference_folder() / "data/field" / FIELD[name]
    public = reference_folder() / f"data/public/{name}.arff"
    return public if public.exists() else reference_folder() / f"data/large/{name}.arff.gz"


@cache
def load_table(name):
    return make_table(*bagwise.read_data(data_path(name)))


@cache
def load_frame(name):
    """X and y, without the columns that say who or when."""
    X, y = bagwise.read_data(data_path(name))
    return (X.drop(columns=["user", "date"], errors="ignore") if name in FIELD else X), y


def sample(name, rows, seed, most_others=4_000):
    """A random sample of a set, and other rows of it to test on: X, y, new X, new y."""
    X, y = load_frame(name)
    order = np.random.default_rng(seed).permutation(len(y))
    drawn, others = order[:rows], order[rows : rows + most_others]
    return X.iloc[drawn], y.iloc[drawn], X.iloc[others], y.iloc[others]


def cached(folder, key, compute):
    """Keep a result as JSON, so that a long benchmark resumes."""
    path = Path(folder, f"{key}.json")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(compute()))
    return json.loads(path.read_text())


@cache
def recorded(kind):
    """WEKA's "single" or "bagged" results, by learner and then by data set."""
    results = {}
    for line in (reference_folder() / f"weka/{kind}.jsonl").read_text().splitlines():
        record = json.loads(line)
        results.setdefault(record["learner"], {})[record["data"]] = record
    return results
