"""Reading the scores in a study's folder."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from bagwise.analysis.bias_variance import FEWEST_REPEATS, Decomposition, decompose
from bagwise.analysis.metrics import ALL_METRICS, Metric
from bagwise.arrays import Bools, Floats, Indices
from bagwise.errors import InputError
from bagwise.files import PathLike
from bagwise.workflows.study.folder import open_store
from bagwise.workflows.study.plan import Dataset, Plan, fold_key
from bagwise.workflows.study.scorers import Scorer
from bagwise.workflows.study.store import Arrays, Store, unpack

_REPAIR = "Run the command that made the study again: it reuses every intact cell."
_IN_TARGET_UNITS = ("squared_error", "absolute_error", "max_error")  # How such scorers' names end.


class Failure(NamedTuple):
    """The cells of a learner or method and a data set that raised the same error."""

    learner: str
    dataset: str
    error: str
    cells: int


@dataclass(frozen=True, eq=False)
class DatasetResults:
    """A score is NaN if its cell is unfinished, or if the metric is undefined on its fold."""

    dataset: Dataset
    finished: Bools  # (metrics, methods, repeats, folds)
    scores: Floats  # likewise
    terms: Floats  # (methods, a Decomposition), or NaN without classes or two repeats
    seconds: Floats  # (methods, 2): the median to fit, and to fit and test
    # By metric and method, once all its cells are finished: each row's mean over the repeats.
    row_losses: Mapping[tuple[int, int], Floats] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Results:
    plan: Plan
    datasets: list[DatasetResults]
    failures: list[Failure]
    damaged: bool = False

    @property
    def finished(self) -> int:
        return sum(int(each.finished.sum()) for each in self.datasets)

    @property
    def partial(self) -> bool:
        return self.finished < self.plan.cells

    def metric(self, name: str) -> Metric:
        """A planned metric's title, direction and unit."""
        if name not in self.plan.scorers:
            return ALL_METRICS[name]
        in_units = self.plan.is_regression and name.endswith(_IN_TARGET_UNITS)
        return Scorer.named(name, in_target_units=in_units)

    def to_frame(self, metrics: Sequence[str] | None = None) -> pd.DataFrame:
        """The rows of scores.csv. Repeats and folds count from 0."""
        methods = pd.DataFrame(
            [(each.entry, each.kind, each.members) for each in self.plan.methods],
            columns=["learner", "method", "members"],
        )
        if methods["members"].hasnans:
            methods = methods.astype({"members": "Int64"})
        names, parts = np.array(self.plan.metrics, dtype=object), []
        for each in self.datasets:
            metric, method, repeat, fold = places = np.nonzero(~np.isnan(each.scores))
            part = methods.iloc[method].assign(metric=names[metric], repeat=repeat, fold=fold)
            part.insert(0, "dataset", each.dataset.name)
            parts.append(part.assign(score=each.scores[places]))
        frame = pd.concat(parts)
        frame = frame if metrics is None else frame[frame["metric"].isin(metrics)]
        return frame.sort_values(list(frame.columns[:-1]), ignore_index=True)


def read_results(folder: PathLike) -> Results:
    with open_store(folder) as store:
        if (saved := store.note("plan")) is None:
            raise InputError(
                f"The plan of the study in '{folder}' is damaged. {_REPAIR}"
                if store.damaged
                else f"No study has been planned in '{folder}'. Run `bagwise study` first."
            )
        plan, errors = Plan.from_json(saved), Counter[tuple[str, str, str]]()
        found = [_read(store, plan, dataset, errors) for dataset in plan.datasets]
        compared = comparable(found, 0)
        for each in found:
            _decompose(store, plan, each, compared)
    failures = [Failure(*failure, cells) for failure, cells in errors.items()]
    return Results(plan, found, failures, store.damaged)


def comparable(datasets: Sequence[DatasetResults], metric: int) -> list[int]:
    """Leave out the methods that are furthest behind, until the others share a finished fold."""
    done = np.hstack([each.finished[metric].reshape(len(each.terms), -1) for each in datasets])
    methods = list(range(len(done)))
    while methods and not done[methods].all(axis=0).any():
        methods.remove(min(methods, key=lambda method: done[method].sum()))
    return methods


def _read(
    store: Store, plan: Plan, dataset: Dataset, errors: Counter[tuple[str, str, str]]
) -> DatasetResults:
    shape = len(plan.metrics), len(plan.methods), dataset.repeats, plan.settings.folds
    finished, scores = np.zeros(shape, dtype=bool), np.full(shape, np.nan)
    seconds = np.full((len(plan.methods), 2), np.nan)
    row_losses, rows_of_cells = {}, _tested_rows(store, dataset.splits)
    for metric, method in np.ndindex(shape[:2]):
        keys = _keys(dataset.splits, dataset.models[plan.metrics[metric]][method], shape[3])
        rows = store.packed(keys)
        done = finished[metric, method] = np.reshape([key in rows for key in keys], shape[2:])
        cells = [(unpack(rows[key][0]), rows[key][1]) for key in keys if key in rows]
        scores[metric, method, done] = [cell["score"] for cell, _ in cells]
        if done.all() and all("losses" in cell for cell, _ in cells):
            losses = np.concatenate([cell["losses"] for cell, _ in cells])
            totals = np.bincount(np.concatenate(rows_of_cells), losses, dataset.rows)
            row_losses[metric, method] = totals / dataset.repeats
        if cells and metric == 0:  # The median leaves out a first fit's wait for the compiler.
            times = [(cell.get("fit", np.nan), whole) for cell, whole in cells]
            seconds[method] = np.median(np.array(times), axis=0)
        failed = store.errors([key for key in keys if key not in rows]).values()
        errors.update((plan.methods[method].entry, dataset.name, error) for error in failed)
    terms = np.full((len(plan.methods), len(Decomposition._fields)), np.nan)
    return DatasetResults(dataset, finished, scores, terms, seconds, row_losses)


def _decompose(store: Store, plan: Plan, found: DatasetResults, compared: list[int]) -> None:
    """Fill in the terms, from the repeats that all the compared methods have finished."""
    dataset = found.dataset
    repeats = np.flatnonzero(found.finished[0, compared].all(axis=(0, 2)))
    splits = [dataset.splits[each] for each in repeats]
    if len(splits) < FEWEST_REPEATS or not dataset.classes:
        return
    labels, orders = _shared(store, dataset.labels), _tested_rows(store, splits)
    # Only the rows that every repeat tests count.
    tested = np.bincount(np.concatenate(orders), minlength=dataset.rows) == len(splits)
    y, weights = labels["y"][tested], labels["weights"][tested] if "weights" in labels else None
    places = np.concatenate([repeat * dataset.rows + rows for repeat, rows in enumerate(orders)])
    tabulated = plan.tabulated()
    for method in (each for each in compared if plan.methods[each].name in tabulated):
        keys = _keys(splits, dataset.models[plan.metrics[0]][method], plan.settings.folds)
        rows, predicted = store.packed(keys), np.empty((len(splits), dataset.rows), dtype=np.int32)
        predicted.flat[places] = np.concatenate([unpack(rows[key][0])["predicted"] for key in keys])
        found.terms[method] = decompose(predicted[:, tested], y, weights)


def _tested_rows(store: Store, splits: Sequence[str]) -> list[Indices]:
    """For each repeat, the rows in the order in which its cells list them."""
    assigned = (_shared(store, key)["folds"] for key in splits)
    return [np.argsort(folds, stable=True)[(folds < 0).sum() :] for folds in assigned]


def _shared(store: Store, key: str) -> Arrays:
    if (arrays := store.get(key)) is None:
        raise InputError(f"The study's database is damaged: it lacks classes or folds. {_REPAIR}")
    return arrays


def _keys(splits: Sequence[str], model: str, n_folds: int) -> list[str]:
    return [fold_key(split, model, fold) for split in splits for fold in range(n_folds)]
