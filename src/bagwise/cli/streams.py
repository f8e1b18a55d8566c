"""Standard output and error that print in any encoding, and outlive their reader."""

import codecs
import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, TextIO

# For the symbols that bagwise prints. Any other is escaped, so that two names never look the same.
_IN_ASCII = (
    dict.fromkeys("−–—", "-")
    | {"±": "+/-", "×": "x", "²": "^2", "≤": "<=", "≥": ">=", "≈": "~", "√": "sqrt ", "∞": "inf"}
    | {"α": "alpha", "ε": "epsilon", "µ": "u", "μ": "u", "ρ": "rho", "χ": "chi", "š": "s"}
    | {"…": "~", "’": "'", "•": "*", "◦": "o", "†": "!", "‡": "#", "↑": "^", "↓": "v"}
)


def _spell_out(error: Any) -> tuple[str, int]:
    symbol = error.object[error.start]
    return _IN_ASCII.get(symbol, ascii(symbol)[1:-1]), error.start + 1


codecs.register_error("bagwise", _spell_out)


class _Stream:
    """A closed pipe must not stop a command that has files to write, so its text is dropped."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._encoding = stream, getattr(stream, "encoding", None) or "utf-8"
        # click takes ASCII for a mistake, and would write UTF-8 to the buffer behind this stream.
        is_ascii = codecs.lookup(self._encoding).name == "ascii"
        self.encoding = "latin-1" if is_ascii else self._encoding

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._unless_closed():
            self._stream.write(
                codecs.encode(text, self._encoding, "bagwise").decode(self._encoding)
            )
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
