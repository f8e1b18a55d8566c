"""Choosing the number of folds and repeats, and the scored rows, from a table's shape alone."""

from dataclasses import replace

import numpy as np

from bagwise import defaults
from bagwise.analysis.metrics import Metric
from bagwise.errors import InputError, counted
from bagwise.table.folds import count_units
from bagwise.table.table import Table
from bagwise.validation.resampling import Resampling
from bagwise.validation.splitters import splitter_for
from bagwise.validation.task import task_of

_FOLDS = 10
_FEWEST_FOLDS = 3
_LARGEST_FOLD = 50_000  # Up to twice this; a larger table is cut into more folds.
_MOST_ROWS_TO_REPEAT = 2_000
_ENOUGH_SCORED_ROWS = 20_000
_MOST_PROBABILITIES = 120_000_000  # Held at once: 480 MB.


def plan_resampling(
    table: Table, metric: Metric, seed: int, pool: int | None = None, all_rows: bool = False
) -> Resampling:
    """Score enough rows, or `all_rows`, as far as a `pool`'s predictions for them fit in memory."""
    wanted = table.n_rows if all_rows else _ENOUGH_SCORED_ROWS
    room = _MOST_PROBABILITIES // ((pool or defaults.POOL) * table.schema.n_outputs)
    can_differ = count_units(table) > _FOLDS  # Otherwise each fold is one group, in any repeat.
    repeats = 2 if can_differ and table.n_rows <= min(room, _MOST_ROWS_TO_REPEAT) else 1
    cv = Resampling.of(table, metric, seed, count_folds(table, metric), repeats)
    if cv.in_order:
        cv = replace(cv, scored=cv.sample(cv.scored, min(room, wanted)))
        _check_periods(cv)
    else:
        last_fold = int(np.searchsorted(np.cumsum(np.bincount(cv.folds[0])), wanted))
        if count_units(table) < _FOLDS * cv.n_folds:  # A sample of so few groups is too noisy.
            last_fold = cv.n_folds
        cv = replace(cv, scored=cv.sample(np.flatnonzero(cv.folds[0] <= last_fold), room))
    task_of(table).check_folds(cv)
    return cv


def count_folds(table: Table, metric: Metric) -> int:
    if splitter_for(table).in_order:
        return _FOLDS
    if (n_units := count_units(table)) < _FEWEST_FOLDS:
        raise InputError(
            f"The rows form only {counted(n_units, 'group')}. "
            f"Cross-validation needs at least {_FEWEST_FOLDS}."
        )
    most = max(_FEWEST_FOLDS, task_of(table).most_folds(table, metric))
    return min(n_units, most, max(_FOLDS, table.n_rows // _LARGEST_FOLD))


def _check_periods(cv: Resampling) -> None:
    if cv.n_folds < 2:
        raise InputError(
            "Nearly all rows share one or two times, which leaves no two later periods to test on. "
            "Use a finer time column, or --in-order if the rows are sorted."
        )
