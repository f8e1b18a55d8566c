"""The compact C target, for microcontrollers, and what it takes of their flash and stack.

The code does not depend on the model, so its size is a constant and the rest can be counted.
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array
from bagwise.ensemble.model import Ensemble
from bagwise.export.c_compiler import Loaded, load_c
from bagwise.export.c_model import CModel, c_model
from bagwise.export.c_text import c_name
from bagwise.export.offsets import column_offsets, shifted_trees
from bagwise.export.packed_trees import WHOLE_LEAF, leaf_grid, leaf_parts
from bagwise.learners.common.float32 import as_singles, single_thresholds
from bagwise.learners.refined.layout import CODE_BYTES
from bagwise.learners.tree.nodes import TreeMembers
from bagwise.table.schema import Schema
from bagwise.table.table import Table


class LinkedSize(NamedTuple):
    """Bytes, once linked for a Cortex-M4F."""

    flash: int
    stack: int


# The instructions and the stack frames, from GCC 12 at -Os. The flash has a few percent to
# spare, for other versions. tests/export/test_flash.py checks them by linking.
_CODE = {
    "trees": LinkedSize(990, 128),
    "trees, subsets": LinkedSize(1020, 136),
    "trees, number": LinkedSize(640, 100),
    "trees, subsets, number": LinkedSize(680, 100),
    "refined": LinkedSize(CODE_BYTES[False], 96),
    "refined, categories": LinkedSize(CODE_BYTES[True], 104),
    "softmax": LinkedSize(880, 116),
    "pairs": LinkedSize(880, 96),
    "sigmoid": LinkedSize(980, 96),
    "identity, number": LinkedSize(460, 60),
    "sigmoid, number": LinkedSize(710, 76),
    "bayes": LinkedSize(1390, 148),
}
_CALIBRATION = LinkedSize(236, 24)


def encode(ensemble: Ensemble, path: Path, names: bool = False) -> bytes:
    model = c_model(ensemble, compact=True)
    return model.source(ensemble, c_name(path), names=names, footprint=_footprint(model, ensemble))


def load(path: Path, schema: Schema) -> Loaded:
    run, labels, size = load_c(path, schema.n_classes, np.float32)
    return lambda rows: run(_as_given(rows)), labels, size


def footprint(ensemble: Ensemble) -> LinkedSize:
    return _footprint(c_model(ensemble, compact=True), ensemble)


def as_compact(ensemble: Ensemble, table: Table) -> tuple[Ensemble, Table]:
    """A model and rows with the rounding of compact C, to foresee its predictions.

    That is float32 for the rows and thresholds, and whole parts for the leaves. The finer rounding
    of weights, and of the shares that a blank takes, is left out.
    """
    offsets = column_offsets(ensemble)
    values = _as_given(table.values - offsets[:, None]).astype(np.float64)
    if not isinstance(ensemble.members, TreeMembers):
        return ensemble, replace(table, values=values + offsets[:, None])
    members = shifted_trees(ensemble.members, ensemble.schema, offsets)
    exact = members.keys.values
    keys = members.keys._replace(values=np.where(np.isinf(exact), exact, single_thresholds(exact)))
    if ensemble.schema.is_regression:
        lowest, step = leaf_grid(members)
        leaves = lowest + step * np.rint((members.leaves.values - lowest) / step)
    else:
        leaves = leaf_parts(members.leaves.values) / WHOLE_LEAF
    members = replace(members, keys=keys, leaves=members.leaves._replace(values=leaves))
    return replace(ensemble, members=members), replace(table, values=values)


def _as_given(values: Array) -> Array:
    return np.where(np.isinf(values), values, as_singles(values)).astype(np.float32)


def _footprint(model: CModel, ensemble: Ensemble) -> LinkedSize:
    code, fields = _CODE[model.code], model.fields.values()
    struct = 0
    for size in sorted(4 if each.ndim else each.itemsize for each in fields):
        struct = _padded(struct, size) + size
    tables = sum(_padded(each.nbytes, 4) for each in fields if each.ndim)
    scratch = _padded(4 * (model.n_numbers + model.n_indices), 8)
    if ensemble.calibration:
        code = LinkedSize(code.flash + _CALIBRATION.flash, code.stack + _CALIBRATION.stack)
        scratch += _padded(4 * ensemble.schema.n_classes, 8)
    return LinkedSize(code.flash + struct + tables, code.stack + scratch)


def _padded(n_bytes: int, multiple: int) -> int:
    return -(-n_bytes // multiple) * multiple
