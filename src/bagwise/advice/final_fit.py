"""The recommended model, fitted lazily on all rows."""

from dataclasses import dataclass

import numpy as np

from bagwise.advice.cross_validation import CrossValidation
from bagwise.advice.evaluate import naming_learner_in_errors
from bagwise.advice.plan import Plan
from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.schemes import single_recipe
from bagwise.tasks import Progress, no_progress


@dataclass(eq=False)
class FinalFit:
    """A learner that was scored on a sample is also fitted on one, so that its score stands."""

    cv: CrossValidation
    plan: Plan
    members: int
    n_jobs: int | None
    _fitted: Ensemble | None = None

    def build(self, progress: Progress = no_progress) -> Ensemble:
        if self._fitted is None:
            cv, plan, table = self.cv, self.plan, self.cv.table
            if plan.most_rows:
                table = table.take(cv.sample(np.arange(table.n_rows), plan.most_rows))
            recipe = plan.recipe if self.members > 1 else single_recipe(plan.learner)
            with naming_learner_in_errors(plan):
                self._fitted = fit_ensemble(
                    recipe,
                    table,
                    self.members,
                    cv.options.seed,
                    rule=cv.rule,
                    n_jobs=self.n_jobs,
                    progress=progress,
                )
        return self._fitted
