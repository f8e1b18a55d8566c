"""The recommended model, fitted lazily: on all rows, or fold by fold for its review."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from bagwise.analysis.calibration import Coefficients, calibrated, rule_after
from bagwise.analysis.metrics import NUMERIC_METRICS
from bagwise.analysis.prediction_intervals import Intervals
from bagwise.arrays import Floats, Indices
from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.model import Ensemble, Promise
from bagwise.table.fingerprint import RowSketch
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress
from bagwise.validation.fits import cross_validate
from bagwise.validation.held_out import HeldOut
from bagwise.validation.pool import PoolPlan, PoolScores, naming_learner_in_errors
from bagwise.validation.resampling import Resampling
from bagwise.validation.task import task_of
from bagwise.workflows.options import Options
from bagwise.workflows.review import SECONDS_FOR_IMPORTANCES, Review, Scored, review

_QUICK_SECONDS, _QUICK_MEMBERS = 0.15, 10
_ROOM_FOR_A_SKETCH, _SMALL_SKETCH = 50_000, 16  # A whole sketch takes about 1.3 kB of the file.


@dataclass(eq=False)
class FinalFit:
    """A learner that was scored on a sample is also fitted on one, so that its score stands."""

    cv: Resampling
    plan: PoolPlan
    members: int
    held_out: HeldOut
    calibration: Coefficients | None
    promise: Promise
    options: Options
    _fitted: Ensemble | None = None
    _review: Review | None = None
    _quick_review: Review | None = None

    @classmethod
    def of(cls, scores: PoolScores, members: int, promise: Promise, options: Options) -> Self:
        held_out, calibration = scores.held_out(members), scores.calibration(members)
        return cls(scores.cv, scores.plan, members, held_out, calibration, promise, options)

    def probability_fault(self) -> str:
        return task_of(self.cv.table).probability_fault(self.cv, self.held_out, self.calibration)

    @cached_property
    def intervals(self) -> Intervals | None:
        return self.held_out.intervals(self.cv.scored_table)

    def build(self, progress: Progress = no_progress) -> Ensemble:
        if self._fitted is None:
            cv, plan, table = self.cv, self.plan, self.cv.table
            if plan.most_rows:
                table = table.take(cv.sample(np.arange(table.n_rows), plan.most_rows))
            with naming_learner_in_errors(plan):
                fitted = fit_ensemble(
                    plan.recipe_for(self.members),
                    table,
                    self.members,
                    cv.seed,
                    metric=cv.metric,
                    rule=self.held_out.rules.final,
                    n_jobs=self.options.n_jobs,
                    progress=progress,
                )
            if self.options.budget.max_size < _ROOM_FOR_A_SKETCH:
                fitted = replace(fitted, sketch=RowSketch.of(table, _SMALL_SKETCH))
            fitted = fitted.with_calibration(self.calibration)
            self._fitted = replace(fitted, promise=self.promise, intervals=self.intervals)
        return self._fitted

    def review(self, progress: Progress = no_progress) -> Review:
        if self._review is None:
            n_splits = self.cv.n_splits(self.plan.most_rows)
            self._review = self._reviewed(self.members, n_splits, SECONDS_FOR_IMPORTANCES, progress)
        return self._review

    def quick_review(self) -> Review:
        """Enough to name the main columns: a few members, on as many folds as cost little."""
        if self._quick_review is None:
            plan, n_splits = self.plan, self.cv.n_splits(self.plan.most_rows)
            members = min(self.members, _QUICK_MEMBERS)
            each = plan.seconds(self.cv) * members / (plan.repeats * n_splits * (plan.pool + 1))
            affordable = int(np.clip(_QUICK_SECONDS / (each or 1e-9), 1, n_splits))
            self._quick_review = self._reviewed(members, affordable, _QUICK_SECONDS, no_progress)
        return self._quick_review

    def _reviewed(self, members: int, n_folds: int, seconds: float, progress: Progress) -> Review:
        """Fit the first repeat's last folds again, and review them on their test rows."""
        cv, plan = self.cv, self.plan
        table, n_splits = plan.input(cv.table), cv.n_splits(plan.most_rows)
        folds = (split.of(table) for split in list(cv.splits(0, plan.most_rows))[-n_folds:])
        wanted = [(plan.recipe_for(members), range(min(members, plan.pool) or 1))]
        fold_of_row, models = cv.folds[0][cv.scored], list[Ensemble]()
        split_of_row = np.unique(fold_of_row, return_inverse=True)[1] % n_splits
        kept = np.flatnonzero(split_of_row >= n_splits - n_folds)
        split_of_row = split_of_row[kept] - (n_splits - n_folds)

        def predict(rows: Table, numbers: Indices) -> Floats:
            proba = np.empty((rows.n_rows, table.schema.n_outputs))
            for split in np.unique(split_of_row[numbers]):
                own = np.flatnonzero(split_of_row[numbers] == split)
                proba[own] = models[split].proba(rows.take(own))
            return calibrated(proba, self.calibration)

        with naming_learner_in_errors(plan):
            fits = cross_validate(
                folds, wanted, lambda each: each.model, n_jobs=self.options.n_jobs
            )
            for model in fits:
                models.append(model)
                progress("Fitting the folds", len(models), n_folds)
            rows, rules = table.take(cv.scored[kept]), self.held_out.rules
            rule = rule_after(rules.by_row, self.calibration)
            rule = rule[kept] if rule is not None and rule.ndim == 2 else rule
            proba, labels = predict(rows, np.arange(rows.n_rows)), self.held_out.labels[kept]
            # On a few folds, one large error can hide any column's effect on the squared error.
            is_quick = rows.schema.is_regression and seconds == _QUICK_SECONDS
            metric = NUMERIC_METRICS["mae"] if is_quick else cv.metric
            scored = Scored(rows, metric, fold_of_row[kept], predict, rule, labels, proba)
            if rules.final is not None:
                model = replace(model, class_weights=rule_after(rules.final, self.calibration))
            return review(scored, model, cv.seed, self.options.n_jobs, progress, seconds)
