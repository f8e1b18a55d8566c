"""What a recommendation rests on, found by cross-validating it again on an altered table."""

from dataclasses import replace

import numpy as np

from bagwise.ensemble.schemes import make_recipe
from bagwise.learners.registry import FOREST_TREE, registered_name
from bagwise.learners.resolve import named_learners
from bagwise.validation.checks.reliance import decisive_columns
from bagwise.validation.guess import Guess
from bagwise.validation.interval import margin
from bagwise.validation.pool import PoolPlan
from bagwise.validation.resampling import Resampling
from bagwise.workflows.advise.candidates import Candidate
from bagwise.workflows.advise.choice import Choice, ModelSelection, corrected
from bagwise.workflows.advise.result import Reliance
from bagwise.workflows.options import Options
from bagwise.workflows.setup import quick_loss, shuffled

_MOST_RIVALS = 3
_FOREST = 20
_STANDARD_ERRORS_IN_A_MARGIN = 2.2


def reconsider(
    choice: Choice, selection: ModelSelection, cv: Resampling, options: Options
) -> Choice:
    """Let shuffled folds decide among the candidates within a standard error of the best.

    A few blocks or groups rank the models only roughly. Shuffled folds flatter them, but not at
    random, so they serve as a tiebreak.
    """
    best, winner = selection.best(), choice.winner

    def is_near(each: Candidate) -> bool:
        common = min(len(each.losses), len(best.losses))
        error = margin(cv, each.losses[:common] - best.losses[:common])
        return each.loss - best.loss <= error / _STANDARD_ERRORS_IN_A_MARGIN

    others = [each for each in selection.candidates() if each.model != winner.model]
    near = sorted(filter(selection.beats_guessing, filter(is_near, others)), key=lambda c: c.loss)
    if not near:
        return choice
    plain, losses = shuffled(cv, options), {}
    for model in (each.model for each in [winner, *near[:_MOST_RIVALS]]):
        plan = selection.results[model.learner].scores.plan
        losses[model] = quick_loss(plain, plan, model.members, options)
    least = min(losses.values())
    good = [
        model
        for model, loss in losses.items()
        if loss <= least + cv.metric.tolerance(selection.tolerance, least)
    ]
    if winner.model in good:
        return choice
    other = min((each for each in near if each.model in good), key=lambda each: each.expense)
    return corrected(cv, other, choice.loss - winner.loss)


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
