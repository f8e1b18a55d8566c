"""Drawing each member's rows and columns from a random stream of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.errors import InputError, check_whole
from bagwise.learners.protocol import Draws
from bagwise.table.table import Table


@dataclass(frozen=True)
class Sampling:
    """How members are drawn, in scikit-learn's terms: a float is a share, an integer a number."""

    max_samples: float | None = None
    bootstrap: bool = True
    max_features: float | None = 1.0
    bootstrap_features: bool = False

    @property
    def keeps_all_rows(self) -> bool:
        return _is_all(self.max_samples) and not self.bootstrap

    @property
    def keeps_all_columns(self) -> bool:
        return _is_all(self.max_features) and not self.bootstrap_features


SINGLE = Sampling(bootstrap=False)
"""All rows and columns, once each: the single model."""


class Sampler:
    """Makes the draws of any members, in any order. Groups are drawn whole.

    If rows are sampled, their weights are the sampling probabilities. If every member keeps all
    rows, the weights stay on the table and count as repetitions.
    """

    def __init__(self, table: Table, sampling: Sampling, seed: int) -> None:
        self.sampling, self.seed = sampling, seed
        self._n_columns = table.schema.n_columns
        self._unit_of_row: Array | None = None
        self._n_units = table.n_rows
        chances = None if sampling.keeps_all_rows else table.weights
        self._drawable = None if table.weights is None else table.weights > 0
        if table.groups is not None:
            self._unit_of_row = np.unique(table.groups, return_inverse=True)[1]
            self._n_units = int(self._unit_of_row.max()) + 1
            if chances is not None:
                chances = np.bincount(self._unit_of_row, chances) / np.bincount(self._unit_of_row)
        self._chances: Floats | None = None if chances is None else chances / chances.sum()
        available = self._n_units if chances is None else int(np.count_nonzero(chances))
        self._n_drawn = _amount("max_samples", sampling.max_samples, available, sampling.bootstrap)
        self._n_drawn_columns = _amount(
            "max_features", sampling.max_features, self._n_columns, False
        )

    def draws(self, members: Sequence[int]) -> Draws:
        counts = np.empty((len(members), self._n_units), dtype=np.int32)
        columns = np.empty((len(members), self._n_drawn_columns), dtype=np.int32)
        seeds = np.empty(len(members), dtype=np.uint64)
        for index, member in enumerate(members):
            bits = np.random.PCG64(np.random.SeedSequence(self.seed, spawn_key=(int(member),)))
            rng = np.random.Generator(bits)
            seeds[index] = bits.random_raw()
            counts[index] = self._draw_counts(rng)
            columns[index] = self._draw_columns(rng)
        if self._unit_of_row is not None:
            counts = counts.take(self._unit_of_row, axis=1)
        if self._drawable is not None:
            counts *= self._drawable
        return Draws(counts, columns, seeds, shuffled=not self.sampling.keeps_all_rows)

    def _draw_counts(self, rng: np.random.Generator) -> Array | int:
        if self.sampling.keeps_all_rows:
            return 1
        if self.sampling.bootstrap and self._chances is None:
            drawn = rng.integers(self._n_units, size=self._n_drawn)
        else:
            drawn = rng.choice(self._n_units, self._n_drawn, self.sampling.bootstrap, self._chances)
        return np.bincount(drawn, minlength=self._n_units)

    def _draw_columns(self, rng: np.random.Generator) -> Array:
        repeats = self.sampling.bootstrap_features
        if self._n_drawn_columns == self._n_columns and not repeats:
            return np.arange(self._n_columns)
        return rng.choice(self._n_columns, self._n_drawn_columns, repeats)


def as_seed(random_state: Any) -> int:
    """Turn any of scikit-learn's forms of `random_state` into one integer."""
    if random_state is None:
        return int(np.random.randint(2**31))  # noqa: NPY002  np.random.seed() must have its effect.
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    check_whole("The seed (random_state)", random_state, minimum=0)
    return int(random_state)


def derived_seed(seed: int, *part: int) -> int:
    """An independent seed for one part of a larger job, such as a repeat and a fold."""
    return int(np.random.SeedSequence([seed, len(part), *part]).generate_state(1, np.uint64)[0])


def _is_all(amount: float | None) -> bool:
    return amount is None or (isinstance(amount, float) and amount == 1)


def _amount(name: str, wanted: Any, available: int, may_exceed: bool) -> int:
    if wanted is None:
        return available
    if isinstance(wanted, Integral):
        if int(wanted) >= 1 and (may_exceed or int(wanted) <= available):
            return int(wanted)
    elif isinstance(wanted, float | np.floating) and 0 < wanted <= (100 if may_exceed else 1):
        return max(1, int(wanted * available))
    raise InputError(
        f"{name} must be a share in (0, 1] or a whole number from 1 to {available}, not {wanted!r}."
    )
