"""Compiled kernels on disk: one file each, named by its fingerprint and led by a checksum.

Numba's own cache misses edits to a helper in another file, is tied to the install's path, and
fails for good on a damaged file. Here a file that cannot be read is compiled and written again.
"""

import hashlib
import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, cast

import numba
import platformdirs
from numba.core import caching, compiler, serialize, sigutils
from numba.core.runtime import nrt

from bagwise.jit.fingerprint import fingerprint

_CHECKSUM_BYTES = 32
_may_compile = ContextVar("may_compile", default=True)


class NotCached(Exception):
    """A kernel would have had to be compiled."""


@contextmanager
def never_compiling() -> Iterator[None]:
    """In this thread, let a kernel that is not in the cache raise NotCached."""
    token = _may_compile.set(False)
    try:
        yield
    finally:
        _may_compile.reset(token)


def cache_folder() -> Path:
    chosen = cast(Any, numba.config).CACHE_DIR
    return Path(chosen or platformdirs.user_cache_dir("bagwise")) / "kernels"


def is_writable() -> bool:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_folder()).close()
    except OSError:
        return False
    return True


class KernelCache(caching.NullCache):
    """What a Numba dispatcher asks before it compiles, and tells afterwards."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        path, content = self._path(sig), b""
        with suppress(OSError):
            content = path.read_bytes()
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum == _checksum(path, payload):
            # Numba would also import its whole compiler here, which takes a third of a second.
            cast(Any, nrt.rtsys).initialize(target_context)
            parts = pickle.loads(payload)
            return cast(Any, compiler.CompileResult)._rebuild(target_context, *parts)
        if not _may_compile.get():
            raise NotCached(self._kernel.__name__)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # It holds addresses of this process.
            return
        path, payload = self._path(sig), cast(Any, serialize).dumps(cres._reduce())
        with suppress(OSError):  # The next process then compiles too.
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            path.write_bytes(_checksum(path, payload) + payload)

    def _path(self, signature: Any) -> Path:
        argument_types = tuple(cast(Any, sigutils).normalize_signature(signature)[0])
        processor = self._kernel.targetctx.codegen().magic_tuple()
        key = fingerprint(self._kernel, argument_types, processor)
        return cache_folder() / f"{self._kernel.__name__}-{key}"


def _checksum(path: Path, payload: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + payload).digest()
