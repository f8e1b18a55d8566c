"""An ensemble of trees as an ONNX model: the tables from here, the graph from the template."""

import json
from collections.abc import Callable
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from bagwise import __version__
from bagwise.arrays import Array, Floats
from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError
from bagwise.export.binary_trees import BinaryTrees, binary_trees, narrowest
from bagwise.table.schema import Schema

SUFFIXES: tuple[str, ...] = (".onnx",)
_OPSET, _IR_VERSION = 20, 9
_MAX_TABLE_BYTES = 2_000_000_000  # A protocol buffer holds 2 GiB.
_PATHS_IN_CACHE = 8_192
_MOST_PROBABILITIES = 1_000_000  # held for the paths of one block of rows
_LARGEST = np.finfo(np.float64).max


def check_tools(verify: bool) -> None:
    for package in ("onnx", "onnxruntime") if verify else ("onnx",):
        if find_spec(package) is None:
            raise InputError(f"This needs {package}. Try: pip install {package}")


def load(path: Path, schema: Schema) -> tuple[Callable[[Floats], Any], Array, None]:
    session = onnx_session(path)
    return lambda rows: session.run(None, {"X": rows}), _class_labels(schema), None


def onnx_session(model: Path | bytes) -> Any:
    """A session on one thread."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def encode(ensemble: Ensemble, path: Path) -> bytes:
    import onnx

    schema = ensemble.schema
    tables = _tables(ensemble, binary_trees(ensemble))
    if sum(table.nbytes for table in tables.values()) > _MAX_TABLE_BYTES:
        raise InputError("The model is past ONNX's limit of 2 GB. Fit one with fewer members.")
    text = files("bagwise.export").joinpath("templates/trees.onnxtxt").read_text("ascii")
    graph = onnx.parser.parse_graph(text)
    graph.initializer.extend(onnx.numpy_helper.from_array(a, name) for name, a in tables.items())
    graph.input[0].type.tensor_type.shape.dim[1].dim_value = schema.n_columns
    graph.output[1].type.tensor_type.shape.dim[1].dim_value = schema.n_classes
    if tables["class_labels"].dtype == object:
        graph.output[0].type.tensor_type.elem_type = onnx.TensorProto.STRING
    model = onnx.helper.make_model(
        graph,
        opset_imports=[onnx.helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="bagwise",
        producer_version=__version__,
        doc_string="X follows the metadata's columns. A category is its place in its column's "
        "list, a date is days since 1970, and a missing or unseen value is NaN.",
    )
    names = {
        "columns": schema.names,
        "categories": {each.name: each.categories for each in schema.columns if each.categories},
        "classes": schema.classes,
    }
    onnx.helper.set_model_props(model, {key: json.dumps(each) for key, each in names.items()})
    return model.SerializeToString()


def _class_labels(schema: Schema) -> Array:
    """What the output `label` holds: integers if all classes are, and otherwise text."""
    if all(type(label) is int and abs(label) < 2**63 for label in schema.classes):
        return np.array(schema.classes, dtype=np.int64)
    texts = [str(label).encode(errors="backslashreplace").decode() for label in schema.classes]
    return np.array(texts, dtype=object)


def _tables(ensemble: Ensemble, trees: BinaryTrees) -> dict[str, Array]:
    schema, n_leaves, n_used = ensemble.schema, len(trees.leaves), len(trees.used)
    arities = schema.arities[trees.used]
    tables = {
        "narrow_used": trees.used,
        "narrow_roots": trees.roots,
        "narrow_columns": narrowest(np.append([n_used] * n_leaves, trees.columns[n_leaves:])),
        "narrow_cuts": trees.cuts,
        "narrow_branches": trees.branches.ravel(),
        "narrow_shares": trees.shares.ravel(),
        "narrow_leaves": trees.leaves,
        "cut_values": trees.cut_values,
        "fractions": trees.fractions,
        "depth": trees.depth,
        "row_length": n_used + 1,
        "one_more_column": [0, 0, 0, 1],
        "is_numeric": arities == 0,
        "lowest": np.where(arities == 0, -_LARGEST, 0),
        "highest": np.where(arities == 0, _LARGEST, arities - 1),
        "nan": np.nan,
        "most_rows": [max(1, _PATHS_IN_CACHE // len(ensemble))],
        "most_paths": _MOST_PROBABILITIES / (len(ensemble) * schema.n_classes),
        "path_growth": _path_growth(trees),
        "votes": ensemble.votes,
        "member_weights": ensemble.weights[:, None, None],
        "weight_sum": np.cumsum(ensemble.weights)[-1],
        "class_weights": np.ones(schema.n_classes)
        if ensemble.class_weights is None
        else ensemble.class_weights,
        "class_labels": _class_labels(schema),
    }
    return {name: np.asarray(table) for name, table in tables.items()}


def _path_growth(trees: BinaryTrees) -> Floats:
    """The log of the factor by which a blank in each column multiplies a row's paths, roughly.

    A complete row has one path a member and a blank row has one a leaf. Between the two, each
    column counts by its share of the tests.
    """
    tests = np.bincount(trees.columns[len(trees.leaves) :], minlength=len(trees.used))
    return np.log1p(tests.sum() / len(trees.roots)) * tests / max(1, tests.sum())
