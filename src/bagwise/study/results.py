"""Reading a study's folder, and choosing what of an unfinished one can be compared fairly."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from bagwise.analysis.bias_variance import FEWEST_REPEATS, Decomposition, decompose
from bagwise.arrays import Array, Bools, Floats
from bagwise.errors import InputError
from bagwise.files import PathLike
from bagwise.study.plan import METHODS, Dataset, Plan, in_row_order
from bagwise.study.store import Arrays, Store, open_store


class Failure(NamedTuple):
    """The cells of a learner and data set that raised the same error."""

    learner: str
    dataset: str
    error: str
    cells: int


@dataclass(frozen=True, eq=False)
class DatasetResults:
    """Arrays whose first axes are the plan's learners and the methods.

    A score is NaN if its cell is unfinished, or the metric is undefined on its fold.
    """

    dataset: Dataset
    finished: Bools  # (learners, methods, repeats, folds)
    scores: Floats  # likewise
    terms: Floats  # (learners, methods, a Decomposition), or NaN without two repeats


@dataclass(frozen=True, eq=False)
class Results:
    """`compared` are the positions of the learners that have finished folds in common."""

    plan: Plan
    datasets: list[DatasetResults]
    compared: list[int]
    failures: list[Failure]

    @property
    def finished(self) -> int:
        return sum(int(each.finished.sum()) for each in self.datasets)

    @property
    def partial(self) -> bool:
        return self.finished < self.plan.cells

    def to_frame(self) -> pd.DataFrame:
        """The rows of scores.csv. Repeats and folds count from 0."""
        parts = []
        for each in self.datasets:
            learner, method, repeat, fold = places = np.nonzero(~np.isnan(each.scores))
            columns = {
                "dataset": each.dataset.name,
                "learner": np.array(self.plan.learners, dtype=object)[learner],
                "method": np.array(METHODS, dtype=object)[method],
                "repeat": repeat,
                "fold": fold,
            }
            parts.append(pd.DataFrame(columns | {"score": each.scores[places]}))
        return pd.concat(parts).sort_values(list(columns), ignore_index=True)


def read_results(folder: PathLike) -> Results:
    with open_store(folder) as store:
        if (saved := store.note("plan")) is None:
            raise InputError(f"No study has been planned in '{folder}'. Run `bagwise study` first.")
        plan = Plan.from_json(saved)
        finished = [_finished(store, plan, dataset) for dataset in plan.datasets]
        compared = _comparable(finished)
        pairs = list(zip(plan.datasets, finished, strict=True))
        return Results(
            plan,
            [_read(store, plan, dataset, done, compared) for dataset, done in pairs],
            compared,
            [each for dataset, done in pairs for each in _failures(store, plan, dataset, done)],
        )


def _cells(plan: Plan, dataset: Dataset, wanted: Bools) -> Iterator[tuple[tuple[int, ...], str]]:
    for learner, method, repeat, fold in np.argwhere(wanted).tolist():
        key = dataset.cell_key(plan.learners[learner], method, repeat, fold)
        yield (learner, method, repeat, fold), key


def _finished(store: Store, plan: Plan, dataset: Dataset) -> Bools:
    shape = len(plan.learners), len(METHODS), dataset.repeats, plan.settings.folds
    found = [key in store for _, key in _cells(plan, dataset, np.ones(shape, dtype=bool))]
    return np.reshape(found, shape)


def _comparable(finished: list[Bools]) -> list[int]:
    """Leave out the learners that are furthest behind, until the others share a finished fold."""
    paired = np.hstack([done.all(axis=1).reshape(len(done), -1) for done in finished])
    learners = list(range(len(paired)))
    while learners and not paired[learners].all(axis=0).any():
        learners.remove(min(learners, key=lambda learner: paired[learner].sum()))
    return learners


def _read(
    store: Store, plan: Plan, dataset: Dataset, finished: Bools, compared: list[int]
) -> DatasetResults:
    scores = np.full(finished.shape, np.nan)
    predicted: dict[tuple[int, ...], Array] = {}
    for place, key in _cells(plan, dataset, finished):
        cell = _stored(store, key)
        scores[place], predicted[place] = cell["score"], cell["predicted"]

    terms = np.full((*finished.shape[:2], len(Decomposition._fields)), np.nan)
    repeats = np.flatnonzero(finished[compared].all(axis=(0, 1, 3))).tolist()
    if len(repeats) >= FEWEST_REPEATS:
        labels = _stored(store, dataset.labels)
        splits = {repeat: _stored(store, dataset.splits[repeat])["folds"] for repeat in repeats}
        folds = range(plan.settings.folds)
        for model in product(compared, range(len(METHODS))):
            by_row = [
                in_row_order([predicted[*model, repeat, fold] for fold in folds], split)
                for repeat, split in splits.items()
            ]
            terms[model] = decompose(np.array(by_row), labels["y"], labels.get("weights"))
    return DatasetResults(dataset, finished, scores, terms)


def _stored(store: Store, key: str) -> Arrays:
    if (arrays := store.get(key)) is None:
        raise InputError("The study's database lacks an entry. Run the study again to restore it.")
    return arrays


def _failures(store: Store, plan: Plan, dataset: Dataset, finished: Bools) -> list[Failure]:
    errors = Counter(
        (plan.learners[place[0]], error)
        for place, key in _cells(plan, dataset, ~finished)
        if (error := store.error(key)) is not None
    )
    return [Failure(name, dataset.name, error, cells) for (name, error), cells in errors.items()]
