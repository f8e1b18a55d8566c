"""A column as the file holds it, before it has a type."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Array, Bools, Indices
from bagwise.errors import InputError, as_argument
from bagwise.table.convert import Values
from bagwise.table.labels import factorize
from bagwise.table.spelling import as_text, tidy


@dataclass(eq=False)
class RawColumn:
    """Text is parsed once for each distinct value, so masks here are over `distinct`."""

    name: str
    values: Values
    index: pd.Index

    @cached_property
    def _factorized(self) -> tuple[Indices, list[Any]]:
        nominal = isinstance(self.values, pd.Categorical)  # Only the categories in use count.
        return factorize(self.values.astype(object) if nominal else self.values, self.name)

    @property
    def distinct(self) -> list[Any]:
        return self._factorized[1]

    @cached_property
    def texts(self) -> list[str]:
        return [tidy(as_text(value)) for value in self.distinct]

    @cached_property
    def counts(self) -> Indices:
        return np.bincount(self._factorized[0] + 1, minlength=len(self.distinct) + 1)[1:]

    @property
    def option(self) -> str:
        """The name as it would be typed after an option."""
        return as_argument(self.name)

    def among(self, spellings: Collection[str]) -> Bools:
        return np.array([text.lower() in spellings for text in self.texts], dtype=bool)

    def expand(self, results: Array, blank: object) -> Array:
        """From one result for each distinct value to one for each row."""
        return np.concatenate([results, np.array([blank], results.dtype)])[self._factorized[0]]

    def first(self, mask: Bools) -> int:
        """The first row that holds one of the marked values."""
        return int(self.expand(mask, False).argmax())

    def error(self, row: int, complaint: str) -> InputError:
        """As in "Column 'price', line 14: '3,5' is not a number"."""
        where = f"Column {self.name!r}, {self.index.name} {self.index[row]}"
        return InputError(f"{where}: {as_text(self.values[row])[:60]!r} {complaint}")
