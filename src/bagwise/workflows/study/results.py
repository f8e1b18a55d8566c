"""Reading a study's folder, and choosing what of an unfinished one can be compared fairly."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from bagwise.analysis.bias_variance import FEWEST_REPEATS, Decomposition, decompose
from bagwise.analysis.metrics import Metric
from bagwise.arrays import Bools, Floats
from bagwise.errors import InputError
from bagwise.files import PathLike
from bagwise.workflows.study.folder import open_store
from bagwise.workflows.study.metrics import shown_metric
from bagwise.workflows.study.plan import METHODS, Dataset, Plan, in_row_order
from bagwise.workflows.study.store import Store, unpack


class Failure(NamedTuple):
    """The cells of a learner or method and a data set that raised the same error."""

    learner: str
    dataset: str
    error: str
    cells: int


@dataclass(frozen=True, eq=False)
class DatasetResults:
    """One metric's arrays, whose first axis is the plan's entries.

    A score is NaN if its cell is unfinished or undefined on its fold. A method has only the first
    variant: the others are NaN, and count as finished.
    """

    dataset: Dataset
    finished: Bools  # (entries, variants, repeats, folds)
    scores: Floats  # likewise
    terms: Floats  # (entries, single and largest bag, a Decomposition), or NaN without two repeats
    seconds: Floats  # (entries, variants, 2): the median to fit, and to fit and test


@dataclass(frozen=True, eq=False)
class Results:
    """One metric's. `compared` are the positions of the entries with finished folds in common.

    `failures`, and the cells that are finished in each data set, are those of the whole study.
    """

    plan: Plan
    metric: Metric
    datasets: list[DatasetResults]
    compared: list[int]
    failures: list[Failure]
    finished_cells: list[int]
    damaged: bool = False

    @property
    def finished(self) -> int:
        return sum(self.finished_cells)

    @property
    def partial(self) -> bool:
        return self.finished < self.plan.cells


def read_results(folder: PathLike) -> Results:
    """Those of the first metric."""
    return read_all_results(folder)[0]


def read_all_results(folder: PathLike) -> list[Results]:
    with open_store(folder) as store:
        if (saved := store.note("plan")) is None:
            raise InputError(
                f"The plan of the study in '{folder}' is damaged. Run the command that made the "
                "study again: it reuses every intact cell."
                if store.damaged
                else f"No study has been planned in '{folder}'. Run `bagwise study` first."
            )
        plan = Plan.from_json(saved)
        errors = Counter[tuple[str, str, str]]()
        found = [
            [_read(store, plan, dataset, metric, errors) for dataset in plan.datasets]
            for metric in range(len(plan.metrics))
        ]
        compared = [_comparable([each.finished for each in by_dataset]) for by_dataset in found]
        # The labels are the same whatever the metric.
        terms = [_terms(store, plan, each, compared[0]) for each in found[0]]
    failures = [Failure(*failure, cells) for failure, cells in errors.items()]
    finished = [
        dataset.repeats * plan.cells_per_repeat - sum(int((~each.finished).sum()) for each in own)
        for dataset, *own in zip(plan.datasets, *found, strict=True)
    ]
    return [
        Results(
            plan,
            shown_metric(plan, name),
            [replace(each, terms=own) for each, own in zip(by_dataset, terms, strict=True)],
            entries,
            failures,
            finished,
            store.damaged,
        )
        for name, by_dataset, entries in zip(plan.metrics, found, compared, strict=True)
    ]


def scores_frame(by_metric: Sequence[Results]) -> pd.DataFrame:
    """The rows of scores.csv. Repeats and folds count from 0."""
    plan, parts = by_metric[0].plan, []
    for results in by_metric:
        for each in results.datasets:
            entry, variant, repeat, fold = places = np.nonzero(~np.isnan(each.scores))
            columns = {
                "dataset": each.dataset.name,
                "learner": np.array(plan.entries, dtype=object)[entry],
                "method": np.array(METHODS, dtype=object)[np.sign(variant)],
                "members": np.array([1, *plan.sizes])[variant],
                "metric": results.metric.name,
                "repeat": repeat,
                "fold": fold,
            }
            if len(plan.metrics) == len(plan.sizes) == 1:
                del columns["members"], columns["metric"]
            parts.append(pd.DataFrame(columns | {"score": each.scores[places]}))
    return pd.concat(parts).sort_values(list(columns), ignore_index=True)


def _read(
    store: Store, plan: Plan, dataset: Dataset, metric: int, errors: Counter[tuple[str, str, str]]
) -> DatasetResults:
    folds = list(product(range(dataset.repeats), range(plan.settings.folds)))
    models = len(plan.entries), 1 + len(plan.sizes)
    finished, scores = (
        np.ones((*models, len(folds)), dtype=bool),
        np.full((*models, len(folds)), np.nan),
    )
    seconds = np.full((*models, 2), np.nan)
    for entry, name in enumerate(plan.entries):
        for variant in range(variants := plan.variants(name)):
            keys = [dataset.cell_key(name, metric * variants + variant, *each) for each in folds]
            rows = store.packed(keys)
            done = finished[entry, variant] = np.array([key in rows for key in keys])
            cells = [(unpack(rows[key][0]), rows[key][1]) for key in keys if key in rows]
            scores[entry, variant, done] = [cell["score"] for cell, _ in cells]
            if cells and metric == 0:  # The median leaves out a first fit's wait for the compiler.
                times = [(cell.get("fit", np.nan), whole) for cell, whole in cells]
                seconds[entry, variant] = np.median(np.array(times), axis=0)
            failed = store.errors([key for key in keys if key not in rows])
            errors.update((name, dataset.name, error) for error in failed.values())
    shape = *models, dataset.repeats, plan.settings.folds
    return DatasetResults(
        dataset, finished.reshape(shape), scores.reshape(shape), np.empty(0), seconds
    )


def _comparable(finished: list[Bools]) -> list[int]:
    """Leave out the entries that are furthest behind, until the others share a finished fold."""
    paired = np.hstack([done.all(axis=1).reshape(len(done), -1) for done in finished])
    entries = list(range(len(paired)))
    while entries and not paired[entries].all(axis=0).any():
        entries.remove(min(entries, key=lambda entry: paired[entry].sum()))
    return entries


def _terms(store: Store, plan: Plan, found: DatasetResults, compared: list[int]) -> Floats:
    dataset, folds = found.dataset, range(plan.settings.folds)
    terms = np.full((len(plan.entries), len(METHODS), len(Decomposition._fields)), np.nan)
    repeats = np.flatnonzero(found.finished[compared].all(axis=(0, 1, 3))).tolist()
    if len(repeats) < FEWEST_REPEATS:
        return terms
    needed = [dataset.labels, *(dataset.splits[repeat] for repeat in repeats)]
    if len(shared := store.packed(needed)) < len(set(needed)):
        raise InputError(
            f"The study's database is damaged: it lacks the classes or folds of {dataset.name!r}. "
            "Run the command that made the study again: it reuses every intact cell."
        )
    labels, *splits = (unpack(shared[key][0]) for key in needed)
    for entry in compared:
        name = plan.entries[entry]
        for method, variant in enumerate(sorted({0, plan.variants(name) - 1})):
            by_row = []
            for repeat, split in zip(repeats, splits, strict=True):
                keys = [dataset.cell_key(name, variant, repeat, fold) for fold in folds]
                rows = store.packed(keys)
                by_fold = [unpack(rows[key][0])["predicted"] for key in keys]
                by_row.append(in_row_order(by_fold, split["folds"]))
            terms[entry, method] = decompose(np.array(by_row), labels["y"], labels.get("weights"))
    return terms
