"""Compiled kernels on disk: one file each, named by its fingerprint and led by a checksum.

Numba's own cache misses edits to a helper in another file, is tied to the install's path, and
fails for good on a damaged file. Here a file that cannot be read is compiled and written again.
"""

import hashlib
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numba
import platformdirs
from numba.core import caching, compiler, serialize, sigutils

from bagwise.jit.fingerprint import fingerprint

_CHECKSUM_BYTES = 32


def cache_folder() -> Path:
    chosen = cast(Any, numba.config).CACHE_DIR
    return Path(chosen or platformdirs.user_cache_dir("bagwise")) / "kernels"


class KernelCache(caching.NullCache):
    """What a Numba dispatcher asks before it compiles, and tells afterwards."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        path = self._path(sig)
        try:
            content = path.read_bytes()
        except OSError:
            return None
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum != _checksum(path, payload):
            return None
        return cast(Any, compiler.CompileResult)._rebuild(target_context, *pickle.loads(payload))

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
