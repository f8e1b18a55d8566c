"""The recommended model, fitted lazily: on all rows, or fold by fold for its review."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bagwise.arrays import Floats, Indices
from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.model import Ensemble
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress
from bagwise.validation.fits import cross_validate
from bagwise.validation.held_out import HeldOut
from bagwise.validation.pool import PoolPlan, PoolScores, naming_learner_in_errors
from bagwise.validation.resampling import Resampling
from bagwise.workflows.review import Review, Scored, review


@dataclass(eq=False)
class FinalFit:
    """A learner that was scored on a sample is also fitted on one, so that its score stands."""

    cv: Resampling
    plan: PoolPlan
    members: int
    held_out: HeldOut
    n_jobs: int | None
    _fitted: Ensemble | None = None
    _review: Review | None = None

    @classmethod
    def of(cls, scores: PoolScores, members: int, n_jobs: int | None) -> Self:
        return cls(scores.cv, scores.plan, members, scores.held_out(members), n_jobs)

    def build(self, progress: Progress = no_progress) -> Ensemble:
        if self._fitted is None:
            cv, plan, table = self.cv, self.plan, self.cv.table
            if plan.most_rows:
                table = table.take(cv.sample(np.arange(table.n_rows), plan.most_rows))
            with naming_learner_in_errors(plan):
                self._fitted = fit_ensemble(
                    plan.recipe_for(self.members),
                    table,
                    self.members,
                    cv.seed,
                    metric=cv.metric,
                    rule=self.held_out.rules.final,
                    n_jobs=self.n_jobs,
                    progress=progress,
                )
        return self._fitted

    def review(self, progress: Progress = no_progress) -> Review:
        self._review = self._review or self._review_folds(progress)
        return self._review

    def _review_folds(self, progress: Progress) -> Review:
        """Fit the first repeat's folds again, and review their predictions for the test rows."""
        cv, plan = self.cv, self.plan
        table = plan.input(cv.table)
        folds = (split.of(table) for split in cv.splits(0, plan.most_rows))
        wanted = [(plan.recipe_for(self.members), range(min(self.members, plan.pool) or 1))]
        fold_of_row, models = cv.folds[0][cv.scored], list[Ensemble]()
        n_splits = cv.n_splits(plan.most_rows)
        split_of_row = np.unique(fold_of_row, return_inverse=True)[1] % n_splits

        def predict(rows: Table, numbers: Indices) -> Floats:
            proba = np.empty((rows.n_rows, table.schema.n_classes))
            for split in np.unique(split_of_row[numbers]):
                own = np.flatnonzero(split_of_row[numbers] == split)
                proba[own] = models[split].proba(rows.take(own))
            return proba

        with naming_learner_in_errors(plan):
            fits = cross_validate(folds, wanted, lambda each: each.model, n_jobs=self.n_jobs)
            for model in fits:
                models.append(model)
                progress("Fitting the folds", len(models), n_splits)
            rows = table.take(cv.scored)
            held_out = self.held_out.rules.by_row, self.held_out.labels
            proba = predict(rows, np.arange(rows.n_rows))
            scored = Scored(rows, cv.metric, fold_of_row, predict, *held_out, proba)
            return review(scored, model, cv.seed, self.n_jobs, progress)
