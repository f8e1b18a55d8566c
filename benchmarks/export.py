"""Bagged c45 as a model file, in C and in ONNX, beside as many of scikit-learn's trees.

Times are CPU time on one thread: the best of several rounds, taken in turn. The batch is the set's
own rows, drawn with replacement. A single row is called from Python, which adds its overhead.
"""

import pickle
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from skl2onnx import to_onnx
from sklearn.ensemble import RandomForestClassifier

from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.schemes import Recipe
from bagwise.export.exporting import TARGETS, export_ensemble
from bagwise.export.onnx import onnx_session
from bagwise.learners.registry import native_learner
from bagwise.model_file.file import model_bytes
from benchmarks.reference import load_table


def one_hot(table):
    """The table as scikit-learn's trees take it, with a column for each category."""
    columns = [
        cells[:, None] == np.arange(arity) if arity else cells[:, None]
        for cells, arity in zip(table.values, table.schema.arities, strict=True)
    ]
    return np.hstack(columns).astype(np.float32)


def peer(table, members):
    """Bagged trees as a forest that sees all columns, which becomes one fused ONNX operator."""
    X = one_hot(table)
    forest = RandomForestClassifier(members, max_features=None, random_state=0).fit(X, table.y)
    converted = to_onnx(forest, X[:1], options={"zipmap": False}).SerializeToString()
    session = onnx_session(converted)
    return X, lambda rows: session.run(None, {"X": rows}), len(pickle.dumps(forest)), len(converted)


def seconds(run, batches):
    started = time.thread_time()
    for batch in batches:
        run(batch)
    return (time.thread_time() - started) / sum(map(len, batches))


@click.command(help=__doc__)
@click.argument("name", default="credit-g")
@click.option("--learner", default="c45")
@click.option("--members", default=25)
@click.option("--rows", default=20_000, help="Rows in the batch.")
@click.option("--rounds", default=7)
def main(name, learner, members, rows, rounds):
    table = load_table(name)
    model = fit_ensemble(Recipe(native_learner(learner)), table, members, seed=0)
    their_rows, run_theirs, pickled, their_bytes = peer(table, members)
    saved = model_bytes(model)
    print(f"model file {saved:,} bytes, scikit-learn's pickle {pickled:,}: {saved / pickled:.3f}")
    with TemporaryDirectory() as folder:
        source, graph = Path(folder, "model.c"), Path(folder, "model.onnx")
        in_c, in_onnx = (export_ensemble(model, path, verify=table) for path in (source, graph))
        run_c = TARGETS["c"].load(source, table.schema)[0]
        run_onnx = TARGETS["onnx"].load(graph, table.schema)[0]
    print(f"changed labels: {in_c.changed_labels} in C, {in_onnx.changed_labels} in ONNX")
    print(f"C source {in_c.bytes:,} bytes; the table below has it compiled with -O2")
    drawn, our_rows = np.random.default_rng(0).integers(table.n_rows, size=rows), table.values.T
    entrants = {
        "scikit-learn in onnxruntime": (run_theirs, their_rows[drawn], their_bytes),
        "bagwise in C": (run_c, np.ascontiguousarray(our_rows[drawn]), in_c.compiled_bytes),
        "bagwise in onnxruntime": (run_onnx, np.ascontiguousarray(our_rows[drawn]), in_onnx.bytes),
    }
    timings = [
        [(seconds(run, [X]), seconds(run, list(X[:300, None]))) for run, X, _ in entrants.values()]
        for _ in range(rounds)
    ]
    best = np.min(timings, axis=0) * 1e6
    print(f"{'':28}{'bytes':>11}{'us a row':>10}{'speed':>8}{'us for one row':>16}")
    for (label, (*_, size)), (batch, single) in zip(entrants.items(), best, strict=True):
        print(f"{label:28}{size:11,}{batch:10.3f}{best[0, 0] / batch:7.2f}x{single:16.1f}")


if __name__ == "__main__":
    main()
