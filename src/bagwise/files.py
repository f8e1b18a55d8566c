"""Writing a file so that a failure leaves the old one in place."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bagwise.errors import InputError

PathLike = str | os.PathLike[str]


def check_writable(path: PathLike) -> None:
    """Refuse an output path before the long work that would fill it."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"Cannot write '{target}': it is a folder.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write '{target}': there is no folder '{target.parent}'.")
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"Cannot write '{target}': the folder is read-only.")


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    """Also refuse an output that would destroy one of the command's other files."""
    taken = [Path(each).resolve() for each in inputs if each is not None]
    for output in outputs:
        if output is not None:
            check_writable(output)
            path = Path(output).resolve()
            if path in taken or any(
                path.exists() and each.exists() and path.samefile(each) for each in taken
            ):
                raise InputError(
                    f"Writing '{output}' would replace the input, or another output. "
                    "Choose another name."
                )
            taken.append(path)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path, with the same suffix, that takes the place of `path` on success."""
    check_writable(path)
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        yield Path(path)  # A device or a pipe must be written to, not replaced.
        return
    scratch = target.with_name(f".bagwise-{uuid.uuid4().hex}{Path(path).suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")
