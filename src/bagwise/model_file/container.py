"""The bytes of a model file: a JSON manifest and named arrays, compressed and checksummed.

     8 bytes   the signature
     4 bytes   the format version         } unsigned, little-endian
     8 bytes   the manifest's length      }
     8 bytes   the arrays' total length   }
         ...   one zlib stream: the manifest, then the arrays that it lists, in that order
    32 bytes   the SHA-256 of all that goes before

The signature and the version keep their places in every later format.
"""

import hashlib
import json
import math
import struct
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bagwise.arrays import Array
from bagwise.errors import InputError
from bagwise.files import PathLike
from bagwise.learners.members import require

FORMAT_VERSION = 3
MAX_ARRAY_BYTES = 4_000_000_000
MAX_MANIFEST_BYTES = 100_000_000

SIGNATURE = b"\x89bagwise"
HEADER = struct.Struct("<8sIQQ")
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_PIECE_BYTES = 1 << 20
_TYPES = {
    name: np.dtype(name).newbyteorder("<")
    for name in (
        *("bool", "float32", "float64"),
        *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    )
}


def pack(manifest: Mapping[str, Any], arrays: Mapping[str, Array]) -> Iterator[bytes]:
    """Yield the file piece by piece, so that saving needs no second copy of the model."""
    checksum = hashlib.sha256()
    for piece in _pieces(manifest, arrays):
        checksum.update(piece)
        yield piece
    yield checksum.digest()


def unpack(path: PathLike) -> tuple[dict[str, Any], dict[str, Array]]:
    """Read a manifest and its arrays. A fault inside an intact file raises ValueError."""
    with Path(path).open("rb") as file:
        header = file.read(HEADER.size)
        manifest_bytes, array_bytes = _declared_lengths(header, f"'{path}'")
        rest = memoryview(file.read())
    stream, checksum = rest[:-_CHECKSUM_BYTES], hashlib.sha256(header)
    checksum.update(stream)
    if checksum.digest() != rest[-_CHECKSUM_BYTES:]:
        raise _damaged(f"'{path}'")
    # One byte more than was declared is enough to tell that the stream goes on.
    content = zlib.decompressobj().decompress(stream, manifest_bytes + array_bytes + 1)
    require(len(content) == manifest_bytes + array_bytes, "it unpacks to the wrong length")
    manifest = json.loads(content[:manifest_bytes])
    arrays, start = {}, manifest_bytes
    for entry in manifest["arrays"]:
        dtype, shape = _TYPES[entry["type"]], entry["shape"]
        require(all(type(n) is int and n >= 0 for n in shape), "a shape is not a list of lengths")
        cells = np.frombuffer(content, dtype, math.prod(shape), start)
        cells = cells.view(np.uint8) if dtype.kind == "b" else cells  # Any byte but 0 becomes 1.
        arrays[entry["name"]] = cells.astype(entry["type"]).reshape(shape)
        start += cells.nbytes
    require(start == len(content), "the arrays do not fill it")
    del manifest["arrays"]
    return manifest, arrays


def _pieces(manifest: Mapping[str, Any], arrays: Mapping[str, Array]) -> Iterator[bytes]:
    listed = [
        {"name": name, "type": array.dtype.name, "shape": array.shape}
        for name, array in arrays.items()
    ]
    text = json.dumps({**manifest, "arrays": listed}, default=np.generic.item).encode()
    array_bytes = sum(array.nbytes for array in arrays.values())
    _check_lengths(len(text), array_bytes, "The model")
    yield HEADER.pack(SIGNATURE, FORMAT_VERSION, len(text), array_bytes)
    compressor = zlib.compressobj()
    yield compressor.compress(text)
    for array in arrays.values():
        raw = array.astype(_TYPES[array.dtype.name], copy=False).ravel().view(np.uint8)
        for start in range(0, len(raw), _PIECE_BYTES):
            yield compressor.compress(raw[start : start + _PIECE_BYTES].data)
    yield compressor.flush()


def _declared_lengths(header: bytes, what: str) -> tuple[int, int]:
    if not header or not SIGNATURE.startswith(header[: len(SIGNATURE)]):
        raise InputError(
            f"{what} is {'not a bagwise model' if header else 'empty'}. Models are written by "
            "`bagwise fit`, `bagwise advise --save` and `bagwise.save_model`."
        )
    if len(header) < HEADER.size:
        raise _damaged(what)
    _, version, manifest_bytes, array_bytes = HEADER.unpack(header)
    if version > FORMAT_VERSION:
        raise InputError(
            f"{what} has format version {version}, and this bagwise reads up to version "
            f"{FORMAT_VERSION}. Upgrade bagwise to load it."
        )
    _check_lengths(manifest_bytes, array_bytes, what)
    return manifest_bytes, array_bytes


def _check_lengths(manifest_bytes: int, array_bytes: int, what: str) -> None:
    for part, length, limit, fewer in (
        ("names", manifest_bytes, MAX_MANIFEST_BYTES, "categories"),
        ("arrays", array_bytes, MAX_ARRAY_BYTES, "members"),
    ):
        if length > limit:
            raise InputError(
                f"{what} holds {length / 1e6:,.0f} MB of {part} when unpacked, past the limit of "
                f"{limit / 1e6:,.0f} MB for a model file. Fit a model with fewer {fewer}."
            )


def _damaged(what: str) -> InputError:
    return InputError(
        f"{what} is damaged: it was cut short or altered after it was saved. "
        "Copy it again, in binary mode, or save the model anew."
    )
