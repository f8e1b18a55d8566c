"""Choosing a table's folds and its scored rows, from its shape alone."""

import numpy as np

from bagwise import defaults
from bagwise.analysis.metrics import Metric
from bagwise.arrays import Ints
from bagwise.errors import InputError, counted
from bagwise.table.folds import assign_folds, count_units, time_folds
from bagwise.table.limits import check_learnable
from bagwise.table.table import Table
from bagwise.validation.resampling import CrossValidation, sample_rows
from bagwise.workflows.options import AdviceOptions

_FOLDS = 10
_FEWEST_FOLDS = 3
_LARGEST_FOLD = 50_000  # Up to twice this; a larger table is cut into more folds.
_MOST_ROWS_TO_REPEAT = 2_000
_ENOUGH_SCORED_ROWS = 20_000
_MOST_PROBABILITIES = 120_000_000  # Held at once: 480 MB.


def plan_cross_validation(table: Table, options: AdviceOptions) -> CrossValidation:
    check_learnable(table)
    metric, seed = options.metric_for(table), options.seed
    wanted = table.n_rows if options.effort == "full" else _ENOUGH_SCORED_ROWS
    room = _MOST_PROBABILITIES // ((options.pool or defaults.POOL) * table.schema.n_classes)
    if table.times is not None:
        folds = time_folds(table.times, _FOLDS)
        scored = sample_rows(table, np.flatnonzero(folds >= 0), min(room, wanted), seed)
    else:
        folds = _stratified_folds(table, metric, seed)
        last_fold = int(np.searchsorted(np.cumsum(np.bincount(folds)), wanted))
        if count_units(table) < _FOLDS * (folds.max() + 1):  # So few groups cannot stand for all.
            last_fold = folds.max()
        scored = sample_rows(table, np.flatnonzero(folds <= last_fold), room, seed)
    twice = len(scored) == table.n_rows <= _MOST_ROWS_TO_REPEAT
    repeats = (folds, assign_folds(table, folds.max() + 1, seed, 1)) if twice else (folds,)
    cv = CrossValidation(table, options, repeats, scored, metric)
    if cv.in_order:
        _check_periods(cv)
    if np.isnan(cv.guess).any():
        raise InputError(
            f"No fold tests two classes, so there is no {metric.title}. Try --metric brier."
        )
    return cv


def _stratified_folds(table: Table, metric: Metric, seed: int) -> Ints:
    n_units = count_units(table)
    if n_units < _FEWEST_FOLDS:
        raise InputError(
            f"The rows form only {counted(n_units, 'group')}. "
            f"Cross-validation needs at least {_FEWEST_FOLDS}."
        )
    n_folds = min(n_units, max(_FOLDS, table.n_rows // _LARGEST_FOLD))
    if metric.ranking_score is not None:  # A fold needs two classes, one of them the positive.
        counts = np.bincount(table.y)
        limit = np.sort(counts)[-2] if metric.positive is None else counts[metric.positive]
        n_folds = min(n_folds, max(_FEWEST_FOLDS, int(limit)))
    return assign_folds(table, n_folds, seed)


def _check_periods(cv: CrossValidation) -> None:
    if cv.n_folds < 2:
        raise InputError(
            "Nearly all rows share one or two times, which leaves no two later periods to test on. "
            "Use a finer time column, or --in-order if the rows are sorted."
        )
    if cv.table.groups is not None and _groups_leave_too_few_rows(cv):
        raise InputError(
            "The groups span the periods, so too few earlier rows of other groups are left to "
            "train on. Use --group if the model is for new groups, or the order of time if for "
            "later rows."
        )
    if len(np.unique(cv.table.y[cv.folds[0] < cv.n_folds // 2])) < 2:
        raise InputError(
            "The first two thirds of the rows in time are all of one class, so there is nothing to "
            "learn from the past. Is the file sorted by class, and not by time?"
        )


def _groups_leave_too_few_rows(cv: CrossValidation) -> bool:
    trained = np.array([len(each.train) for each in cv.splits(0, None)])
    past = [np.count_nonzero(cv.folds[0] < fold) for fold in np.unique(cv.folds[0][cv.scored])]
    return bool(not trained.all() or 2 * trained.sum() < sum(past))
