"""From a file's bytes to lines of text."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from bagwise.errors import InputError, warn

MAX_BYTES = 4_000_000_000  # Unpacked: sixteen for each cell of the largest table.
MAX_LINE = 20_000_000
BLOCK_CHARACTERS = 2_000_000
_SAMPLE_BYTES = 2_000_000
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


@dataclass(frozen=True)
class TextFile:
    """A plain or gzipped file, which can be read from the start any number of times."""

    path: Path
    encoding: str

    @classmethod
    def open(cls, path: Path, encoding: str | None) -> Self:
        return cls(path, encoding or _guess_encoding(path))

    def batches(self) -> Iterator[list[str]]:
        """Yield whole lines without their endings, a few megabytes at a time."""
        with unpacked(self.path) as raw, io.TextIOWrapper(raw, self.encoding) as stream:
            seen, total = 0, 0
            while text := self._read(stream):
                lines = (text if total else text.removeprefix("\ufeff")).split("\n")
                if len(lines[-1]) > MAX_LINE:
                    raise InputError(
                        f"Line {seen + len(lines)} of '{self.path}' is past the limit of "
                        f"{MAX_LINE:,} characters."
                    )
                if "\0" in text:
                    raise InputError(f"'{self.path}' is not text in {self.encoding}. {_REMEDY}")
                if not lines[-1]:
                    lines.pop()
                seen, total = seen + len(lines), total + len(text)
                check_bytes(self.path, total)
                yield lines

    def _read(self, stream: IO[str]) -> str:
        try:
            return stream.read(BLOCK_CHARACTERS) + stream.readline(MAX_LINE + 1)
        except UnicodeError as error:
            raise InputError(
                f"'{self.path}' is not text in {self.encoding} throughout ({error}). {_REMEDY}"
            ) from None


_REMEDY = "Name its encoding, as in `--encoding cp1252`, or save it as UTF-8."


def check_bytes(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"'{path}' holds more than the limit of {MAX_BYTES:,} bytes once unpacked. "
            "Use a sample of the rows."
        )


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as file:
        if file.peek(2)[:2] != b"\x1f\x8b":
            yield file
            return
        try:
            yield io.BufferedReader(gzip.GzipFile(fileobj=file))
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"'{path}' is a damaged gzip file: {error}.") from None


def _guess_encoding(path: Path) -> str:
    from charset_normalizer import from_bytes

    with unpacked(path) as raw:
        sample = raw.read(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES:
        sample = sample[: len(sample.rstrip(bytes(range(128, 256)))) // 4 * 4]
    best = from_bytes(sample, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if best is None:
        raise InputError(f"'{path}' is not text in UTF-8, UTF-16 or cp1252. {_REMEDY}")
    if best.encoding != "utf_8":
        warn(f"Read '{path}' as {best.encoding}. If its letters look wrong, use --encoding.")
    return best.encoding
