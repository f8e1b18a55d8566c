"""Compiling exported C with the user's compiler, and calling it."""

import ctypes
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from bagwise.arrays import Array
from bagwise.errors import InputError
from bagwise.export.c_text import c_name

Loaded = tuple[Callable[[Array], tuple[Array, ...]], Array, int]


def find_compiler() -> list[str]:
    commands = [os.environ["CC"]] if os.environ.get("CC", "").strip() else ["cc", "gcc", "clang"]
    for command in map(_words, commands):
        if shutil.which(command[0]):
            return command
    raise InputError(
        f"Verifying C needs a compiler, and {' or '.join(commands)} was not found. Install gcc "
        "or clang, name yours in the variable CC, or export without verifying."
    )


def _words(command: str) -> list[str]:
    """Split as a shell does, except that on Windows a backslash is part of a path."""
    return shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)


def load_c(source: Path, n_classes: int, real: type[Any]) -> Loaded:
    """What a target's `load` returns, for a file whose rows are of the type `real`."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        library, size = compile_c(source, Path(folder))
        predict_rows = ctypes.CDLL(str(library))[f"{c_name(source)}_predict_rows"]
    n_results = 2 if n_classes else 1
    predict_rows.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_void_p] * n_results]
    predict_rows.restype = None

    def run(rows: Array) -> tuple[Array, ...]:
        rows = np.ascontiguousarray(rows, dtype=real)
        codes, proba = np.empty(len(rows), dtype=np.intc), np.empty((len(rows), n_classes), real)
        results = (codes, proba) if n_classes else (np.empty(len(rows), real),)
        predict_rows(rows.ctypes.data, len(rows), *(each.ctypes.data for each in results))
        return results

    return run, np.arange(n_classes), size


def compile_c(source: Path, folder: Path) -> tuple[Path, int]:
    """Build a shared library in `folder`. Return it with the size of the model's object file."""
    compiled, library = folder / "model.o", folder / "model.so"
    for arguments in (
        ["-std=c99", "-O2", "-fPIC", "-c", "-x", "c", source.resolve(), "-o", compiled],
        ["-shared", compiled, "-o", library, "-lm"],
    ):
        command = [*find_compiler(), *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise InputError(f"`{shlex.join(command)}` failed:\n{done.stderr[-2000:]}")
    return library, compiled.stat().st_size
