"""The cells of a plan that its store lacks, and the jobs that compute them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress

import numpy as np

from bagwise.arrays import Bools
from bagwise.workflows.study.cell import Cell, FoldCells, run_cells, tunes_rule
from bagwise.workflows.study.fits import PlannedFit
from bagwise.workflows.study.jobs import Job
from bagwise.workflows.study.plan import Plan, fold_key
from bagwise.workflows.study.store import Store

_SECONDS_PER_FIT = 5e-4  # Drawing and scoring, which a learner's own estimate leaves out.


class PendingCells:
    """It holds one byte a cell, and makes each job only when that is due."""

    def __init__(self, plan: Plan, fits: Mapping[str, Sequence[PlannedFit]], store: Store) -> None:
        self._settings, self._repeats, self.cells = plan.settings, [], 0
        for dataset in plan.datasets:
            # A fold's costly fits come first, so that cheap ones fill the threads' last moments.
            ordered = sorted(fits[dataset.name], key=lambda fit: -_seconds(fit, fit.cells))
            for repeat, split in enumerate(dataset.splits):
                pending = []
                for fit in ordered:
                    folds = range(plan.settings.folds)
                    keys = [fold_key(split, cell.key, fold) for fold in folds for cell in fit.cells]
                    pending.append((fit, ~np.reshape(store.has(keys), (len(folds), -1))))
                    self.cells += int(pending[-1][1].sum())
                self._repeats.append((repeat, dataset.name, split, pending))
        self._repeats.sort(key=lambda each: each[0])
        self.seconds = sum(job.seconds for job in self.jobs(None))

    def jobs(self, predictions: Store | None) -> Iterator[Job]:
        """One for each fit and fold, but a rule is tuned on other folds, so then one for all."""
        every_fold = range(self._settings.folds)
        for repeat, name, split, pending in self._repeats:
            for fold in every_fold:
                for fit, is_pending in pending:
                    wanted = [fit.cells[each] for each in np.flatnonzero(is_pending.any(axis=0))]
                    if any(tunes_rule(fit.model, cell.metric) for cell in wanted):
                        folds = list(every_fold) if fold == 0 else []
                    else:
                        folds = [fold] if is_pending[fold].any() else []
                    if folds:
                        work = [_on_fold(fit, split, n, is_pending[n], predictions) for n in folds]
                        keys = tuple(cell.key for each in work for cell in each.cells)
                        seconds = sum(_seconds(fit, each.cells) for each in work)
                        arguments = fit.model, self._settings, repeat, work
                        yield Job(keys, fit.table, run_cells, arguments, seconds, (fit.entry, name))


def _on_fold(
    fit: PlannedFit, split: str, fold: int, is_pending: Bools, predictions: Store | None
) -> FoldCells:
    pending = compress(fit.cells, is_pending)
    cells = [cell._replace(key=fold_key(split, cell.key, fold)) for cell in pending]
    if predictions is None:
        return FoldCells(fold, cells)
    key = fold_key(split, fit.key, fold)
    return FoldCells(fold, cells, key, predictions.packed([key]).get(key, [None])[0])


def _seconds(fit: PlannedFit, cells: Sequence[Cell]) -> float:
    return _SECONDS_PER_FIT + fit.member_seconds * max((each.members for each in cells), default=1)
