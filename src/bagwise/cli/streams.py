"""Standard output and error in UTF-8, which survive a closed pipe."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, TextIO


class _Stream:
    """A closed pipe must not stop a command that has files to write, so its text is dropped."""

    def __init__(self, stream: TextIO) -> None:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._unless_closed():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._unless_closed():
            self._stream.flush()

    @contextmanager
    def _unless_closed(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if not is_closed_pipe(error):
                raise
            with Path(os.devnull).open("wb") as nowhere:  # Python flushes once more at exit.
                os.dup2(nowhere.fileno(), self._stream.fileno())


def is_closed_pipe(error: OSError) -> bool:
    """Windows reports one as an invalid argument."""
    on_windows = os.name == "nt" and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or on_windows


@contextmanager
def tolerant_streams() -> Iterator[None]:
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere:  # For `>&-`, which leaves None.
        out: Any = _Stream(sys.stdout or nowhere)
        err: Any = _Stream(sys.stderr or nowhere)
        with redirect_stdout(out), redirect_stderr(err):
            try:
                yield
            finally:
                out.flush()
                err.flush()
