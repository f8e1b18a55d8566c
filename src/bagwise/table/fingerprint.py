"""Hashes of a table: a digest of all of it, and a sketch by which a model knows its training rows.

The sketch is the rows with the smallest hashes. Among any other rows, those with hashes as small
are a random sample too, and a training row among them is always in the sketch.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from xxhash import xxh3_128

from bagwise.arrays import Array
from bagwise.table.table import Table

_KEPT = 256
_NORMAL_OVERLAP = 0.05  # New rows may repeat this share of the training rows beyond chance.
_SIGNIFICANCE = 1e-3
_ODD = np.uint64(0x9E3779B97F4A7C15)
_COLUMNS_AT_ONCE = 32


def fingerprint(table: Table) -> str:
    digest = xxh3_128(repr(table.schema).encode())  # SHA-256 would be a twentieth of a fit.
    arrays = [table.values] if len(table.values) else _source_arrays(table)
    for array in (*arrays, table.y, table.weights, table.groups):
        digest.update(b"absent" if array is None else np.ascontiguousarray(array).data)
    if table.times is not None:  # Released digests have no entry for them.
        digest.update(np.ascontiguousarray(table.times).data)
    return digest.hexdigest()


def _source_arrays(table: Table) -> list[Array]:
    source = table.source
    if isinstance(source, pd.DataFrame):
        return [pd.util.hash_pandas_object(source, index=False).to_numpy()]
    if isinstance(source, np.ndarray):
        return [source]
    source = source.tocsr()
    return [source.data, source.indices, source.indptr]


@dataclass(frozen=True)
class RowSketch:
    """`repeated` is the share of rows that have a copy, which new rows match about as often."""

    hashes: tuple[int, ...] = field(repr=False)
    repeated: float
    checksum: int  # of all the rows, in any order
    is_sample: bool

    @classmethod
    def of(cls, table: Table, size: int = _KEPT) -> Self:
        hashes = np.sort(_row_hashes(table))
        is_first = np.append(True, hashes[1:] != hashes[:-1])
        alone = np.count_nonzero(is_first & np.append(is_first[1:], True))
        kept, repeated = hashes[is_first][:size] >> np.uint64(32), 1 - int(alone) / len(hashes)
        return cls(tuple(kept.tolist()), repeated, int(hashes.sum()), len(kept) == size)

    def share_seen(self, table: Table) -> float:
        """About what share of these rows were training rows, or 0 if chance explains it."""
        from scipy.special import bdtrc

        hashes = _row_hashes(table)
        if int(hashes.sum()) == self.checksum:
            return 1.0
        sample = np.unique(hashes >> np.uint64(32))
        if self.is_sample:
            sample = sample[sample <= self.hashes[-1]]
        matches = int(np.isin(sample, self.hashes).sum())
        expected = self.repeated + _NORMAL_OVERLAP * (1 - self.repeated)
        is_clear = matches and bdtrc(matches - 1, len(sample), expected) < _SIGNIFICANCE
        return matches / len(sample) if is_clear else 0.0


def sketch_bytes(table: Table) -> int:
    """About what a table's sketch adds to a model file."""
    return 5 * min(table.n_rows, _KEPT)


def _row_hashes(table: Table) -> Array:
    """Of the values and the target, as 32-bit floats, so that a parser's last digit is ignored."""
    values: Array = table.values
    source = table.source
    if not len(values) and isinstance(source, pd.DataFrame):
        values = pd.util.hash_pandas_object(source.astype(str), index=False).to_numpy()[None]
    elif not len(values):  # A matrix, which may be sparse: one mixture of its columns.
        values = np.asarray(source @ np.sqrt(np.arange(2.0, source.shape[1] + 2)))[None]
    hashes = np.zeros(table.n_rows, dtype=np.uint64)
    with np.errstate(over="ignore"):
        blocks = (
            values[at : at + _COLUMNS_AT_ONCE] for at in range(0, len(values), _COLUMNS_AT_ONCE)
        )
        for block in (*blocks, table.y[None]):
            bits = (block.astype(np.float32) + np.float32(0)).view(np.uint32)  # −0 becomes 0.
            factors = np.cumprod(np.full(len(block) + 1, _ODD))
            hashes = hashes * factors[-1] + np.einsum("c,cr->r", factors[:-1], bits)
    return (hashes ^ hashes >> np.uint64(29)) * _ODD
