"""A model on held-out rows: its confusion matrix or residuals, calibration and importances."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from bagwise import defaults
from bagwise.analysis.calibration import reliability
from bagwise.analysis.losses import Targets
from bagwise.analysis.metrics import NUMERIC_METRICS, Metric
from bagwise.analysis.operating_points import OperatingPoint, operating_points
from bagwise.analysis.ranking import auc
from bagwise.arrays import Array, Floats, Indices
from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError, check_fraction
from bagwise.records import Record
from bagwise.table.convert import is_matrix
from bagwise.table.schema import Label
from bagwise.table.table import Table
from bagwise.tasks import Progress, run_tasks

Predict = Callable[[Table, Indices], Floats]
"""The probabilities of some rows, which may be altered, given with their numbers."""

SECONDS_FOR_IMPORTANCES = 20.0  # Estimated, as all work is.
_SECONDS_A_VALUE, _SECONDS_A_CALL = 3e-9, 3e-4
_FEWEST_ROWS, _MOST_ROWS = 200, 20_000
_MOST_SHUFFLES = 5
_NORMAL_95 = 1.96


@dataclass(frozen=True)
class CalibrationPoint:
    """Of `rows` with about this `probability`, this share came true."""

    probability: float
    observed: float
    rows: float


@dataclass(frozen=True)
class Residuals:
    """Every metric's score, the mean of true less predicted, and how the 90% intervals fared."""

    scores: dict[str, float]
    mean: float
    coverage: float | None
    interval_width: float | None
    true: Floats = field(repr=False, compare=False)
    predicted: Floats = field(repr=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class Review(Record):
    """`confusion` has a row for each true class, in the order of `classes`, as do the two rates.

    `calibration` is of the probability of `calibration_of`, or if that is None, of the largest.
    Of two classes, `auc`, the model's own `threshold` and the `operating_points` are about that
    class too. An importance is the score that is lost when one column is shuffled. The largest come
    first. A numeric target has `residuals`, and none of what is about classes.
    """

    rows: int
    metric: str
    classes: tuple[Label, ...] = ()
    confusion: tuple[tuple[float, ...], ...] = ()
    precision: tuple[float, ...] = ()
    recall: tuple[float, ...] = ()
    calibration_of: Label | None = None
    calibration: tuple[CalibrationPoint, ...] = ()
    auc: float | None = None
    threshold: float | None = None
    operating_points: tuple[OperatingPoint, ...] = ()
    importances: dict[str, float]
    importance_intervals: dict[str, tuple[float, float]]
    residuals: Residuals | None = None
    counts: tuple[float, ...] = field(default=(), repr=False)

    def operating_point(self, *, flagged: float) -> OperatingPoint:
        """Of `operating_points`, the one that flags most without passing this share of the rows."""
        check_fraction("flagged", flagged, "0.05 for 5% of the rows")
        if not self.operating_points:
            raise InputError("A threshold needs two classes, and probabilities that differ.")
        found = [each for each in self.operating_points if each.flagged <= flagged + 1e-12]
        if not found:
            least = self.operating_points[0].flagged
            raise InputError(f"No threshold flags so few rows. The fewest are {least:.2%}.")
        return found[-1]

    def to_frame(self) -> pd.DataFrame:
        """One row for each class or, for a numeric target, for each scored row."""
        if self.residuals is not None:
            return pd.DataFrame(
                {"true": self.residuals.true, "predicted": self.residuals.predicted}
            )
        rates = {"rows": self.counts, "precision": self.precision, "recall": self.recall}
        return pd.DataFrame(rates, pd.Index(self.classes, name="class"))


@dataclass(frozen=True, eq=False)
class Scored:
    """Rows with their held-out predictions. `rule` is (classes,), or (rows, classes)."""

    table: Table
    metric: Metric
    folds: Array
    predict: Predict
    rule: Floats | None
    labels: Array
    proba: Floats


def review(
    scored: Scored,
    model: Ensemble,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
    seconds: float = SECONDS_FOR_IMPORTANCES,
) -> Review:
    """`model` stands for the cost of predicting, and has the final decision rule."""
    table, schema = scored.table, scored.table.schema
    found = _importances(scored, model, seed, n_jobs, progress, seconds)
    ranked = sorted(zip(schema.names, found, strict=False), key=lambda pair: -pair[1][0])
    return Review(
        rows=table.n_rows,
        metric=scored.metric.name,
        importances={name: mean for name, (mean, _) in ranked},
        importance_intervals={name: (mean - half, mean + half) for name, (mean, half) in ranked},
        **(_of_number if schema.is_regression else _of_classes)(scored, model),
    )


def _of_number(scored: Scored, model: Ensemble) -> dict[str, Any]:
    table, predicted = scored.table, scored.proba[:, 0]
    y, weights, coverage, width = table.y, table.weights, None, None
    if model.intervals is not None:
        low, high = model.interval(table, predicted, defaults.COVERAGE)
        coverage = float(np.average((low <= y) & (y <= high), weights=weights))
        width = float(np.average(high - low, weights=weights))
    scores = {name: each.score(scored.proba, y, weights) for name, each in NUMERIC_METRICS.items()}
    mean = float(np.average(y - predicted, weights=weights))
    return {"residuals": Residuals(scores, mean, coverage, width, y, predicted)}


def _of_classes(scored: Scored, model: Ensemble) -> dict[str, Any]:
    table, schema = scored.table, scored.table.schema
    weights = np.ones(table.n_rows) if table.weights is None else table.weights
    known = np.ones(schema.n_classes) if model.class_weights is None else model.class_weights
    order = [code for code in schema.sorted_classes if known[code] or (table.y == code).any()]
    pairs = table.y.astype(np.intp) * schema.n_classes + scored.labels
    matrix = np.bincount(pairs, table.weights, schema.n_classes**2).reshape(schema.n_classes, -1)
    matrix = matrix[np.ix_(order, order)]
    with np.errstate(invalid="ignore"):
        precision, recall = (matrix.diagonal() / matrix.sum(axis) for axis in (0, 1))

    shown = scored.metric.positive
    if shown is None and len(order) == 2:
        shown = order[int(matrix[1].sum() <= matrix[0].sum())]
    columns = scored.proba.argmax(axis=1) if shown is None else shown
    bins = reliability(scored.proba[np.arange(table.n_rows), columns], table.y == columns, weights)

    area, threshold, points = None, None, list[OperatingPoint]()
    if shown is not None and len(order) == 2:
        area = auc(scored.proba, Targets(table.y, weights, scored.folds, positive=shown))
        threshold = float(1 - known[shown] / known[order].sum())
        points = operating_points(scored.proba[:, shown], table.y == shown, weights, scored.folds)

    return {
        "classes": tuple(schema.classes[code] for code in order),
        "confusion": tuple(map(tuple, matrix.tolist())),
        "precision": tuple(precision.tolist()),
        "recall": tuple(recall.tolist()),
        "calibration_of": None if shown is None else schema.classes[shown],
        "calibration": tuple(map(CalibrationPoint, *(each.tolist() for each in bins))),
        "auc": area,
        "threshold": threshold,
        "operating_points": tuple(points),
        "counts": tuple(matrix.sum(axis=1).tolist()),
    }


def _importances(
    scored: Scored,
    model: Ensemble,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
    seconds: float,
) -> list[tuple[float, float]]:
    """Each column's, with half its 95% interval. There are none if they would take too long."""
    table, metric, schema = scored.table, scored.metric, scored.table.schema
    # A neighbour search costs more with more stored rows. Their number is estimated from the bytes.
    trained_on = max(100, model.members.nbytes // (8 * schema.n_columns * len(model)))
    a_row = len(model) * model.recipe.learner.cost(schema, trained_on).predict
    a_row += _SECONDS_A_VALUE * schema.n_columns
    affordable = int(seconds / (schema.n_columns * a_row))
    if affordable < min(table.n_rows, _FEWEST_ROWS) // 4:
        return []
    rng = np.random.default_rng(seed)
    rows = np.sort(rng.permutation(table.n_rows)[: np.clip(affordable, _FEWEST_ROWS, _MOST_ROWS)])
    calls = seconds / (_SECONDS_A_CALL * schema.n_columns * len(np.unique(scored.folds)))
    n_shuffles = int(
        np.clip(min(min(affordable, _MOST_ROWS) / len(rows), calls), 1, _MOST_SHUFFLES)
    )
    shuffles, sample = [rng.permutation(len(rows)) for _ in range(n_shuffles)], table.take(rows)
    targets: Targets = metric.targets(sample.y, sample.weights, scored.folds[rows])
    rule = scored.rule[rows] if scored.rule is not None and scored.rule.ndim == 2 else scored.rule
    shares = targets.weights / targets.weights.sum()
    before = metric.row_losses(scored.proba[rows], targets, rule)

    def importance(column: int) -> tuple[float, float]:
        shuffled = (scored.predict(_shuffled(sample, column, each), rows) for each in shuffles)
        rises = np.mean([metric.row_losses(p, targets, rule) for p in shuffled], axis=0) - before
        mean = float((shares * rises).sum())
        return mean, _NORMAL_95 * float(np.sqrt(((shares * (rises - mean)) ** 2).sum()))

    found = []
    for each in run_tasks(importance, range(schema.n_columns), n_jobs):
        found.append(each)
        progress("Shuffling columns", len(found), schema.n_columns)
    return found


def _shuffled(table: Table, column: int, order: Indices) -> Table:
    values, source = table.values.copy(), table.source
    if len(values):
        values[column] = values[column, order]
    if isinstance(source, pd.DataFrame):
        source = source.copy()
        source.isetitem(column, source.iloc[order, column].array)
    elif source is not None:
        source = source.tolil() if hasattr(source, "tolil") else source.copy()
        source[:, [column]] = source[:, [column]][order]
        source = source.tocsr() if is_matrix(source) else source
    return replace(table, values=values, source=source)
