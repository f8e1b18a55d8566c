"""Folds: stratified, with every group on one side, or consecutive in time."""

from collections.abc import Iterator

import numpy as np

from bagwise.arrays import Floats, Indices, Ints
from bagwise.errors import InputError, counted
from bagwise.table.table import Table

_FOLD_STREAM = 0xF01D  # Keeps the folds' random numbers apart from the members'.


def assign_folds(table: Table, n_folds: int, seed: int, repeat: int = 0) -> Ints:
    """Give each row the number of the fold that tests it. No fold is empty."""
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(_FOLD_STREAM, repeat)))
    if table.groups is None:
        return _assign(table.strata, np.ones(table.n_rows), n_folds, rng, "row")
    _, first_row, group_of_row, sizes = np.unique(
        table.groups, return_index=True, return_inverse=True, return_counts=True
    )
    return _assign(table.strata[first_row], sizes, n_folds, rng, "group")[group_of_row]


def splits(folds: Ints) -> Iterator[tuple[Indices, Indices]]:
    """Yield each fold's training rows and test rows."""
    for fold in range(folds.max() + 1):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def _assign(y: Ints, sizes: np.ndarray, n_folds: int, rng: np.random.Generator, unit: str) -> Ints:
    """Assign the units to the folds in turn: class by class, large ones first."""
    if len(y) < n_folds:
        raise InputError(f"{n_folds} folds need as many {unit}s; found {counted(len(y), unit)}.")
    # Sizes count only by their magnitude, or every repeat would give the same folds.
    order = np.lexsort((rng.permutation(len(y)), -np.floor(np.log2(sizes)), y))
    folds = np.empty(len(y), dtype=np.int32)
    folds[order] = np.arange(len(y)) % n_folds
    return folds


def time_folds(times: Floats, n_folds: int, trained: float = 1 / 3) -> Ints:
    """Cut sorted times into consecutive folds. The first share, `trained`, is in none and gets −1.

    Rows of one time stay together, so there can be fewer folds than were asked for.
    """
    starts = np.flatnonzero(np.diff(times, prepend=np.nan if trained == 0 else times[0]))
    if not len(starts):
        return np.full(len(times), -1, dtype=np.int32)
    wanted = (len(times) * (trained + (1 - trained) * np.arange(n_folds) / n_folds)).round(6)
    later = np.minimum(starts.searchsorted(wanted), len(starts) - 1)
    around = starts[np.maximum(0, later - 1)], starts[later]
    cuts = np.unique(np.where(wanted - around[0] < around[1] - wanted, *around))
    return (cuts.searchsorted(np.arange(len(times)), "right") - 1).astype(np.int32)


def count_units(table: Table) -> int:
    """The rows, or their groups."""
    return table.n_rows if table.groups is None else len(np.unique(table.groups))
