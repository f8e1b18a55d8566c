"""`evaluate`: a fitted model's score on new rows."""

from dataclasses import dataclass, field

import numpy as np

from bagwise.analysis.calibration import probability_fault
from bagwise.analysis.combine import decide
from bagwise.analysis.metrics import Metric
from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError, warned
from bagwise.records import Result
from bagwise.table.folds import count_units
from bagwise.table.table import Table
from bagwise.tasks import Progress
from bagwise.validation.checks.classes import untested_warnings
from bagwise.validation.checks.table import Validation, check_new_rows
from bagwise.validation.interval import loss_interval
from bagwise.validation.resampling import Holdout
from bagwise.workflows.review import Review, Scored, review


@dataclass(frozen=True, kw_only=True, repr=False)
class Evaluation(Result, Review):
    """The result of `evaluate`. Its attributes are the keys of `bagwise evaluate --json`."""

    score: float
    score_interval: tuple[float, float]
    costs: dict[str, float] | None
    positive: str | None
    groups: int | None
    in_order: bool
    validation: Validation
    warnings: tuple[str, ...]
    title: str = field(default="", repr=False, compare=False)


def evaluate_model(
    model: Ensemble, table: Table, metric: Metric, seed: int, n_jobs: int | None, progress: Progress
) -> Evaluation:
    """The labels are the model's own, whatever the metric."""
    proba, rule = model.proba(table, n_jobs), model.class_weights
    score = metric.score(proba, table.y, table.weights, rule)
    if np.isnan(score):
        raise InputError(f"The rows do not hold the classes that {metric.title} compares.")
    weights = np.ones(table.n_rows) if table.weights is None else table.weights
    known = np.ones(table.schema.n_classes) if rule is None else rule
    warnings = untested_warnings(table, known, metric)
    n_groups = None if table.groups is None else count_units(table)
    if n_groups == 1:
        warnings.append("The rows are of one group, so the interval holds for that group alone.")
    if fault := probability_fault(proba.max(axis=1), proba.argmax(axis=1) == table.y, weights):
        warnings.append(f"Do not use this model's probabilities: on these rows they {fault}.")
    warned(warnings)
    grouped, validation = check_new_rows(table)
    rows, labels = Holdout.of_rows(grouped, metric, seed), decide(proba, rule)
    scored = Scored(table, metric, rows.folds[0], lambda X, _: model.proba(X), rule, labels, proba)
    ends = loss_interval(rows, metric.row_losses(proba, rows.targets(), rule)[None])
    low, high = sorted(metric.as_score(metric.clip_to_range(ends)).tolist())
    return Evaluation(
        **vars(review(scored, model, seed, n_jobs, progress)),
        score=score,
        score_interval=(low, high),
        **metric.named_options(table.schema.classes),
        groups=n_groups,
        in_order=rows.in_order,
        validation=validation,
        warnings=tuple(warnings),
    )
