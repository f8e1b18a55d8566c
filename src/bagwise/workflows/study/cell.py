"""The cells of one fit: a model trained on a fold, and scored by each metric at each size."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bagwise.analysis.combine import decide
from bagwise.arrays import Array, Floats
from bagwise.table.folds import assign_folds
from bagwise.table.table import Table
from bagwise.validation.splitters import Fold, splitter_for
from bagwise.workflows.study.jobs import failure
from bagwise.workflows.study.metrics import StudyMetric
from bagwise.workflows.study.plan import Settings
from bagwise.workflows.study.predictions import (
    MOST_SAVED,
    Model,
    Prediction,
    at_sizes,
    predict_fold,
)
from bagwise.workflows.study.store import Outcome, pack, unpack

# Raise it when the draws, the combining or the scoring change, so that old cells are not reused.
CELL_VERSION = 2


class Cell(NamedTuple):
    key: str
    metric: StudyMetric
    members: int


class Saved(NamedTuple):
    """Where a fit's predictions go, and those that an earlier run left there, compressed."""

    key: str
    content: bytes | None


def run_cells(
    table: Table,
    model: Model,
    cells: Sequence[Cell],
    settings: Settings,
    repeat: int,
    number: int,
    saved: Saved | None = None,
) -> list[Outcome]:
    """Each cell's score and the class predicted for each of its rows, and then the predictions."""
    fold = cached_fold(table, settings.folds, settings.seed, repeat, number)
    sizes = sorted({cell.members for cell in cells})
    earlier = unpack(zlib.decompress(saved.content)) if saved and saved.content else None
    arrays = predict_fold(fold, model, sizes, earlier)
    predictions = dict(zip(sizes, at_sizes(arrays, sizes), strict=True))
    fit, test = arrays["seconds"].tolist()
    totals, present = fold.train.class_totals(), present_classes(fold)

    outcomes = []
    for key, metric, members in cells:
        rule = None if model.is_estimator else metric.metric.decision_rule(totals)
        if present is not None:
            rule = present if rule is None else rule * present
        labels = labels_of(predictions[members], None if rule is None else np.sign(rule))
        try:
            score = metric.score(predictions[members], labels, fold, rule)
        except Exception as error:  # The other metrics stand.
            outcomes.append(failure(key, error))
            continue
        cell = {"score": np.array(score), "predicted": labels, "fit": np.array(members * fit)}
        outcomes.append(Outcome(key, pack(cell), seconds=members * (fit + test)))
    if saved and arrays is not earlier and max(each.size for each in arrays.values()) <= MOST_SAVED:
        outcomes.append(Outcome(saved.key, zlib.compress(pack(arrays), 1), is_prediction=True))
    return outcomes


@lru_cache(maxsize=4)  # A fold's fits run one after another, on a few forms of the table.
def cached_fold(table: Table, n_folds: int, seed: int, repeat: int, fold: int) -> Fold:
    folds = assign_folds(table, n_folds, seed, repeat)
    return splitter_for(table).split(table, folds, seed, repeat, fold).of(table)


def present_classes(fold: Fold) -> Floats | None:
    """0 for a class that has no training row, which is never predicted. None if all have one."""
    counts = np.bincount(fold.train.y, minlength=fold.train.schema.n_classes)
    return None if counts.all() else (counts > 0).astype(np.float64)


def labels_of(prediction: Prediction, allowed: Floats | None) -> Array:
    """A model's own labels, or else its most probable classes."""
    if prediction.labels is not None:
        return compact(prediction.labels)
    assert prediction.proba is not None
    return compact(decide(prediction.proba, allowed))


def compact(codes: Array) -> Array:
    return codes.astype(np.min_scalar_type(codes.max()))
