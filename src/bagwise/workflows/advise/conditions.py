"""The few columns that a score rests on, confirmed by cross-validating again without them."""

from dataclasses import replace

import numpy as np

from bagwise.ensemble.schemes import make_recipe
from bagwise.learners.registry import FOREST_TREE, registered_name
from bagwise.learners.resolve import named_learners
from bagwise.validation.checks.reliance import decisive_columns
from bagwise.validation.guess import Guess
from bagwise.validation.pool import PoolPlan
from bagwise.validation.resampling import Resampling
from bagwise.workflows.advise.candidates import Candidate
from bagwise.workflows.advise.result import Reliance
from bagwise.workflows.options import Options
from bagwise.workflows.setup import quick_loss

_FOREST = 20


def find_reliance(
    cv: Resampling, guess: Guess, winner: Candidate, plan: PoolPlan, options: Options
) -> Reliance | None:
    """Without the columns, most of the lead over guessing is lost, or a nearly perfect score is."""
    perfect = float(cv.metric.clip_to_range(-np.inf))
    loss, guessed = winner.loss - perfect, guess.loss - perfect
    if loss > guessed / 2 or not len(cv.table.values) or cv.table.schema.n_columns < 2:
        return None
    if not (columns := decisive_columns(cv.table)):
        return None
    enough = 0.8 * (guessed - loss)
    if loss <= guessed / 5:
        # A number's error is continuous, so even a small one can be many times too small.
        least = guessed / (50 if cv.table.schema.is_regression else 4)
        enough = min(enough, max(3 * loss, least))
    rest = replace(cv, table=cv.table.without(columns))
    [(name, tree)] = named_learners(FOREST_TREE).items()
    forest = PoolPlan(name, tree, make_recipe(tree, rest.table.schema), 1, _FOREST, plan.most_rows)
    # A model as simple as a leak allows may be a poor one without it, so a forest is tried too.
    trials, without = [(forest, _FOREST)], guess.loss
    if registered_name(plan.learner) and plan.recipe.sampling.keeps_all_columns:
        trials.insert(0, (plan, winner.model.members))
    for each, members in trials:
        without = min(without, quick_loss(rest, each, members, options))
        if without - winner.loss < enough:
            return None
    return Reliance(tuple(columns), cv.metric.as_score(without))
