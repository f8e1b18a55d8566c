"""Encoded rows, in the one layout that every kernel is compiled for."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from bagwise.arrays import Array, Floats, Ints
from bagwise.table.schema import Schema


@dataclass(frozen=True, eq=False)
class Table:
    """Rows encoded by a schema.

    `values` is (columns, rows), C-ordered and writable, with NaN for missing and codes for
    categories. `y` holds class codes or numbers, and is empty in a table that is only to be
    predicted.
    `weights` are relative row weights and `groups` are codes of rows that belong together.
    `source` is the caller's own frame or array, which a foreign member gets in place of `values`.
    `times` order the rows in time, with ties; their scale means nothing.
    `keys` has codes for the columns of IDs, which are blank in `values`, and `used` names the
    columns that the user wants as predictors whatever they look like.
    """

    schema: Schema
    values: Floats
    y: Array = field(default_factory=lambda: np.empty(0, dtype=np.int32))
    weights: Floats | None = None
    groups: Ints | None = None
    source: Any = None
    times: Floats | None = None
    keys: Mapping[str, Floats] = field(default_factory=dict)
    used: Collection[str] = ()

    @property
    def n_rows(self) -> int:
        return self.values.shape[1]

    @property
    def strata(self) -> Ints:
        """The classes. All rows of a numeric target are of one stratum."""
        return np.zeros(self.n_rows, dtype=np.int32) if self.schema.is_regression else self.y

    def without_source(self) -> Self:
        """Drop `source`, which native learners would copy for nothing, unless `values` is empty."""
        return replace(self, source=None) if len(self.values) else self

    def without(self, names: Collection[str | None]) -> Self:
        """The table without the predictors of these names."""
        schema, source = self.schema, self.source
        kept = [at for at, name in enumerate(schema.names) if name not in names]
        if len(kept) == schema.n_columns:
            return self
        if source is not None:
            source = source.iloc[:, kept] if hasattr(source, "iloc") else source[:, kept]
        gone = [
            each for each in zip(schema.positions, schema.names, strict=True) if each[1] in names
        ]
        columns, ignored = tuple(schema.columns[at] for at in kept), (*schema.ignored, *gone)
        return replace(
            self,
            schema=replace(schema, columns=columns, ignored=ignored),
            values=self.values[kept] if len(self.values) else self.values,
            source=source,
            keys={name: codes for name, codes in self.keys.items() if name not in names},
        )

    def spaced_values(self, about: int = 1_000) -> Floats:
        """The values of evenly spaced rows, for a quick look at the columns."""
        return self.values[:, :: max(1, self.n_rows // about)]

    def class_totals(self) -> Floats:
        """The weight of each class, of which a numeric target has none."""
        n_classes = self.schema.n_classes
        return np.bincount(self.strata, self.weights, n_classes)[:n_classes].astype(np.float64)

    def exact_predictions(self, rows: Array | slice = slice(None)) -> Floats:
        """What a perfect model gives, as (rows, outputs): class indicators, or the number."""
        y = self.y[rows]
        return y[:, None] if self.schema.is_regression else np.eye(self.schema.n_classes)[y]

    def take(self, rows: Array | slice) -> Self:
        """The table of some rows, given as indices (never a mask) or a slice."""

        def cut(array: Array) -> Array:
            if isinstance(rows, slice):
                return np.ascontiguousarray(array[..., rows])
            return array.take(rows, axis=-1)

        return replace(
            self,
            values=cut(self.values),
            y=cut(self.y) if len(self.y) else self.y,
            weights=None if self.weights is None else cut(self.weights),
            groups=None if self.groups is None else cut(self.groups),
            times=None if self.times is None else cut(self.times),
            keys={name: cut(codes) for name, codes in self.keys.items()},
            source=None if self.source is None else take_source(self.source, rows),
        )


def take_source(source: Any, rows: Array | slice) -> Any:
    """Select rows of a frame, an array or a CSR matrix."""
    return source.iloc[rows] if hasattr(source, "iloc") else source[rows]
