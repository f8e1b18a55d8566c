"""Damage the released model files, seal them with a fresh checksum, then load and use them.

A model must be refused or be safe. Run under NUMBA_BOUNDSCHECK=1, so that a kernel which reads out
of bounds raises: `python -m tests.export.damage [TRIALS [LEARNER...]]`.
"""

import faulthandler
import json
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bagwise.errors import InputError
from bagwise.learners.registry import REGISTRY
from bagwise.model_file.container import pack, unpack
from bagwise.model_file.file import read_model
from bagwise.table.table import Table
from tests.export.ensembles import awkward_rows
from tests.export.released import FOLDER


def damaged_array(array, rng):
    if array.ndim and rng.random() < 0.15:
        axis = rng.integers(array.ndim)
        length = array.shape[axis]
        places = [range(length - 1), [], [*range(length)] * 2][rng.integers(3)]
        return array.take(np.array(places, dtype=int), axis)
    cells = array.flatten()
    if cells.size:
        place = rng.integers(cells.size)
        old = cells[place].item()
        if array.dtype.kind == "f":
            extremes = [np.nan, np.inf, -np.inf, 1e30, -1e30, 0.5]
        else:
            extremes = [127, 2**15 - 1, 2**31 - 1, -(2**31), 2**62]
        values = [0, 1, -1, old + 1, old - 1, cells.max().item() + 1, rng.choice(cells), *extremes]
        cells[place] = np.array(values[rng.integers(len(values))]).astype(array.dtype)
    return cells.reshape(array.shape)


def damaged_manifest(manifest, rng):
    """Keep the arrays, and give them a schema that they were not made for."""
    columns, classes = [dict(each) for each in manifest["columns"]], manifest["classes"]
    match rng.integers(4):
        case 0:
            classes = classes[:-1] if rng.integers(2) else [*classes, "more"]
        case 1:
            columns = columns[:-1] if rng.integers(2) else [*columns, columns[1] | {"name": "more"}]
        case _:
            arity = rng.choice([0, 1, 2, 3, 5, 300])
            columns[rng.integers(len(columns))]["categories"] = list(range(arity)) or None
    return manifest | {"columns": columns, "classes": classes}


def use(model, values, rng):
    schema = model.schema
    values = np.resize(values, (schema.n_columns, values.shape[1]))
    for cells, arity in zip(values, schema.arities, strict=True):
        if arity:
            cells[:] = np.where(np.isnan(cells), np.nan, rng.integers(arity, size=len(cells)))
    rows = Table(schema, values)
    assert model.proba(rows).shape == (rows.n_rows, schema.n_classes)
    assert model.members.proba(rows).shape == (len(model), rows.n_rows, schema.n_classes)


def try_learner(learner, trials, path):
    manifest, arrays = unpack(max(FOLDER.glob(f"format-*/{learner}.bagwise")))
    values, outcome = awkward_rows(60).values, {"refused": 0, "used": 0, "faults": []}
    for trial in range(trials):
        rng = np.random.default_rng(trial)
        if trial % 10:
            name = str(rng.choice(list(arrays)))
            pieces = pack(manifest, arrays | {name: damaged_array(arrays[name], rng)})
        else:
            name, pieces = "schema", pack(damaged_manifest(manifest, rng), arrays)
        path.write_bytes(b"".join(pieces))
        try:
            use(read_model(path), values, rng)
            outcome["used"] += 1
        except InputError:
            outcome["refused"] += 1
        except Exception as fault:
            outcome["faults"].append(f"trial {trial}, {name}: {fault!r}")
    return outcome


if __name__ == "__main__":
    faulthandler.enable()
    warnings.simplefilter("ignore", RuntimeWarning)
    trials, *learners = sys.argv[1:] or [200]
    with TemporaryDirectory() as folder:
        path = Path(folder, "damaged")
        outcomes = {each: try_learner(each, int(trials), path) for each in learners or REGISTRY}
    print(json.dumps(outcomes, indent=1))
