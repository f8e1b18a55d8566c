"""One learner's bias and variance: the fits of a study, without its folder."""

from functools import partial
from itertools import product

import numpy as np

from bagwise.analysis.bias_variance import FEWEST_REPEATS, Decomposition, decompose
from bagwise.arrays import Array
from bagwise.errors import InputError, check_whole, counted
from bagwise.learners.protocol import Learner
from bagwise.table.folds import assign_folds
from bagwise.table.limits import check_learnable
from bagwise.table.table import Table
from bagwise.tasks import Progress, run_tasks
from bagwise.workflows.study.cell import cached_fold, labels_of, present_classes
from bagwise.workflows.study.fits import models_of
from bagwise.workflows.study.plan import Settings, in_row_order
from bagwise.workflows.study.predictions import Model, at_sizes, predict_fold


def decompose_learner(
    learner: Learner,
    table: Table,
    settings: Settings,
    repeats: int,
    n_jobs: int | None,
    progress: Progress,
) -> tuple[Decomposition, Decomposition]:
    """The terms of the single model and of the bag."""
    check_whole("members", settings.members)
    check_learnable(table)
    if repeats < FEWEST_REPEATS:
        raise InputError("Bias and variance need at least two repeats, such as cv='10x10'.")
    single, bag = models_of(learner, table, settings)

    def labels(model: Model, members: int, place: tuple[int, int]) -> Array:
        fold = cached_fold(table, settings.folds, settings.seed, *place)
        [prediction] = at_sizes(predict_fold(fold, model, [members], None), [members])
        return labels_of(prediction, present_classes(fold))

    def terms(model: Model, members: int) -> Decomposition:
        folds = product(range(repeats), range(settings.folds))
        cells = run_tasks(partial(labels, model, members), folds, n_jobs)
        predicted = []
        for repeat in range(repeats):
            progress(f"Cross-validating {counted(members, 'member')}", repeat, repeats)
            by_fold = [next(cells) for _ in range(settings.folds)]
            assigned = assign_folds(table, settings.folds, settings.seed, repeat)
            predicted.append(in_row_order(by_fold, assigned))
        return decompose(np.array(predicted), table.y, table.weights)

    try:
        return terms(single, 1), terms(bag, settings.members)
    finally:
        cached_fold.cache_clear()
