"""The ONNX target: a graph from a template, with the model's tables."""

import json
import re
from collections import Counter
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from bagwise import __version__
from bagwise.analysis.calibration import KNEE
from bagwise.arrays import Array, Floats
from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError
from bagwise.export.exportable import form_of
from bagwise.export.onnx_tables import bayes_tables, network_tables, tree_tables
from bagwise.export.templating import render
from bagwise.table.schema import Schema

SUFFIXES: tuple[str, ...] = (".onnx",)
_OPSET, _IR_VERSION = 20, 9
_MAX_TABLE_BYTES = 2_000_000_000  # A protocol buffer holds 2 GiB.
_OUTPUTS = {
    "classification": "int64[rows] label, double[rows, classes] probabilities",
    "regression": "double[rows] prediction",
}
_GRAPHS = {
    "trees": ("trees", tree_tables),
    "refined": ("trees", tree_tables),
    "network": ("network", network_tables),
    "bayes": ("bayes", bayes_tables),
}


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

    schema, (template, make_tables) = ensemble.schema, _GRAPHS[form_of(ensemble)]
    tables, switches = make_tables(ensemble)
    tables |= dict(
        zip((f"coefficient_{each}" for each in "abcde"), ensemble.calibration or (), strict=False)
    )
    tables |= {"knee": KNEE, "class_axis": [1]}
    switches |= {"regression": schema.is_regression, "outputs": _OUTPUTS[schema.task]}
    text = render(
        f"{template}.onnxtxt",
        votes=ensemble.votes,
        calibrated=bool(ensemble.calibration),
        **switches,
    )
    labels, uses = _class_labels(schema), Counter(re.findall(r"\w+", re.sub("#.*", "", text)))
    tables = {name: np.asarray(table) for name, table in tables.items() if uses[name]}
    tables |= {"class_labels": labels} if schema.classes else {}
    if sum(table.nbytes for table in tables.values()) > _MAX_TABLE_BYTES:
        raise InputError("The model is past ONNX's limit of 2 GB. Fit one with fewer members.")
    graph = onnx.parser.parse_graph(text)
    # onnxruntime warns of a constant that no node reads.
    for constant in [each for each in graph.initializer if uses[each.name] == 1]:
        graph.initializer.remove(constant)
    graph.initializer.extend(onnx.numpy_helper.from_array(a, name) for name, a in tables.items())
    graph.input[0].type.tensor_type.shape.dim[1].dim_value = schema.n_columns
    if schema.classes:
        graph.output[1].type.tensor_type.shape.dim[1].dim_value = schema.n_classes
        graph.output[0].type.tensor_type.elem_type = graph.initializer[-1].data_type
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
    """The output `label` holds booleans or integers if all classes are, and otherwise text."""
    if all(type(label) is bool for label in schema.classes):
        return np.array(schema.classes)
    if all(type(label) is int and abs(label) < 2**63 for label in schema.classes):
        return np.array(schema.classes, dtype=np.int64)
    texts = [str(label).encode(errors="backslashreplace").decode() for label in schema.classes]
    return np.array(texts, dtype=object)
