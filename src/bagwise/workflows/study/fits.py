"""The fits that a data set gets on each fold, and the jobs for the cells that the store lacks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress, groupby
from typing import Any, NamedTuple

import numpy as np

from bagwise.analysis.metrics import Metric
from bagwise.arrays import Bools
from bagwise.ensemble.schemes import make_recipe, single_recipe
from bagwise.learners.protocol import Learner
from bagwise.learners.resolve import check_task
from bagwise.table.schema import Column
from bagwise.table.table import Table
from bagwise.workflows.study.cell import CELL_VERSION, FoldCells, PlannedCell, run_cells, tunes_rule
from bagwise.workflows.study.jobs import Job
from bagwise.workflows.study.keys import digest, learner_key, table_key
from bagwise.workflows.study.plan import BAGGED, Plan, fold_key
from bagwise.workflows.study.predictions import Model
from bagwise.workflows.study.scorers import Scorer
from bagwise.workflows.study.store import Store

_SECONDS_PER_FIT = 5e-4  # Drawing and scoring, which a learner's own estimate leaves out.


class PlannedFit(NamedTuple):
    """A model that is fitted on every fold. `key` is that of its predictions.

    It has a cell for each size and metric. `fold_key` turns these keys into those of one fold.
    """

    entry: str
    table: Table
    model: Model
    key: str
    cells: list[PlannedCell]
    member_seconds: float


def is_as_is(entry: Learner) -> bool:
    return getattr(entry, "as_is", False)  # The class itself would import scikit-learn.


def entry_key(entry: Learner) -> str:
    return entry.key() if hasattr(entry, "key") else learner_key(entry)


def plan_fits(
    table: Table,
    whole: Table,
    entries: Mapping[str, Learner],
    entry_keys: Mapping[str, str],
    plan: Plan,
    metrics: Sequence[Metric],
) -> list[PlannedFit]:
    """In the order of the plan's methods. A learner's bags of all sizes share one fit.

    An entry that picks its own columns gets the `whole` table, with its IDs.
    """
    inputs, settings, fits = (_Inputs(table), _Inputs(whole)), plan.settings, []
    tested = table.n_rows // settings.folds
    metric_keys = [
        digest(each.function if isinstance(each, Scorer) else each.name, each.costs, each.positive)
        for each in metrics
    ]
    for (name, kind), _ in groupby(plan.methods, lambda each: (each.entry, each.kind)):
        entry, estimator = entries[name], getattr(entries[name], "estimator", None)
        check_task(entry, table.schema)
        if name in plan.learners and kind == BAGGED:
            recipe = make_recipe(entry, table.schema, settings.scheme, settings.combine)
            model, sizes = Model(recipe, estimator is not None), plan.sizes
        else:
            own_labels = is_as_is(entry) or hasattr(estimator, "predict_proba")
            own_labels &= not table.schema.is_regression
            model, sizes = Model(single_recipe(entry), estimator is not None, own_labels), [1]
        seen, seen_key = inputs[entry.picks_columns].of(entry, needs_source=bool(plan.scorers))
        design = [kind, model.recipe.scheme, model.recipe.combine, settings.seed]
        key = digest(CELL_VERSION, seen_key, entry_keys[name], design)
        cells = [
            PlannedCell(digest(key, metric_key, size), metric, size)
            for size in sizes
            for metric, metric_key in zip(metrics, metric_keys, strict=True)
        ]
        cost = entry.cost(table.schema, table.n_rows - tested)
        fits.append(PlannedFit(name, seen, model, key, cells, cost.fit + tested * cost.predict))
    return fits


class _Inputs:
    """The forms in which the entries get a table. Each is made once, and not for every fold."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._keys: dict[Table, str] = {}

    def of(self, learner: Learner, *, needs_source: bool) -> tuple[Table, str]:
        """An entry's table, and the key of what the entry sees. A scorer needs the caller's X."""
        keyed = table = self._table
        if not hasattr(learner, "estimator"):
            keyed = self._encoded
            table = table if needs_source else keyed
        elif hasattr(learner, "takes_frame"):
            if table.source is not None:  # The same, whether or not a learner needed it encoded.
                keyed = table = self._own
            elif learner.takes_frame:
                table = self._frame
            elif self._is_plain:
                table = self._array
        if keyed not in self._keys:
            self._keys[keyed] = table_key(keyed)
        return table, self._keys[keyed]

    @cached_property
    def _encoded(self) -> Table:
        return self._table if self._table.source is None else self._table.without_source()

    @cached_property
    def _own(self) -> Table:
        return self._holding(self._table.source)

    @cached_property
    def _frame(self) -> Table:
        from bagwise.learners.foreign_input import as_frame  # Imports scikit-learn, which is slow.

        return self._holding(as_frame(self._table))

    @cached_property
    def _array(self) -> Table:
        return self._holding(self._table.values.T.copy())

    @cached_property
    def _is_plain(self) -> bool:
        """Whether one-hot encoding and filling the blanks would change nothing."""
        return self._table.schema.all_numeric and not np.isnan(self._table.values).any()

    def _holding(self, source: Any) -> Table:
        table = self._table
        schema = replace(table.schema, columns=tuple(map(Column, table.schema.names)))
        return replace(table, schema=schema, values=np.empty((0, table.n_rows)), source=source)


class PendingCells:
    """The cells that the store lacks. It holds one byte a cell, and makes the jobs lazily."""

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
        """A job for each fit and fold. A fit that tunes a decision rule has one for all folds."""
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


def _seconds(fit: PlannedFit, cells: Sequence[PlannedCell]) -> float:
    return _SECONDS_PER_FIT + fit.member_seconds * max((each.members for each in cells), default=1)
