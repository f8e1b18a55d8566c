"""How much work each learner gets, decided from the table's shape and never from the clock.

A learner that would overrun its allowance gives up, in this order: the second repeat, members of
its pool (larger sizes are then forecast), training rows, and its place in the comparison. It
also loses its place if its members would fill the memory.
"""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from bagwise import defaults
from bagwise.ensemble.schemes import Recipe, applies, make_recipe, single_recipe
from bagwise.errors import counted
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import registered_name
from bagwise.table.sparse import is_sparse, share_of_work, too_large_for
from bagwise.validation.resampling import CrossValidation
from bagwise.workflows.options import EFFORTS, SMALLEST_POOL

# Estimated seconds on one core: each learner's allowance, and what a few learners may share.
_SECONDS_EACH = 50
_SECONDS_SHARED = 300
_SCORING = 3e-8  # One probability, in all the orders of the members.
_MOST_MEMBER_BYTES = 100e6  # Eleven are held at once, and copied to measure their file.
_FEWEST_ROWS = 500
_FEWEST_TREE_ROWS = 100_000
_FEWEST_SPARSE_ROWS = 5_000  # For any learner: fewer rows would miss most of the columns.


@dataclass(frozen=True)
class Plan:
    """`most_rows` caps each training set; None takes all rows outside the test fold.

    A learner that is an ensemble of our own is not bagged, and has a `pool` of 0.
    """

    name: str
    learner: Learner
    recipe: Recipe
    repeats: int
    pool: int
    most_rows: int | None = None

    def seconds(self, cv: CrossValidation) -> float:
        cost = self.recipe.learner.cost(cv.table.schema, self.most_rows or cv.train_rows)
        fitting = cv.n_splits(self.most_rows) * cost.fit * share_of_work(cv.table)
        testing = len(cv.scored) * (cost.predict + _SCORING * cv.table.schema.n_classes)
        return float(self.repeats * (self.pool + 1) * (fitting + testing))

    def is_too_large(self, cv: CrossValidation) -> bool:
        size = self.learner.member_bytes(cv.table.schema, self.most_rows or cv.train_rows)
        return size > _MOST_MEMBER_BYTES and cv.options.effort != "full"


@dataclass(frozen=True)
class Schedule:
    """The plans, and in words what they spare: `warnings` bear on the scores, `notes` hardly do."""

    plans: tuple[Plan, ...]
    left_out: tuple[str, ...]
    warnings: tuple[str, ...]
    notes: tuple[str, ...]


def make_schedule(cv: CrossValidation, learners: Mapping[str, Learner]) -> Schedule:
    seconds = allowance(cv.options.effort, learners)
    unfit = [name for name, each in learners.items() if not each.can_take(cv.table)]
    whole = [_whole_plan(cv, name, each) for name, each in learners.items() if name not in unfit]
    cut = [_cut_to(seconds, plan, cv) for plan in whole]
    kept = [plan for plan in cut if _is_tree(plan) or plan.seconds(cv) <= seconds]
    kept = [plan for plan in kept if not plan.is_too_large(cv)]
    kept = cut if is_sparse(cv.table) else kept
    kept = kept or [min(cut, key=lambda plan: plan.seconds(cv))]
    left_out = tuple(name for name in learners if name not in {plan.name for plan in kept})
    warnings, notes = _savings_in_words(cv, kept, tuple(n for n in left_out if n not in unfit))
    if unfit:
        warnings = (f"Left out: {too_large_for(unfit, cv.table.source)}", *warnings)
    return Schedule(tuple(kept), left_out, warnings, notes)


def allowance(effort: str, learners: Mapping[str, Learner]) -> float:
    return EFFORTS[effort] * max(_SECONDS_EACH, _SECONDS_SHARED / len(learners))


def is_never_bagged(learner: Learner) -> bool:
    return learner.is_ensemble and registered_name(learner) is not None


def _whole_plan(cv: CrossValidation, name: str, learner: Learner) -> Plan:
    options = cv.options
    if is_never_bagged(learner):
        repeats = len(cv.folds) if options.effort == "full" else 1
        return Plan(name, learner, single_recipe(learner), repeats, 0)
    recipe = make_recipe(learner, cv.table.schema, options.scheme, options.combine)
    return Plan(name, learner, recipe, len(cv.folds), options.pool or defaults.POOL)


def _cut_to(allowance: float, plan: Plan, cv: CrossValidation) -> Plan:
    if plan.seconds(cv) > allowance:
        plan = replace(plan, repeats=1)
    while plan.seconds(cv) > allowance and plan.pool > (cv.options.pool or SMALLEST_POOL):
        plan = replace(plan, pool=plan.pool - SMALLEST_POOL)
    fewest = _FEWEST_TREE_ROWS if _is_tree(plan) else _FEWEST_ROWS
    fewest = _FEWEST_SPARSE_ROWS if is_sparse(cv.table) else fewest
    # With the spare rows one fit serves all folds, which is worth up to half of the rows.
    spare = len(cv.spare_rows)
    one_fit = cv.folds_run > 1 and spare > max(fewest, cv.train_rows / 2)
    is_marginal = one_fit and not cv.options.pool and plan.pool == SMALLEST_POOL
    if (plan.seconds(cv) <= allowance and not is_marginal) or cv.train_rows <= fewest:
        return plan
    most = spare if one_fit else cv.train_rows
    samples = [replace(plan, most_rows=rows) for rows in range(fewest, most, 100)]
    affordable = bisect_right(samples, allowance, key=lambda each: each.seconds(cv))
    return samples[max(0, affordable - 1)]


def _is_tree(plan: Plan) -> bool:
    return plan.pool == 0 or applies("forest", plan.learner)


def _savings_in_words(
    cv: CrossValidation, plans: list[Plan], left_out: tuple[str, ...]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    force = "Use --effort full"
    warnings, notes = [], []
    if left_out:
        warnings.append(
            f"Left out {', '.join(left_out)}: too slow or too large on a table of this shape. "
            f"{force} to run every learner."
        )
    if sampled := [f"{plan.name} {plan.most_rows:,}" for plan in plans if plan.most_rows]:
        warnings.append(
            f"To save time, some learners got a sample of the {cv.train_rows:,} training rows, "
            f"and may do better on all. At most: {', '.join(sampled)}. {force} for all rows."
        )
    pool = cv.options.pool or defaults.POOL
    if fewer := [f"{plan.name} {plan.pool}" for plan in plans if 0 < plan.pool < pool]:
        notes.append(
            f"To save time, fewer than {pool} members a fold were fitted, and larger bags are "
            f"forecast: {', '.join(fewer)}. {force} for all {pool}."
        )
    if once := [plan.name for plan in plans if plan.repeats < len(cv.folds)]:
        notes.append(f"Cross-validated once instead of twice: {', '.join(once)}.")
    if len(cv.scored) < np.count_nonzero(cv.folds[0] >= 0):
        notes.append(
            f"Scores come from a sample of {counted(len(cv.scored), 'test row')}, "
            f"in {cv.folds_run} of {cv.n_folds} folds."
        )
    return tuple(warnings), tuple(notes)
