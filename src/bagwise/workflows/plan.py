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
from bagwise.ensemble.schemes import applies, single_recipe
from bagwise.errors import counted
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import registered_name
from bagwise.table.sparse import is_sparse, too_large_for
from bagwise.validation.pool import SMALLEST_POOL, PoolPlan
from bagwise.validation.resampling import Resampling
from bagwise.workflows.options import EFFORTS, Options

# Estimated seconds on one core: each learner's allowance, and what a few learners may share.
_SECONDS_EACH = 50
_SECONDS_SHARED = 300
_MOST_MEMBER_BYTES = 100e6  # Eleven are held at once, and copied to measure their file.
_FEWEST_ROWS = 500
_FEWEST_TREE_ROWS = 100_000
_FEWEST_SPARSE_ROWS = 5_000  # For any learner: fewer rows would miss most of the columns.


@dataclass(frozen=True)
class Schedule:
    """The plans, and the work that they leave out: `warnings` affect the scores, `notes` hardly."""

    plans: tuple[PoolPlan, ...]
    left_out: tuple[str, ...]
    warnings: tuple[str, ...]
    notes: tuple[str, ...]


def make_schedule(cv: Resampling, options: Options, learners: Mapping[str, Learner]) -> Schedule:
    seconds = allowance(options.effort, learners)
    unfit = [name for name, each in learners.items() if not each.can_take(cv.table)]
    whole = [
        _whole_plan(cv, options, name, each) for name, each in learners.items() if name not in unfit
    ]
    cut = [_cut_to(seconds, plan, cv, options) for plan in whole]
    kept = [plan for plan in cut if _is_tree(plan) or plan.seconds(cv) <= seconds]
    kept = [plan for plan in kept if options.effort == "full" or _fits_in_memory(plan, cv)]
    kept = cut if is_sparse(cv.table) else kept
    kept = kept or [min(cut, key=lambda plan: plan.seconds(cv))]
    left_out = tuple(name for name in learners if name not in {plan.name for plan in kept})
    warnings, notes = _savings_in_words(
        cv, options, kept, tuple(n for n in left_out if n not in unfit)
    )
    if unfit:
        warnings = (f"Left out: {too_large_for(unfit, cv.table.source)}", *warnings)
    return Schedule(tuple(kept), left_out, warnings, notes)


def allowance(effort: str, learners: Mapping[str, Learner]) -> float:
    return EFFORTS[effort] * max(_SECONDS_EACH, _SECONDS_SHARED / len(learners))


def is_never_bagged(learner: Learner) -> bool:
    return learner.is_ensemble and registered_name(learner) is not None


def _whole_plan(cv: Resampling, options: Options, name: str, learner: Learner) -> PoolPlan:
    compact = options.budget.limits_flash
    if is_never_bagged(learner):
        repeats = len(cv.folds) if options.effort == "full" else 1
        return PoolPlan(name, learner, single_recipe(learner), repeats, 0, compact=compact)
    recipe = options.recipe(learner, cv.table)
    return PoolPlan(
        name, learner, recipe, len(cv.folds), options.pool or defaults.POOL, compact=compact
    )


def _cut_to(allowance: float, plan: PoolPlan, cv: Resampling, options: Options) -> PoolPlan:
    if plan.seconds(cv) > allowance:
        plan = replace(plan, repeats=1)
    while plan.seconds(cv) > allowance and plan.pool > (options.pool or SMALLEST_POOL):
        plan = replace(plan, pool=plan.pool - SMALLEST_POOL)
    fewest = _FEWEST_TREE_ROWS if _is_tree(plan) else _FEWEST_ROWS
    fewest = _FEWEST_SPARSE_ROWS if is_sparse(cv.table) else fewest
    # With the spare rows one fit serves all folds, which is worth up to half of the rows.
    spare = len(cv.spare_rows)
    one_fit = cv.folds_run > 1 and spare > max(fewest, cv.train_rows / 2)
    is_marginal = one_fit and not options.pool and plan.pool == SMALLEST_POOL
    if (plan.seconds(cv) <= allowance and not is_marginal) or cv.train_rows <= fewest:
        return plan
    most = spare if one_fit else cv.train_rows
    samples = [replace(plan, most_rows=rows) for rows in range(fewest, most, 100)]
    affordable = bisect_right(samples, allowance, key=lambda each: each.seconds(cv))
    return samples[max(0, affordable - 1)]


def _fits_in_memory(plan: PoolPlan, cv: Resampling) -> bool:
    rows = plan.most_rows or cv.train_rows
    return plan.learner.member_bytes(cv.table.schema, rows) <= _MOST_MEMBER_BYTES


def _is_tree(plan: PoolPlan) -> bool:
    return plan.pool == 0 or applies("forest", plan.learner)


def _savings_in_words(
    cv: Resampling, options: Options, plans: list[PoolPlan], left_out: tuple[str, ...]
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
    pool = options.pool or defaults.POOL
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
