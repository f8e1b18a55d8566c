"""The exact C target: one C99 file that takes doubles and gives the model's own labels."""

import math
from pathlib import Path

import numpy as np

from bagwise.arrays import Array, Floats, Ints
from bagwise.ensemble.model import Ensemble
from bagwise.export.binary_trees import BinaryTrees, binary_trees, narrowest
from bagwise.export.c_compiler import Loaded, find_compiler, load_c
from bagwise.export.c_model import c_model, class_weights
from bagwise.export.c_text import braced, c_file, c_name, c_table, c_type, wrapped
from bagwise.export.exportable import form_of
from bagwise.table.schema import Schema

SUFFIXES: tuple[str, ...] = (".c", ".h")
_MOST_LANES = 16  # Trees traversed together. With more, most would wait for the deepest.


def check_tools(verify: bool) -> None:
    if verify:
        find_compiler()


def load(path: Path, schema: Schema) -> Loaded:
    return load_c(path, schema.n_classes, np.float64)


def encode(ensemble: Ensemble, path: Path) -> bytes:
    if form_of(ensemble) in ("trees", "refined"):
        return _tree_source(ensemble, c_name(path))
    return c_model(ensemble, compact=False).source(ensemble, c_name(path), names=True)


def _tree_source(ensemble: Ensemble, name: str) -> bytes:
    schema, trees = ensemble.schema, binary_trees(ensemble)
    first_cuts, cuts, ranks = _ranked_cuts(trees, schema.arities[trees.used])
    blank = narrowest(np.array(max(int(ranks.max()) + 2, schema.arities[trees.used].max())))
    tables = {
        "used": trees.used,
        "roots": trees.roots,
        "first_cuts": first_cuts,
        "cuts": cuts,
        "shares": trees.shares,
        "leaves": trees.leaves,
        "fractions": trees.fractions,
        "member_weights": trees.weights,
    }
    if schema.classes:
        tables["class_weights"] = class_weights(ensemble)
    tests = zip(trees.columns.tolist(), ranks.tolist(), trees.branches.tolist(), strict=True)
    n_trees = len(trees.roots)
    return c_file(
        "trees",
        ensemble,
        name,
        compact=False,
        names=True,
        libm=trees.step > 0,
        step=trees.step,
        n_members=n_trees,
        n_used=len(trees.used),
        n_leaves=len(trees.leaves),
        depth=trees.depth,
        lanes=math.ceil(n_trees / math.ceil(n_trees / _MOST_LANES)),
        weighted=int((trees.weights != 1).any()),
        votes=int(ensemble.votes),
        weight_sum=float(np.cumsum(trees.weights)[-1]),
        node_type=c_type(narrowest(np.array(len(trees.columns) - 1))),
        column_type=c_type(trees.columns),
        rank_type=c_type(blank),
        blank=blank,
        tests=wrapped(f"{{{column},{cut},{braced(branch)}}}" for column, cut, branch in tests),
        tables="\n\n".join(c_table(f"{name}_{part}", array) for part, array in tables.items()),
    )


def _ranked_cuts(trees: BinaryTrees, arities: Ints) -> tuple[Array, Floats, Array]:
    """Where each used column's cuts start, those cuts in order, and each node's rank among them.

    A value's rank is the number of cuts below it, so the trees need only compare small integers.
    A code is its own rank, and no code is above the cut that sets missing values apart.
    """
    values, numeric = trees.cut_values[trees.cuts], arities[trees.columns] == 0
    keys = trees.columns.astype(np.int64) * len(trees.cut_values) + trees.cuts
    distinct, indices = np.unique(keys[numeric], return_inverse=True)
    columns, cuts = np.divmod(distinct, len(trees.cut_values))
    firsts = np.searchsorted(columns, np.arange(len(arities) + 1))
    ranks = np.minimum(values, arities[trees.columns] - 1).clip(0).astype(np.int64)
    ranks[numeric] = indices - firsts[trees.columns[numeric]]
    return narrowest(firsts), np.append(trees.cut_values[cuts], 0), ranks  # C has no empty array.
