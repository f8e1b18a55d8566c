"""From a file's bytes to lines of text."""

import gzip
import io
import itertools
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Self

import numpy as np

from bagwise.errors import InputError, note
from bagwise.table import limits

MAX_BYTES = 2_000_000_000  # Unpacked: eight for each value of the largest table.
MAX_LINE = 20_000_000
BATCH_CHARACTERS = 2_000_000
_WIDE_BATCH_LINES = 256  # Each column of a batch has a cost, which long lines must share.
_CHUNK_BYTES = 1 << 20
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
_REMEDY = "Name its encoding, as in `--encoding cp1252`, or save it as UTF-8."


@dataclass(frozen=True)
class TextFile:
    """A plain or gzipped file, which can be read from the start any number of times.

    `size` and `n_lines` let too large a file be refused unparsed. Counting stops at the limits.
    """

    path: Path
    encoding: str
    guessed: bool
    size: int
    n_lines: int

    @classmethod
    def open(cls, path: Path, encoding: str | None) -> Self:
        size, n_lines, sample = 0, 0, b""
        with _unpacked(path) as raw:
            while size <= MAX_BYTES and n_lines <= limits.MAX_VALUES / 2:
                if not (chunk := raw.read(_CHUNK_BYTES)):
                    break
                if b"\0" not in chunk:  # End on a whole character, as UTF-16 and 32 already do.
                    chunk += raw.readline(_CHUNK_BYTES)
                size += len(chunk)
                n_lines += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
                sample = sample or (b"" if chunk.isascii() else chunk)
        return cls(path, encoding or _encoding(path, sample), not encoding, size, n_lines)

    def note_encoding(self) -> None:
        if self.guessed and self.encoding == "cp1252":
            note(f"Read '{self.path}' as cp1252. If its letters look wrong, use --encoding.")

    @cached_property
    def head(self) -> list[str]:
        return next(self.batches(), [])

    def lines(self) -> Iterator[str]:
        return itertools.chain.from_iterable(self.batches())

    def batches(self) -> Iterator[list[str]]:
        """Yield whole lines without their endings, a few megabytes at a time."""
        with _unpacked(self.path) as raw, io.TextIOWrapper(raw, self.encoding) as stream:
            seen, size = 0, self._batch_size()
            while text := self._read(stream, size):
                lines = text.split("\n")
                if len(text) > MAX_LINE and len(longest := max(lines, key=len)) > MAX_LINE:
                    raise InputError(
                        f"Line {seen + lines.index(longest) + 1} of '{self.path}' is past the "
                        f"limit of {MAX_LINE:,} characters."
                    )
                if not lines[-1]:
                    lines.pop()
                seen += len(lines)
                yield lines

    def _batch_size(self) -> int:
        per_line = self.size // (self.n_lines + 1)
        wanted = min(_WIDE_BATCH_LINES * per_line, 16 * BATCH_CHARACTERS)
        return max(BATCH_CHARACTERS, wanted if per_line > 1000 else 0)

    def _read(self, stream: IO[str], size: int) -> str:
        try:
            text = stream.read(size) + stream.readline(MAX_LINE + 1)
        except UnicodeError as error:
            raise InputError(
                f"'{self.path}' is not text in {self.encoding} ({error}). {_REMEDY}"
            ) from None
        if "\0" in text and text.count("\0") > len(text) / 4:
            raise InputError(f"'{self.path}' is not text in {self.encoding}. {_REMEDY}")
        # Exports pad with NUL and end with Ctrl-Z, and each of several joined files may have a
        # byte-order mark.
        for control in "\0\x1a\ufeff":
            text = text.replace(control, "")
        return text


def check_bytes(data: object, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"'{data}' is past the limit of {MAX_BYTES:,} bytes once unpacked. "
            "Use a sample of the rows."
        )


@contextmanager
def _unpacked(path: Path) -> Iterator[io.BufferedReader]:
    with path.open("rb") as file:
        if file.peek(2)[:2] != b"\x1f\x8b":
            yield file
            return
        try:
            yield io.BufferedReader(gzip.GzipFile(fileobj=file))
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"'{path}' is a damaged gzip file: {error}.") from None


def _encoding(path: Path, sample: bytes) -> str:
    """`sample` is the first run of whole lines that is more than ASCII."""
    if not sample:
        return "utf_8"
    from charset_normalizer import from_bytes

    # A table is not prose, so no encoding may lose for making odd-looking text.
    unjudged: Any = {"steps": 1, "chunk_size": 1, "threshold": 1e9, "preemptive_behaviour": False}
    best = from_bytes(sample, cp_isolation=_ENCODINGS, **unjudged).best()
    if best is None:
        raise InputError(f"'{path}' is not text in UTF-8, UTF-16 or cp1252. {_REMEDY}")
    return best.encoding
