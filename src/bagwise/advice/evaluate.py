"""Cross-validating one learner: its single model, and a pool of members in every fold."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bagwise.advice.cross_validation import CrossValidation
from bagwise.advice.plan import Plan
from bagwise.analysis.combine import as_votes
from bagwise.analysis.curves import weighted_sum
from bagwise.analysis.forecast import loss_at
from bagwise.arrays import Floats, Singles
from bagwise.ensemble.cross_validation import Fitted, cross_validate
from bagwise.ensemble.sampling import derived_seed
from bagwise.ensemble.schemes import single_recipe
from bagwise.errors import InputError
from bagwise.learners.members import Members
from bagwise.learners.registry import registered_name

_MEMBERS_KEPT = 10


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The losses of the scored rows: `single` is (repeats, rows), `pool` (repeats, rows, sizes)."""

    cv: CrossValidation
    plan: Plan
    single: Floats
    pool: Floats
    variance: Floats

    @cached_property
    def curve(self) -> Floats:
        """The expected loss of 1, 2, ... members."""
        return weighted_sum(self.cv.shares, self.pool.mean(axis=0))

    def losses(self, members: int) -> Floats:
        """The (repeats, rows) losses of a bag, or with 1 member those of the single model."""
        return self.single if members == 1 else self.bag_losses(members)

    def bag_losses(self, members: int) -> Floats:
        return loss_at(self.cv.metric, self.pool, members)


class Predictions(NamedTuple):
    """One repeat's (scored rows, members, classes), and a few members of its first fold."""

    single: Singles
    pool: Singles
    members: list[Members]  # The single model, then batches of the pool.


def evaluate(
    cv: CrossValidation, plan: Plan, n_jobs: int | None, advance: Callable[[float], None]
) -> tuple[Evaluation, list[Members]]:
    """Also return the members of `Predictions`. `advance` is told each share of the work done."""
    singles, pools = [], []
    for repeat in range(plan.repeats):
        single, pool, members = predict_folds(cv, plan, repeat, n_jobs, advance)
        singles.append(cv.losses(single, repeat).by_row[:, 0])
        pools.append(cv.losses(pool, repeat, derived_seed(cv.options.seed, repeat, 0, 0), n_jobs))
    by_row, variance = zip(*pools, strict=True)
    evaluation = Evaluation(
        cv, plan, np.array(singles), np.array(by_row), np.mean(variance, axis=0)
    )
    return evaluation, members


def predict_folds(
    cv: CrossValidation,
    plan: Plan,
    repeat: int,
    n_jobs: int | None,
    advance: Callable[[float], None],
) -> Predictions:
    """Fit the members in short tasks, and keep only their probabilities for the test rows."""
    n_rows, n_classes = len(cv.scored), cv.table.schema.n_classes
    single = np.empty((n_rows, 1, n_classes), dtype=np.float32)
    pool = np.empty((n_rows, plan.pool, n_classes), dtype=np.float32)

    def store(fitted: Fitted) -> Fitted:
        fold, _, numbers, model = fitted
        out = pool if model.recipe is plan.recipe else single
        tested = np.searchsorted(cv.scored, fold.split.test)
        for rows, proba in model.members.proba_blocks(fold.test):
            if not np.isfinite(proba).all():
                raise InputError(f"The learner {plan.name!r} gave NaN as a probability.")
            if model.votes:
                proba = as_votes(proba)
            if model.member_weights is not None:
                proba = proba * model.member_weights[:, None, None]
            out[tested[rows], numbers.start : numbers.stop] = proba.transpose(1, 0, 2)
        return fitted

    # Only a foreign member reads the caller's frame, which is slow to cut.
    table = replace(cv.table, source=None) if registered_name(plan.learner) else cv.table
    folds = (split.of(table) for split in cv.splits(repeat, plan.most_rows))
    wanted = [(single_recipe(plan.learner), range(1)), (plan.recipe, range(plan.pool))]
    kept: list[Members] = []
    with naming_learner_in_errors(plan):
        fits = cross_validate(folds, wanted, store, in_batches=True, n_jobs=n_jobs)
        for fold, _, numbers, model in fits:
            if fold.split.test[0] == cv.scored[0] and numbers.start < _MEMBERS_KEPT:
                kept.append(
                    model.members.take(range(len(numbers))[: _MEMBERS_KEPT - numbers.start])
                )
            advance(len(numbers) / (plan.repeats * cv.folds_run * (plan.pool + 1)))
    return Predictions(single, pool, kept)


@contextmanager
def naming_learner_in_errors(plan: Plan) -> Iterator[None]:
    """Turn whatever the user's own estimator raises into a message that names it."""
    try:
        yield
    except Exception as error:
        if isinstance(error, InputError) or registered_name(plan.learner):
            raise
        raise InputError(
            f"The learner {plan.name!r} failed with {type(error).__name__}: {error}"
        ) from error
