"""`evaluate`: a fitted model's score on new rows."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from bagwise.analysis.bootstrap import RowBootstrap
from bagwise.analysis.calibration import probability_fault
from bagwise.analysis.combine import decide
from bagwise.analysis.metrics import Metric
from bagwise.analysis.time_series import mean_margin
from bagwise.arrays import Floats
from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError, warn
from bagwise.table.table import Table
from bagwise.tasks import Progress
from bagwise.validation.checks.classes import untested_warnings
from bagwise.validation.checks.leaks import order_warnings
from bagwise.workflows.review import Review, Scored, review

_PERIODS = 10


@dataclass(frozen=True, kw_only=True)
class EvaluationRecord(Review):
    score: float
    score_interval: tuple[float, float]
    costs: dict[str, float] | None
    positive: str | None
    groups: int | None
    in_order: bool
    warnings: tuple[str, ...]
    title: str = field(default="", repr=False, compare=False)


def evaluate_model(
    model: Ensemble, table: Table, metric: Metric, seed: int, n_jobs: int | None, progress: Progress
) -> EvaluationRecord:
    """The labels are the model's own, whatever the metric."""
    proba, rule = model.proba(table, n_jobs), model.class_weights
    score = metric.score(proba, table.y, table.weights, rule)
    if np.isnan(score):
        raise InputError(f"The rows do not hold the classes that {metric.title} compares.")
    weights = np.ones(table.n_rows) if table.weights is None else table.weights
    known = np.ones(table.schema.n_classes) if rule is None else rule
    warnings = untested_warnings(table, known, metric)
    warnings += order_warnings(table, "the interval is too narrow: use {}.")
    n_groups = None if table.groups is None else len(np.unique(table.groups))
    if n_groups == 1:
        warnings.append("The rows are of one group, so the interval holds for that group alone.")
    if fault := probability_fault(proba.max(axis=1), proba.argmax(axis=1) == table.y, weights):
        warnings.append(f"Do not use this model's probabilities: on these rows they {fault}.")
    for warning in warnings:
        warn(warning)
    folds, labels = np.zeros(table.n_rows, dtype=np.intp), decide(proba, rule)
    scored = Scored(table, metric, folds, lambda rows, _: model.proba(rows), rule, labels, proba)
    low, high = sorted(metric.as_score(_interval(scored, n_groups, seed)).tolist())
    return EvaluationRecord(
        **vars(review(scored, model, seed, n_jobs, progress)),
        score=score,
        score_interval=(low, high),
        **metric.named_options(table.schema.classes),
        groups=n_groups,
        in_order=table.times is not None,
        warnings=tuple(warnings),
    )


def _interval(scored: Scored, n_groups: int | None, seed: int) -> Floats:
    """Resample the rows or groups, and allow for outcomes that few rows happen not to show."""
    table, metric = scored.table, scored.metric
    if n_groups == 1:
        table = replace(table, groups=None)
    rows = metric.targets(table.y, table.weights)
    losses, shares = (
        metric.row_losses(scored.proba, rows, scored.rule),
        rows.weights / rows.weights.sum(),
    )
    mean = (shares * losses).sum()
    drawn = RowBootstrap(shares, table.groups, seed).drawn(losses[:, None])
    unseen = 3 * metric.resolution(table.y, table.weights)
    ends = [*np.quantile(drawn, [0.025, 0.975]), mean + unseen, mean - unseen]
    if table.times is not None or table.groups is not None:
        # Resampling a few groups or periods varies too little, which a t interval allows for.
        units: Any = np.arange(table.n_rows) * _PERIODS // table.n_rows
        if table.times is None:
            units = table.groups
        sums: Any = np.bincount(units, shares * (losses - mean))[np.unique(units)]
        margin = mean_margin(sums * len(sums), in_order=table.times is not None)
        ends += [mean - margin, mean + margin]
    return metric.clip_to_range([min(ends), max(ends)])
