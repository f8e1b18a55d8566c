"""Running an exported file as its users will: through the C compiler, or in onnxruntime."""

import ctypes
import os
import shlex
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.errors import InputError
from bagwise.export.c_source import c_name

Runner = Callable[[Floats], tuple[Array, Floats]]
"""From C-ordered (rows, columns) to the labels, as the format gives them, and the probabilities."""


def find_compiler() -> list[str]:
    commands = [os.environ["CC"]] if os.environ.get("CC", "").strip() else ["cc", "gcc", "clang"]
    for command in map(shlex.split, commands):
        if shutil.which(command[0]):
            return command
    raise InputError(
        f"Verifying C needs a compiler, and {' or '.join(commands)} was not found. Install gcc "
        "or clang, name yours in the variable CC, or export without verifying."
    )


def compile_c(source: Path, folder: Path, *flags: str) -> tuple[Path, int]:
    """Build a shared library in `folder`. Return it with the size of the model's object file."""
    compiled, library = folder / "model.o", folder / "model.so"
    for arguments in (
        ["-std=c99", "-O2", "-fPIC", *flags, "-c", "-x", "c", source.resolve(), "-o", compiled],
        ["-shared", compiled, "-o", library],
    ):
        command = [*find_compiler(), *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise InputError(f"`{shlex.join(command)}` failed:\n{done.stderr[-2000:]}")
    return library, compiled.stat().st_size


def c_runner(source: Path, library: Path, n_classes: int) -> Runner:
    predict_rows = ctypes.CDLL(str(library))[f"{c_name(source)}_predict_rows"]
    predict_rows.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p, ctypes.c_void_p]
    predict_rows.restype = None

    def run(rows: Floats) -> tuple[Array, Floats]:
        classes, proba = np.empty(len(rows), dtype=np.intc), np.empty((len(rows), n_classes))
        predict_rows(rows.ctypes.data, len(rows), classes.ctypes.data, proba.ctypes.data)
        return classes, proba

    return run


def onnx_session(model: Path | bytes) -> Any:
    """A session on one thread."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def onnx_runner(path: Path) -> Runner:
    session = onnx_session(path)
    return lambda rows: session.run(["label", "probabilities"], {"X": rows})
