"""Columns that identify rows or groups of rows, and measure nothing."""

import re

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.table.schema import Column
from bagwise.table.table import Table
from bagwise.validation.checks.probe import as_points, coordinates, distances, stretches

_FEWEST_VALUES = 20
_KEY_NAME = re.compile(r"(^|[\W_])(?i:id|key|uuid|guid)($|[\W_])|[a-z](ID|Id)$")
_ID_NAME = re.compile(r"(?i)(^|[\W_])(no|nr|number|serial|row)\.?$|^index$|^unnamed")
_GROUP_NAME = re.compile(
    r"^(?i:user|subject|person|participant|patient|customer|client|speaker|writer|animal|device"
    r"|machine|sensor|session)[\W_]?(?i:id|name|no|nr|num|number|code)?$"
)
_MOST_COPIES = 10
_FEWEST_GROUPS = 5
_MOST_CANDIDATES, _MOST_TRIED, _PROBES = 20, 2, 200
_SHARED_WITH_NEIGHBOURS = 0.5
_FEWEST_COLUMNS = 4


def is_identifier(column: Column, values: Floats) -> bool:
    """Whether it is a row number, an ID, or a key with too many values to learn from."""
    if column.is_date or not _is_whole(values):
        return False
    known = values[~np.isnan(values)]
    distinct, counts = np.unique(known, return_counts=True)
    if len(distinct) < _FEWEST_VALUES or len(known) < len(values) / 2:
        return False
    if is_named_as_key(column.name) and len(distinct) > len(known) / 20:
        return True
    if column.categories is not None:
        return len(distinct) > max(min(50, len(known) / 2), len(known) / 5)
    steps_of_one, repeats = np.count_nonzero(np.diff(distinct) == 1), len(known) - len(distinct)
    if repeats > 0.05 * len(known):  # Copied rows repeat their numbers, which stay consecutive.
        copied = counts.max() <= _MOST_COPIES and len(np.unique(counts)) <= 2
        return bool(copied and steps_of_one >= max(50, len(distinct) / 2))
    # Measured whole numbers are equal about half as often as they differ by one.
    if steps_of_one >= _FEWEST_VALUES - 1 + 20 * repeats or _ID_NAME.search(column.name):
        return True
    # A file can be sorted by a measurement too, but a counter rises at a steady rate.
    line, steps = np.linspace(known[0], known[-1], len(known)), np.diff(known)
    is_counting = (steps > 0).all() or (steps < 0).all()
    return bool(is_counting and np.abs(known - line).max() < 0.05 * np.ptp(known))


def _is_whole(values: Floats) -> bool:
    return not (values > np.floor(values)).any()


def is_named_as_key(name: str) -> bool:
    return bool(_KEY_NAME.search(name) or _GROUP_NAME.search(name))


def may_name_groups(codes: Array, classes: Array) -> bool:
    """Whether the values repeat, none prevails, and a class has several of them."""
    counts = np.bincount(codes)
    if not _FEWEST_GROUPS <= len(counts) < 0.95 * len(codes) or counts.max() > len(codes) / 4:
        return False
    pairs = np.unique(classes.astype(np.int64) * len(counts) + codes)
    return bool(np.median(np.bincount(pairs // len(counts))[classes]) >= 3)


def group_codes(values: Array) -> Array:
    """A row with a blank forms a group of its own."""
    return np.unique(values, return_inverse=True, equal_nan=False)[1].astype(np.int32)


def suspected_keys(table: Table) -> list[int]:
    """The predictors that may name a person or device, by their name or by the nearest rows."""
    sample = table.take(stretches(np.arange(table.n_rows), table.strata))
    schema, named, others = table.schema, list[int](), list[int]()
    for index, (column, values) in enumerate(zip(schema.columns, sample.values, strict=True)):
        if column.is_date or column.name in table.used or not _is_whole(values):
            continue
        if is_named_as_key(column.name):
            named += [index] * may_name_groups(group_codes(table.values[index]), table.strata)
        elif len(others) < _MOST_CANDIDATES and len(np.unique(values)) <= 0.6 * len(values):
            others += [index] * may_name_groups(group_codes(values), sample.strata)
    if others and schema.n_columns > _FEWEST_COLUMNS:
        shares = _shared_with_neighbours(sample, others)
        named += [others[k] for k in np.argsort(-shares) if shares[k] >= _SHARED_WITH_NEIGHBOURS]
    return named[:_MOST_TRIED]


def _shared_with_neighbours(table: Table, candidates: list[int]) -> Floats:
    """How much more often than by chance a row's nearest neighbour has its value in each column.

    Nearness is by the other columns, within a class. Near rows share a quantity too, so the result
    is 0 for numbers that are still similar where they differ.
    """
    rng, points, classes = np.random.default_rng(0), as_points(table), table.strata
    probes = rng.permutation(table.n_rows)[:_PROBES]
    barred = np.where(classes[probes, None] == classes, 0, np.inf).astype(np.float32)
    barred[np.arange(len(probes)), probes] = np.inf
    at_random = (rng.random(barred.shape) + barred).argmin(axis=1)
    total, found = distances(points, probes) + barred, np.zeros(len(candidates))
    for index, column in enumerate(candidates):
        nearest = (total - distances(coordinates(table, column), probes)).argmin(axis=1)
        values = table.values[column]
        near, far = (np.abs(values[each] - values[probes]) for each in (nearest, at_random))
        small, usual = near[near > 0], far[far > 0]
        is_quantity = min(len(small), len(usual)) >= 5 and small.mean() < 0.8 * usual.mean()
        if table.schema.arities[column] or not is_quantity:
            found[index] = np.mean(near == 0) - np.mean(far == 0)
    return found
