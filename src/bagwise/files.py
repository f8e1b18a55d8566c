"""Writing a file so that a failure leaves the old one in place."""

import errno
import os
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bagwise.errors import InputError

PathLike = str | os.PathLike[str]

_NO_SPACE = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
_unfinished: set[Path] = set()


def check_writable(path: PathLike) -> None:
    """Refuse an unwritable output path early, before any long computation."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"Cannot write '{target}': it is a folder.")
    if target.exists() and not target.is_file():
        return  # A device, such as /dev/null or NUL, whose folder does not matter.
    if not target.parent.is_dir():
        raise InputError(f"Cannot write '{target}': there is no folder '{target.parent}'.")
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"Cannot write '{target}': the folder is read-only.")


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[object]) -> None:
    """Refuse outputs that are unwritable or would overwrite one another or an input's file."""
    paths = [each for each in inputs if isinstance(each, str | os.PathLike)]
    # The readers expand ~ in a path, so do the same here.
    taken = [Path(os.path.expanduser(each)).resolve() for each in paths]  # noqa: PTH111
    for output in outputs:
        if output is not None:
            check_writable(output)
            path = Path(output).resolve()
            if any(_is_same(path, each) for each in taken):
                raise InputError(
                    f"Writing '{output}' would replace the input, or another output. "
                    "Choose another name."
                )
            taken.append(path)


def _is_same(path: Path, other: Path) -> bool:
    if path.exists() and other.exists():
        return path.samefile(other)
    # macOS ignores case in file names, but Path does so only on Windows.
    return path == other or (sys.platform == "darwin" and str(path).lower() == str(other).lower())


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path, with the same suffix, that takes the place of `path` on success."""
    check_writable(path)
    target = Path(path).resolve()
    scratch = target.parent / f".bagwise-{uuid.uuid4().hex}{Path(path).suffix}"
    _unfinished.add(scratch)
    try:
        if target.exists() and not target.is_file():
            yield Path(path)  # A device or a pipe must be written to, not replaced.
            return
        scratch.touch(0o600 if target.exists() else 0o666)  # The old file may be private.
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            with suppress(OSError, AttributeError):  # Windows has no chown.
                os.chown(scratch, -1, target.stat().st_gid)
            with suppress(OSError):  # Some file systems have no modes.
                shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        if error.errno in _NO_SPACE or str(error.filename) == str(scratch):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        with suppress(OSError):
            scratch.unlink()
        _unfinished.discard(scratch)


def discard_unfinished() -> None:
    """Remove the scratch files of every thread, before an exit that runs no `finally`."""
    for scratch in _unfinished.copy():
        with suppress(OSError):
            scratch.unlink()


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")
