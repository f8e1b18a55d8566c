"""An ensemble of trees as one C99 file: the tables from here, the code from the template."""

import ctypes
import math
import re
from collections.abc import Callable, Iterable
from importlib.resources import files
from pathlib import Path
from string import Template, ascii_letters, digits
from tempfile import TemporaryDirectory

import numpy as np

from bagwise import __version__
from bagwise.arrays import Array, Floats, Ints
from bagwise.ensemble.model import Ensemble
from bagwise.errors import counted
from bagwise.export.binary_trees import BinaryTrees, binary_trees, narrowest
from bagwise.export.c_compiler import compile_c, find_compiler
from bagwise.files import PathLike
from bagwise.learners.registry import registered_name
from bagwise.table.schema import Schema

SUFFIXES: tuple[str, ...] = (".c", ".h")
_LINE_LENGTH = 100
_MOST_LANES = 16  # Trees traversed together. With more, most would wait for the deepest.
_LONGEST_LITERAL = 4095  # What C99 promises that a compiler can take.
# Left out: quotes, the backslash, the ? of trigraphs, and the * of comments.
_PLAIN_BYTES = frozenset(f"{ascii_letters}{digits} !#$%&()+,-./:;<=>@[]^_{{|}}~".encode())


def c_name(path: PathLike) -> str:
    """The prefix of every name in the file, so that a program can hold several models."""
    name = "_".join(re.findall("[a-z0-9]+", Path(path).stem.lower()))
    return name if name[:1].isalpha() else f"model_{name}".rstrip("_")


def check_tools(verify: bool) -> None:
    if verify:
        find_compiler()


def load(path: Path, schema: Schema) -> tuple[Callable[[Floats], tuple[Array, Floats]], Array, int]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        library, size = compile_c(path, Path(folder))
        predict_rows = ctypes.CDLL(str(library))[f"{c_name(path)}_predict_rows"]
    predict_rows.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p, ctypes.c_void_p]
    predict_rows.restype = None

    def run(rows: Floats) -> tuple[Array, Floats]:
        codes, proba = np.empty(len(rows), dtype=np.intc), np.empty((len(rows), schema.n_classes))
        predict_rows(rows.ctypes.data, len(rows), codes.ctypes.data, proba.ctypes.data)
        return codes, proba

    return run, np.arange(schema.n_classes), size


def encode(ensemble: Ensemble, path: Path) -> bytes:
    name, schema, trees = c_name(path), ensemble.schema, binary_trees(ensemble)
    first_cuts, cuts, ranks = _ranked_cuts(trees, schema.arities[trees.used])
    blank = narrowest(np.array(max(int(ranks.max()) + 2, schema.arities[trees.used].max())))
    tables = {
        "first_categories": narrowest(np.cumsum([0, *schema.arities])),
        "used": trees.used,
        "roots": trees.roots,
        "first_cuts": first_cuts,
        "cuts": cuts,
        "shares": trees.shares,
        "leaves": trees.leaves,
        "fractions": trees.fractions,
        "member_weights": ensemble.weights,
        "class_weights": np.ones(schema.n_classes)
        if ensemble.class_weights is None
        else ensemble.class_weights,
    }
    tests = zip(trees.columns.tolist(), ranks.tolist(), trees.branches.tolist(), strict=True)
    template = files("bagwise.export").joinpath("templates/trees.c.in").read_text("ascii")
    source = Template(template).substitute(
        name=name,
        NAME=name.upper(),
        version=__version__,
        summary=counted(len(ensemble), f"{registered_name(ensemble.recipe.learner)} member"),
        n_columns=schema.n_columns,
        n_classes=schema.n_classes,
        n_members=len(ensemble),
        n_used=len(trees.used),
        n_leaves=len(trees.leaves),
        depth=trees.depth,
        lanes=math.ceil(len(ensemble) / math.ceil(len(ensemble) / _MOST_LANES)),
        weighted=int((ensemble.weights != 1).any()),
        votes=int(ensemble.votes),
        weight_sum=float(np.cumsum(ensemble.weights)[-1]),
        column_names=_numbered([name] for name in schema.names),
        class_names=_numbered([label] for label in schema.classes),
        category_names=_numbered(column.categories or () for column in schema.columns),
        node_type=_c_type(narrowest(np.array(len(trees.columns) - 1))),
        column_type=_c_type(trees.columns),
        rank_type=_c_type(blank),
        blank=blank,
        tests=_wrapped(f"{{{column},{cut},{_braced(branch)}}}" for column, cut, branch in tests),
        tables="\n\n".join(_table(f"{name}_{part}", array) for part, array in tables.items()),
    )
    return source.encode()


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


def _table(name: str, array: Array) -> str:
    shape = "".join(f"[{length}]" for length in array.shape)
    cells = _wrapped(map(_braced if array.ndim == 2 else repr, array.tolist()))
    return f"static const {_c_type(array)} {name}{shape} = {{\n{cells}\n}};"


def _c_type(array: Array) -> str:
    return "double" if array.dtype.kind == "f" else f"{array.dtype.name}_t"


def _braced(numbers: list[int]) -> str:
    return "{" + ",".join(map(str, numbers)) + "}"


def _numbered(groups: Iterable[Iterable[object]]) -> str:
    """Each group of texts on lines of its own, after its number."""
    return "\n".join(
        _wrapped(map(_literal, texts), f"    /* {number} */")
        for number, texts in enumerate(groups)
        if texts
    )


def _wrapped(cells: Iterable[str], line: str = "   ") -> str:
    lines = []
    for cell in cells:
        if len(line) + len(cell) + 2 > _LINE_LENGTH and line.strip():
            lines.append(line)
            line = "   "
        line += f" {cell},"
    return "\n".join([*lines, line])


def _literal(label: object) -> str:
    """A user's text as UTF-8 in plain ASCII. An octal escape ends by itself, unlike a hex one."""
    encoded = str(label).encode(errors="backslashreplace")
    chars = [chr(byte) if byte in _PLAIN_BYTES else f"\\{byte:03o}" for byte in encoded]
    if len(chars) <= _LONGEST_LITERAL:
        return '"' + "".join(chars) + '"'
    return "(const char[]){\n" + _wrapped(f"'{char}'" for char in chars) + " 0}"
