"""The cells of one fit: a model trained on a fold, and scored by each metric at each size."""

import zlib
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from bagwise.analysis.combine import decide
from bagwise.analysis.metrics import Metric
from bagwise.arrays import Array, Floats
from bagwise.table.table import Table
from bagwise.validation.resampling import Resampling
from bagwise.validation.rules import cross_validated_rules
from bagwise.validation.splitters import Fold, splitter_for
from bagwise.workflows.study.jobs import failure
from bagwise.workflows.study.plan import Settings
from bagwise.workflows.study.predictions import (
    MOST_SAVED,
    Model,
    Prediction,
    at_sizes,
    predict_fold,
)
from bagwise.workflows.study.scorers import Scorer
from bagwise.workflows.study.store import Arrays, Outcome, pack, unpack

# Raise it when the draws, the combining or the scoring change, so that old cells are not reused.
CELL_VERSION = 3


class PlannedCell(NamedTuple):
    key: str
    metric: Metric
    members: int


class FoldCells(NamedTuple):
    """A fold's cells, the key of its predictions, and those that an earlier run saved."""

    number: int
    cells: list[PlannedCell]
    predictions_key: str | None = None
    predictions: bytes | None = None


class _Tested(NamedTuple):
    """What scoring needs of a fitted fold."""

    test: Table
    class_totals: Floats  # of the training rows
    is_trained: Array  # for each class, whether it has a training row
    by_size: dict[int, Prediction]
    seconds: list[float]  # to fit a member, and to test it


def tunes_rule(model: Model, metric: Metric) -> bool:
    return metric.tunes_rule and not model.is_estimator


def run_cells(
    table: Table, model: Model, settings: Settings, repeat: int, work: Sequence[FoldCells]
) -> list[Outcome]:
    """The folds' predictions, and each cell's score and labels. A tuned rule needs every fold."""
    sizes = sorted({cell.members for each in work for cell in each.cells})
    outcomes, tested = [], []
    for number, _, key, saved in work:
        fold = cached_fold(table, settings.folds, settings.seed, repeat, number)
        earlier = unpack(zlib.decompress(saved)) if saved else None
        arrays = predict_fold(fold, model, sizes, earlier)
        if key and arrays is not earlier and max(e.size for e in arrays.values()) <= MOST_SAVED:
            outcomes.append(Outcome(key, zlib.compress(pack(arrays), 1), is_prediction=True))
        is_trained = np.bincount(fold.train.strata, minlength=table.schema.n_classes) > 0
        by_size = dict(zip(sizes, at_sizes(arrays, sizes), strict=True))
        seconds = arrays["seconds"].tolist()
        tested.append(_Tested(fold.test, fold.train.class_totals(), is_trained, by_size, seconds))

    @cache
    def tuned_rules(metric: Metric, members: int) -> list[Floats]:
        folds = splitter_for(table).assign(table, settings.folds, settings.seed, repeat)
        cv = Resampling(table, metric, settings.seed, (folds,), np.flatnonzero(folds >= 0))
        return _rules_by_fold(cv, [each.by_size[members].proba for each in tested])

    for (number, cells, *_), found in zip(work, tested, strict=True):
        for cell in cells:
            rule = None if model.is_estimator else cell.metric.decision_rule(found.class_totals)
            if tunes_rule(model, cell.metric):
                rule = tuned_rules(cell.metric, cell.members)[number]
            try:
                if table.schema.is_regression:
                    arrays = _score_numbers(cell.metric, found.by_size[cell.members], found.test)
                else:
                    arrays = _score_classes(cell, found, rule)
            except Exception as error:  # The other metrics stand.
                outcomes.append(failure(cell.key, error))
            else:
                to_fit, to_test = (cell.members * each for each in found.seconds)
                packed = pack(arrays | {"fit": np.array(to_fit)})
                outcomes.append(Outcome(cell.key, packed, seconds=to_fit + to_test))
    return outcomes


@lru_cache(maxsize=4)  # A fold's fits run one after another, on a few forms of the table.
def cached_fold(table: Table, n_folds: int, seed: int, repeat: int, fold: int) -> Fold:
    splitter = splitter_for(table)
    folds = splitter.assign(table, n_folds, seed, repeat)
    return splitter.split(table, folds, seed, repeat, fold).of(table)


def compact(values: Array) -> Array:
    """Class codes or fold numbers in the smallest type that holds them."""
    is_unsigned = values.dtype.kind != "f" and values.min() >= 0
    return values.astype(np.min_scalar_type(values.max())) if is_unsigned else values


def _rules_by_fold(cv: Resampling, proba_by_fold: Sequence[Any]) -> list[Floats]:
    folds = cv.folds[0][cv.scored]
    proba = np.empty((len(folds), cv.table.schema.n_classes))
    proba[np.argsort(folds, stable=True)] = np.concatenate(proba_by_fold)
    by_row = cross_validated_rules(cv, proba).by_row
    assert by_row is not None
    return list(by_row[np.unique(folds, return_index=True)[1]])


def _score_numbers(metric: Metric, prediction: Prediction, test: Table) -> Arrays:
    assert prediction.proba is not None
    if isinstance(metric, Scorer):
        return {"score": np.array(metric.score_numbers(prediction.proba[:, 0], test))}
    return _score_and_losses(metric, prediction.proba, test, None)


def _score_classes(cell: PlannedCell, tested: _Tested, rule: Floats | None) -> Arrays:
    """The labels that are saved are those before the rule, and so the same for every metric."""
    metric, test, allowed = cell.metric, tested.test, 1.0 * tested.is_trained
    proba, own_labels, decision = prediction = tested.by_size[cell.members]
    if own_labels is not None:
        labels = own_labels
    else:  # A class that has no training row is never predicted.
        assert proba is not None
        labels, rule = decide(proba, allowed), allowed if rule is None else rule * allowed
    saved = {"predicted": compact(labels)}
    if isinstance(metric, Scorer):
        labelled = prediction._replace(labels=labels)
        score, is_of_labels = metric.score_classes(labelled, test, tested.is_trained)
        if is_of_labels:  # A scorer has no row losses, but these tell on which rows methods differ.
            saved["losses"] = saved["predicted"]
        return saved | {"score": np.array(score)}
    values = decision if proba is None and metric.ranking_score is not None else proba
    if metric.of_labels and own_labels is not None:
        values = 1.0 * (labels[:, None] == np.arange(len(allowed)))
    if values is None:
        raise ValueError(f"The estimator has no predict_proba, which {metric.name} needs.")
    if not np.isfinite(values).all():
        raise ValueError("The estimator predicted a probability that is not a finite number.")
    return saved | _score_and_losses(metric, values, test, rule)


def _score_and_losses(metric: Metric, values: Floats, test: Table, rule: Floats | None) -> Arrays:
    score, losses = metric.score(values, test.y, test.weights, rule), np.zeros(test.n_rows)
    if not np.isnan(score):
        rows = metric.targets(test.y, test.weights)
        losses = metric.row_losses(values, rows, rule) * rows.weights / rows.weights.mean()
    kind = bool if np.isin(losses, (0, 1)).all() else np.float32
    return {"score": np.array(score), "losses": losses.astype(kind)}
