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
from bagwise.table.summary import moved_columns
from bagwise.table.table import Table
from bagwise.tasks import Progress
from bagwise.validation.checks.classes import untested_warnings
from bagwise.validation.checks.table import Validation, check_new_rows
from bagwise.validation.guess import Guess
from bagwise.validation.interval import loss_interval
from bagwise.validation.resampling import Holdout
from bagwise.workflows.review import Review, Scored, review

_MOST_MOVED = 3
_LEAST_SHIFT, _SHIFT_BY_CHANCE = 0.03, 2.5  # The second is over the root of the rows.


@dataclass(frozen=True, kw_only=True, repr=False)
class Evaluation(Result, Review):
    """The result of `evaluate`. Its attributes are the keys of `bagwise evaluate --json`.

    `promised` is the score that the model was handed over with, if that is of the same metric.
    `moved` names the columns that differ most from the training rows, and says how.
    """

    score: float
    score_interval: tuple[float, float]
    guess: float
    promised: float | None
    promised_interval: tuple[float, ...] | None
    promise_broken: bool | None
    moved: dict[str, str]
    costs: dict[str, float] | None
    positive: str | None
    groups: int | None
    in_order: bool
    validation: Validation
    warnings: tuple[str, ...]
    title: str = field(default="", repr=False, compare=False)


def check_unseen(share: float, allow_seen: bool) -> tuple[str, ...]:
    """Refuse rows of which this share were training rows, or warn if they are allowed."""
    if not share:
        return ()
    which = "These rows" if share > 0.95 else f"About {share:.0%} of these rows"
    found = (
        f"{which} are among those that the model was trained on, so a score on them is too good."
    )
    if not allow_seen:
        raise InputError(
            f"{found} Give it new rows. To score these all the same, use --allow-seen."
        )
    return warned([found])


def evaluate_model(
    model: Ensemble, table: Table, metric: Metric, seed: int, n_jobs: int | None, progress: Progress
) -> Evaluation:
    """The labels are the model's own, whatever the metric."""
    proba, rule = model.proba(table, n_jobs), model.class_weights
    score = metric.score(proba, table.y, table.weights, rule)
    if np.isnan(score):
        raise InputError(f"The rows do not hold the classes that {metric.title} compares.")
    known = np.ones(table.schema.n_classes) if rule is None else rule
    warnings = untested_warnings(table, known, metric)
    n_groups = None if table.groups is None else count_units(table)
    if n_groups == 1:
        warnings.append("The rows are of one group, so the interval holds for that group alone.")
    if table.schema.classes and (fault := probability_fault(proba, table.y, table.weights)):
        warnings.append(f"Do not use this model's probabilities: on these rows they {fault}.")
    warned(warnings)
    grouped, validation = check_new_rows(table)
    rows, labels = Holdout.of_rows(grouped, metric, seed), decide(proba, rule)
    scored = Scored(table, metric, rows.folds[0], lambda X, _: model.proba(X), rule, labels, proba)
    ends = loss_interval(rows, metric.row_losses(proba, rows.targets(), rule)[None])
    low, high = sorted(metric.as_score(metric.clip_to_range(ends)).tolist())
    promise = model.promise if metric.scoring == model.scoring else None
    promised, promised_interval = (
        (promise.score, promise.score_interval) if promise else (None, None)
    )
    is_broken = None
    if promised is not None and promised_interval is not None:
        # Each estimate lies beyond the other's interval, so neither's noise explains the gap.
        worst = max(map(metric.as_score, promised_interval))
        is_broken = bool(metric.as_score(score) > worst and ends[0] > metric.as_score(promised))
    least = _LEAST_SHIFT + _SHIFT_BY_CHANCE / np.sqrt(
        min(table.n_rows, promise.rows if promise else table.n_rows)
    )
    moved = [each for each in moved_columns(table) if each.distance > least][:_MOST_MOVED]
    return Evaluation(
        **vars(review(scored, model, seed, n_jobs, progress)),
        score=score,
        score_interval=(low, high),
        guess=metric.as_score(Guess(rows).loss),
        promised=promised,
        promised_interval=promised_interval,
        promise_broken=is_broken,
        moved={each.name: each.sentence for each in moved},
        **metric.named_options(table.schema.classes),
        groups=n_groups,
        in_order=rows.in_order,
        validation=validation,
        warnings=tuple(warnings),
    )
