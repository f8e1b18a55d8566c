"""Cross-validating one learner: its single model, and a pool of members in every fold."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bagwise.analysis.chance import Instability, instability
from bagwise.analysis.combine import as_votes
from bagwise.analysis.curves import weighted_sum
from bagwise.analysis.forecast import fit_law, law_past_pool, loss_at
from bagwise.arrays import Floats, Singles
from bagwise.ensemble.sampling import derived_seed
from bagwise.ensemble.schemes import single_recipe
from bagwise.errors import InputError
from bagwise.export.compact_c import as_compact
from bagwise.learners.members import Members
from bagwise.learners.registry import registered_name
from bagwise.tasks import Progress
from bagwise.validation.fits import Fitted, cross_validate
from bagwise.validation.held_out import HeldOut, held_out
from bagwise.validation.resampling import CrossValidation
from bagwise.workflows.plan import Plan

_MEMBERS_KEPT = 10
_MOST_PROBABILITIES_KEPT = 12_000_000  # Between two stages. More are fitted again.


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The losses of the scored rows: `single` is (repeats, rows), `pool` (repeats, rows, sizes)."""

    cv: CrossValidation
    plan: Plan
    single: Floats
    pool: Floats
    variance: Floats
    instability: Instability
    single_held_out: HeldOut
    pool_held_out: HeldOut

    @cached_property
    def curve(self) -> Floats:
        """The expected loss of 1, 2, ... members."""
        return weighted_sum(self.cv.shares, self.pool.mean(axis=0))

    def losses(self, members: int) -> Floats:
        """The (repeats, rows) losses of a bag, or with 1 member those of the single model."""
        return self.single if members == 1 else self.bag_losses(members)

    def bag_losses(self, members: int) -> Floats:
        """The rows' forecasts are moved to that of the mean curve, within the metric's range."""
        metric, curve = self.cv.metric, self.curve
        losses = loss_at(metric, self.pool, members)
        if members > len(curve):
            losses += law_past_pool(metric, curve)(members) - fit_law(metric, curve)(members)
        mean = self.cv.mean(losses)
        return losses + (metric.clip_to_range(mean) - mean)

    def held_out(self, members: int) -> HeldOut:
        """The first repeat's predictions by the single model, or by a bag as near as was fitted."""
        if members == 1 or self.plan.pool == 0:
            return self.single_held_out.of_size(1)
        return self.pool_held_out.of_size(min(members, self.plan.pool))


class Predictions(NamedTuple):
    """One repeat's probabilities, shaped (scored rows, members, classes)."""

    single: Singles
    pool: Singles


class Evaluator:
    """Evaluates ever larger plans for one learner, and fits only what is new in each.

    `members` are the first fold's single model, and then the first batches of its pool.
    """

    def __init__(self, cv: CrossValidation, n_jobs: int | None) -> None:
        self._cv, self._n_jobs = cv, n_jobs
        self._kept: dict[int, Predictions] = {}
        self.members: list[Members] = []

    def evaluate(self, plan: Plan, advance: Callable[[float], None]) -> Evaluation:
        """`advance` is told the estimated seconds of each piece of work that is done."""
        cv, singles, pools, instabilities, predictions = self._cv, [], [], [], []
        y = cv.scored_table.y
        _, impacts = cv.metric.row_impacts(y, cv.scored_table.weights)
        for repeat in range(plan.repeats):
            single, pool = self.predict(plan, repeat, advance)
            pool = pool if plan.pool else single
            seed = derived_seed(cv.options.seed, repeat, 0, 0)
            rules = cv.rules(single, repeat), cv.rules(pool, repeat)
            singles.append(cv.losses(single, repeat, rules[0].by_row).by_row[:, 0])
            pools.append(cv.losses(pool, repeat, rules[1].by_row, seed, self._n_jobs))
            instabilities.append(instability(single, pool, y, impacts))
            if repeat == 0:
                predictions = [held_out(single, rules[0], cv), held_out(pool, rules[1], cv)]
        by_row, variance = zip(*pools, strict=True)
        losses = np.array(singles), np.array(by_row), np.mean(variance, axis=0)
        return Evaluation(
            cv, plan, *losses, Instability(*np.mean(instabilities, axis=0)), *predictions
        )

    def predict(self, plan: Plan, repeat: int, advance: Callable[[float], None]) -> Predictions:
        """Fit the members in short tasks, and keep only their probabilities for the test rows."""
        cv, earlier = self._cv, self._kept.pop(repeat, None)
        n_rows, n_classes = len(cv.scored), cv.table.schema.n_classes
        single = np.empty((n_rows, 1, n_classes), dtype=np.float32)
        pool = np.empty((n_rows, plan.pool, n_classes), dtype=np.float32)
        wanted, done = [(single_recipe(plan.learner), range(1))], 0
        if earlier is not None:
            single, wanted, done = earlier.single, [], earlier.pool.shape[1]
            pool[:, :done] = earlier.pool
        if done < plan.pool:
            wanted.append((plan.recipe, range(done, plan.pool)))

        def store(fitted: Fitted) -> Fitted:
            fold, _, numbers, model = fitted
            out = pool if model.recipe is plan.recipe else single
            tested = np.searchsorted(cv.scored, fold.split.test)
            members, test = model.members, fold.test
            if cv.options.compact:
                members, test = as_compact(members, test)
            for rows, proba in members.proba_blocks(test):
                if not np.isfinite(proba).all():
                    raise InputError(f"The learner {plan.name!r} gave NaN as a probability.")
                if model.votes:
                    proba = as_votes(proba)
                if model.member_weights is not None:
                    proba = proba * model.member_weights[:, None, None]
                out[tested[rows], numbers.start : numbers.stop] = proba.transpose(1, 0, 2)
            return fitted

        # Only a foreign member reads the caller's frame, which is slow to cut.
        table = cv.table.without_source() if registered_name(plan.learner) else cv.table
        folds = (split.of(table) for split in cv.splits(repeat, plan.most_rows) if wanted)
        seconds = plan.seconds(cv) / (plan.repeats * cv.n_splits(plan.most_rows) * (plan.pool + 1))
        if repeat == 0 and earlier is None:
            self.members = []
        with naming_learner_in_errors(plan):
            fits = cross_validate(folds, wanted, store, in_batches=True, n_jobs=self._n_jobs)
            for fold, _, numbers, model in fits:
                keep = range(len(numbers))[: max(0, _MEMBERS_KEPT - numbers.start)]
                if repeat == 0 and fold.split.test[0] == cv.scored[0] and keep:
                    self.members.append(model.members.take(keep))
                advance(len(numbers) * seconds)
        if pool.size <= _MOST_PROBABILITIES_KEPT:
            self._kept[repeat] = Predictions(single, pool)
        return Predictions(single, pool)


def evaluate(cv: CrossValidation, plan: Plan, n_jobs: int | None, progress: Progress) -> Evaluation:
    return Evaluator(cv, n_jobs).evaluate(plan, Tally(progress, plan.seconds(cv)).of(plan.name))


class Tally:
    """Progress in estimated seconds."""

    def __init__(self, progress: Progress, total: float) -> None:
        self._progress, self.total, self._done = progress, total, 0.0

    def expect(self, seconds_left: float) -> None:
        self.total = self._done + seconds_left

    def of(self, learner: str) -> Callable[[float], None]:
        def advance(seconds: float) -> None:
            self._done = min(self.total, self._done + seconds)
            self._progress(f"Cross-validating {learner}", self._done, self.total)

        advance(0)
        return advance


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
