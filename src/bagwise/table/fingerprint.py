"""A digest that tells whether two tables hold the same data."""

import numpy as np
import pandas as pd
from xxhash import xxh3_128

from bagwise.arrays import Array
from bagwise.table.table import Table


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
