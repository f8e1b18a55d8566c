"""The conditions that a refined forest may test, and each row's answers to them.

The conditions come in *features*. One feature holds a numeric column's thresholds in order, with
blanks on one side of all of them, or the test of one category. A row's *rank* in a feature is the
number of its conditions that send the row right.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Bools, Floats, Indices, Ints, Singles
from bagwise.learners.common.float32 import as_singles, roundest
from bagwise.table.table import Table

_QUANTILES = 150
_EVEN_CUTS = 50  # Spaced over the distinct values, which reaches a long tail.
_MOST_CATEGORIES = 32
_MOST_FEATURES_OF_CATEGORIES = 2_000

_Feature = tuple[Array, bool | Bools, Array]  # keys, blank_left and ranks


class Conditions(NamedTuple):
    """A number above the key goes right, and so does a category other than the key."""

    columns: Ints
    keys: Singles
    blank_left: Bools

    def take(self, index: Array) -> "Conditions":
        return Conditions(self.columns[index], self.keys[index], self.blank_left[index])


class Features(NamedTuple):
    conditions: Conditions
    starts: Indices  # each feature's first condition
    feature_of: Indices  # (conditions,)
    ranks: Array  # (features, rows), uint8


class TrainingRows(NamedTuple):
    features: Features
    y: Ints
    weights: Floats

    def take(self, rows: Indices) -> "TrainingRows":
        features = self.features._replace(ranks=self.features.ranks.take(rows, axis=1))
        return TrainingRows(features, self.y[rows], self.weights[rows])


def make_features(table: Table, columns: Ints) -> Features:
    arities = table.schema.arities
    n_nominal = max(1, int(np.count_nonzero(arities[columns] > 2)))
    most = int(np.clip(_MOST_FEATURES_OF_CATEGORIES // n_nominal, 4, _MOST_CATEGORIES))
    found = [
        (column, keys, blank_left, ranks.astype(np.uint8))
        for column in columns
        for keys, blank_left, ranks in (
            _category_features(table.values[column], arities[column], most)
            if arities[column]
            else _threshold_features(as_singles(table.values[column]))
        )
    ] or [(columns[0], np.zeros(1), False, np.zeros(table.n_rows, dtype=np.uint8))]
    of_column, keys, blank_left, ranks = zip(*found, strict=True)
    lengths = np.array([len(each) for each in keys])
    conditions = Conditions(
        np.repeat(of_column, lengths).astype(np.int32),
        np.concatenate(keys).astype(np.float32),
        np.concatenate(list(map(np.broadcast_to, blank_left, lengths))),
    )
    feature_of = np.repeat(np.arange(len(keys)), lengths)
    return Features(conditions, lengths.cumsum() - lengths, feature_of, np.array(ranks))


def _threshold_features(x: Singles) -> Iterator[_Feature]:
    """Where training has no blank, a blank follows the median."""
    blank = np.isnan(x)
    known = np.sort(x[~blank]).astype(np.float64)
    if len(known) == 0:
        return
    keys = _thresholds(known)
    if blank.any():
        margin = np.maximum(np.abs(known[:1]), (known[-1] - known[0]) / 16) or np.ones(1)
        under = roundest(known[:1] - margin, known[:1] - margin / 2)
        with_under = np.append(under, keys)
        yield with_under, True, np.where(blank, 0, with_under.searchsorted(x))
        if len(keys):
            yield keys, False, keys.searchsorted(x)
    elif len(keys):
        yield keys, keys >= known[len(known) // 2], keys.searchsorted(x)


def _thresholds(known: Floats) -> Singles:
    """Round numbers between the sorted values, which take few bits to store."""
    distinct, first_rows = np.unique(known, return_index=True)
    gaps = np.arange(len(distinct) - 1)
    if len(gaps) > _QUANTILES + _EVEN_CUTS:
        quantiles = first_rows.searchsorted(np.linspace(0, len(known), _QUANTILES), "right") - 1
        even = np.linspace(0, gaps[-1], _EVEN_CUTS).astype(np.intp)
        gaps = np.union1d(quantiles.clip(max=gaps[-1]), even)
    # Where gaps are passed over, a threshold may move a third of the way to the next.
    after = gaps + 1 + np.diff(gaps, append=gaps[-1:]) // 3
    low, high = distinct[gaps], distinct[after]
    keys = roundest(low + (high - low) / 4, high - (high - low) / 4)
    return np.unique(np.where(keys < high, keys, low).astype(np.float32))


def _category_features(x: Floats, arity: int, most: int) -> Iterator[_Feature]:
    """One feature per common category, plus one that only separates the blanks."""
    blank = np.isnan(x)
    counts = np.bincount(x[~blank].astype(np.intp), minlength=arity)
    n_present = int(np.count_nonzero(counts))
    if blank.any() and n_present:
        yield np.array([arity]), True, ~blank
    n_tested = n_present - 1 if n_present <= 2 and not blank.any() else min(n_present, most)
    for code in np.argsort(-counts, kind="stable")[:n_tested]:
        yield np.array([code]), not blank.any() and 2 * counts[code] > len(x), x != code
