"""The reference folder: public data sets and WEKA's recorded predictions."""

import json
import os
from functools import cache
from pathlib import Path

import bagwise
from bagwise.table.encode import make_table


def reference_folder():
    if not os.environ.get("BAGWISE_REFERENCE"):
        raise SystemExit("Set BAGWISE_REFERENCE to the folder of reference data.")
    return Path(os.environ["BAGWISE_REFERENCE"])


def public_names():
    return sorted(path.stem for path in (reference_folder() / "data/public").glob("*.arff"))


def data_path(name):
    public = reference_folder() / f"data/public/{name}.arff"
    return public if public.exists() else reference_folder() / f"data/large/{name}.arff.gz"


@cache
def load_table(name):
    return make_table(*bagwise.read_data(data_path(name)))


@cache
def recorded(kind):
    """WEKA's "single" or "bagged" results, by learner and then by data set."""
    results = {}
    for line in (reference_folder() / f"weka/{kind}.jsonl").read_text().splitlines():
        record = json.loads(line)
        results.setdefault(record["learner"], {})[record["data"]] = record
    return results
