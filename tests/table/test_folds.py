from dataclasses import replace

import numpy as np
import pytest

from bagwise import InputError
from bagwise.table.folds import assign_folds
from tests.tables import mixed_table


def test_each_class_is_spread_evenly():
    table = mixed_table(127)
    counts = np.zeros((3, 10))
    np.add.at(counts, (table.y, assign_folds(table, 10, seed=0)), 1)
    assert np.ptp(counts, axis=1).max() <= 1
    assert np.ptp(counts.sum(axis=0)) <= 1


def test_folds_follow_the_seed_and_the_repeat():
    table = mixed_table()
    calls = [(0, 0), (0, 0), (0, 1), (1, 0)]
    assert len({assign_folds(table, 10, *call).tobytes() for call in calls}) == 3


def test_a_group_stays_in_one_fold():
    groups = np.random.default_rng(0).integers(40, size=120).astype(np.int32)
    folds = assign_folds(replace(mixed_table(), groups=groups), 10, seed=0)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert set(folds) == set(range(10))


def test_too_few_groups_are_refused():
    with pytest.raises(InputError, match="found 3 groups"):
        assign_folds(replace(mixed_table(), groups=np.arange(120, dtype=np.int32) % 3), 10, seed=0)
