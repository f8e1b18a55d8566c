"""The text of a C file: its names, its tables, and the code from a template."""

import re
from collections.abc import Iterable
from pathlib import Path
from string import ascii_letters, digits
from typing import Any

import numpy as np

from bagwise import __version__
from bagwise.analysis.calibration import KNEE
from bagwise.arrays import Array
from bagwise.ensemble.model import Ensemble
from bagwise.errors import counted
from bagwise.export.binary_trees import narrowest
from bagwise.export.templating import render
from bagwise.files import PathLike
from bagwise.learners.registry import registered_name

_LINE_LENGTH = 100
_LONGEST_LITERAL = 4095  # What C99 promises that a compiler can take.
# Left out: quotes, the backslash, the ? of trigraphs, and the * of comments.
_PLAIN_BYTES = frozenset(f"{ascii_letters}{digits} !#$%&()+,-./:;<=>@[]^_{{|}}~".encode())


def c_name(path: PathLike) -> str:
    """The prefix of every name in the file, so that a program can hold several models."""
    name = "_".join(re.findall("[a-z0-9]+", Path(path).stem.lower()))
    return name if name[:1].isalpha() else f"model_{name}".rstrip("_")


def c_file(template: str, ensemble: Ensemble, name: str, **values: Any) -> bytes:
    """`values` include `compact`, `names` and `libm`."""
    schema = ensemble.schema
    first_categories = narrowest(np.cumsum([0, *schema.arities]))
    return render(
        f"{template}.c.in",
        name=name,
        NAME=name.upper(),
        real="float" if values["compact"] else "double",
        bits="uint32_t" if values["compact"] else "uint64_t",
        version=__version__,
        summary=counted(len(ensemble), f"{registered_name(ensemble.recipe.learner)} member"),
        calibration=ensemble.calibration
        and [f"{each:.9e}{'f' * values['compact']}" for each in (*ensemble.calibration, KNEE)],
        n_columns=schema.n_columns,
        n_classes=schema.n_classes,
        regression=schema.is_regression,
        column_names=_numbered([name] for name in schema.names),
        class_names=_numbered([label] for label in schema.classes),
        category_names=_numbered(column.categories or () for column in schema.columns),
        first_categories=c_table(f"{name}_first_categories", first_categories),
        **values,
    ).encode()


def c_table(name: str, array: Array, attribute: str = "") -> str:
    shape = "".join(f"[{length}]" for length in array.shape)
    cells = wrapped(map(braced, array.tolist()) if array.ndim == 2 else c_numbers(array))
    return f"static const {c_type(array)} {name}{shape}{attribute} = {{\n{cells}\n}};"


def c_numbers(array: Array) -> list[str]:
    if array.dtype == np.float32:
        return [f"{number!s}f" for number in array]
    return [
        f"{number}u" if number >= 2**31 and array.dtype.kind == "u" else repr(number)
        for number in array.tolist()
    ]


def c_type(array: Array) -> str:
    return {"float64": "double", "float32": "float"}.get(array.dtype.name, f"{array.dtype.name}_t")


def braced(numbers: list[int]) -> str:
    return "{" + ",".join(map(str, numbers)) + "}"


def _numbered(groups: Iterable[Iterable[object]]) -> str:
    """Each group of texts on lines of its own, after its number."""
    return "\n".join(
        wrapped(map(_literal, texts), f"    /* {number} */")
        for number, texts in enumerate(groups)
        if texts
    )


def wrapped(cells: Iterable[str], line: str = "   ") -> str:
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
    return "(const char[]){\n" + wrapped(f"'{char}'" for char in chars) + " 0}"
