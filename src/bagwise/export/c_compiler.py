"""Compiling exported C with the user's compiler."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from bagwise.errors import InputError


def find_compiler() -> list[str]:
    commands = [os.environ["CC"]] if os.environ.get("CC", "").strip() else ["cc", "gcc", "clang"]
    for command in map(shlex.split, commands):
        if shutil.which(command[0]):
            return command
    raise InputError(
        f"Verifying C needs a compiler, and {' or '.join(commands)} was not found. Install gcc "
        "or clang, name yours in the variable CC, or export without verifying."
    )


def compile_c(source: Path, folder: Path) -> tuple[Path, int]:
    """Build a shared library in `folder`. Return it with the size of the model's object file."""
    compiled, library = folder / "model.o", folder / "model.so"
    for arguments in (
        ["-std=c99", "-O2", "-fPIC", "-c", "-x", "c", source.resolve(), "-o", compiled],
        ["-shared", compiled, "-o", library],
    ):
        command = [*find_compiler(), *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise InputError(f"`{shlex.join(command)}` failed:\n{done.stderr[-2000:]}")
    return library, compiled.stat().st_size
