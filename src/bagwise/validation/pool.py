"""Cross-validating one learner: its single model, and a pool of members in every fold."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from bagwise.analysis.calibration import Coefficients, calibrated
from bagwise.analysis.chance import Instability
from bagwise.analysis.curves import weighted_sum
from bagwise.analysis.forecast import law_past_pool, loss_at
from bagwise.arrays import Floats, Singles
from bagwise.ensemble.sampling import derived_seed
from bagwise.ensemble.schemes import Recipe, single_recipe
from bagwise.errors import InputError
from bagwise.learners.members import Members
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import registered_name
from bagwise.table.sparse import share_of_work
from bagwise.table.table import Table
from bagwise.tasks import Advance, Progress, Tally, no_progress
from bagwise.validation.fits import Fitted, cross_validate, member_predictions
from bagwise.validation.held_out import HeldOut
from bagwise.validation.resampling import Resampling
from bagwise.validation.task import task_of

SMALLEST_POOL = 10  # Fewer members do not show the shape of a curve.
_SMOOTH_SHARE = 0.7
_MEMBERS_KEPT = 10
_MOST_PROBABILITIES_KEPT = 12_000_000  # Between two stages. More are fitted again.
_SCORING = 3e-8  # Seconds for one probability, in all the orders of the members.


@dataclass(frozen=True)
class PoolPlan:
    """The work for one learner. One that is not bagged has a `pool` of 0.

    `most_rows` caps each training set. With `compact`, members predict as their compact C would.
    """

    name: str
    learner: Learner
    recipe: Recipe
    repeats: int
    pool: int
    most_rows: int | None = None
    compact: bool = False

    def seconds(self, cv: Resampling) -> float:
        """Estimated from the table's shape, for one core."""
        cost = self.recipe.learner.cost(cv.table.schema, self.most_rows or cv.train_rows)
        fitting = cv.n_splits(self.most_rows) * cost.fit * share_of_work(cv.table)
        testing = len(cv.scored) * (cost.predict + _SCORING * cv.table.schema.n_outputs)
        return float(self.repeats * (self.pool + 1) * (fitting + testing))

    def recipe_for(self, members: int) -> Recipe:
        return self.recipe if members > 1 else single_recipe(self.learner)

    def input(self, table: Table) -> Table:
        """Only a foreign member reads the caller's frame, which is slow to cut."""
        return table.without_source() if registered_name(self.learner) else table


@dataclass(frozen=True, eq=False)
class PoolScores:
    """The losses of the scored rows: `single` is (repeats, rows), `pool` (repeats, rows, sizes)."""

    cv: Resampling
    plan: PoolPlan
    single: Floats
    pool: Floats
    variance: Floats
    instability: Instability
    single_held_out: HeldOut
    pool_held_out: dict[int, HeldOut]
    _calibrations: dict[int, Coefficients | None] = field(default_factory=dict, init=False)

    @cached_property
    def curve(self) -> Floats:
        """The expected loss of 1, 2, ... members."""
        return weighted_sum(self.cv.shares, self.pool.mean(axis=0))

    def losses(self, members: int) -> Floats:
        """The losses of a bag, or with 1 member those of the single model."""
        return self.single if members == 1 else self.bag_losses(members)

    def final_losses(self, members: int) -> Floats:
        """Those of the model as it is handed over. Calibration changes no label and no ranking."""
        cv, held_out = self.cv, self.held_out(members)
        if cv.metric.of_labels or cv.metric.ranking_score or not (fit := self.calibration(members)):
            return self.losses(members)
        return cv.metric.loss(calibrated(held_out.proba.astype(np.float64), fit), cv.targets())[
            None
        ]

    def calibration(self, members: int) -> Coefficients | None:
        if self.plan.compact and self.plan.pool == 0:
            return None  # A refined forest calibrates itself, and has spent all the flash.
        held_out = self.held_out(members)
        if id(held_out) not in self._calibrations:
            self._calibrations[id(held_out)] = task_of(self.cv.table).calibration(self.cv, held_out)
        return self._calibrations[id(held_out)]

    def bag_losses(self, members: int) -> Floats:
        """Past the pool, the rows' forecasts are shifted so that their mean is the curve's."""
        metric, curve = self.cv.metric, self.curve
        losses = loss_at(metric, self.pool, members)
        if members > len(curve):
            losses += law_past_pool(metric, curve)(members) - loss_at(metric, curve, members)
        mean = self.cv.mean(losses)
        return losses + (metric.clip_to_range(mean) - mean)

    def held_out(self, members: int) -> HeldOut:
        """The first repeat's predictions by the single model, or by a bag as near as was fitted."""
        if members == 1 or self.plan.pool == 0:
            return self.single_held_out
        nearest = min(self.pool_held_out, key=lambda size: abs(1 / size - 1 / members))
        return self.pool_held_out[nearest]

    def evidence(self, members: int) -> Floats:
        """Each row's loss for choosing among models, which may be less noisy than the metric's."""
        losses = self.final_losses(members).mean(axis=0)
        shift = None if self.plan.compact else self._smoothing[members > 1]
        return losses if shift is None else losses + _SMOOTH_SHARE * shift

    @cached_property
    def _smoothing(self) -> list[Floats | None]:
        """For the single model and the whole pool: the smooth losses less the metric's own."""
        found = []
        for size in (1, self.plan.pool) if self.plan.pool else (1,):
            smooth = task_of(self.cv.table).smooth_losses(self.cv, self.held_out(size))
            found.append(None if smooth is None else smooth - self.losses(size).mean(axis=0))
        return found

    def forecast_fall(self, members: int) -> float:
        """The part of a bag's loss reduction that was forecast and not measured."""
        if members <= len(self.curve):
            return 0.0
        law = law_past_pool(self.cv.metric, self.curve)
        return max(0.0, float(law(len(self.curve)) - law(members)))


class PoolFitter:
    """Scores ever larger plans for one learner, and fits only what is new in each.

    `members` are one fold's single model, and then the first batches of its pool. In time order
    that is the last fold, whose models are nearest in size to the final one.
    """

    def __init__(self, cv: Resampling, n_jobs: int | None) -> None:
        self._cv, self._n_jobs = cv, n_jobs
        self._kept: dict[int, tuple[Singles, Singles]] = {}
        self.members: list[Members] = []

    def score(self, plan: PoolPlan, advance: Advance) -> PoolScores:
        """`advance` is told the estimated seconds of each piece of work that is done."""
        cv, task = self._cv, task_of(self._cv.table)
        singles, pools, instabilities = [], [], []
        for repeat in range(plan.repeats):
            single, pool = self.predict(plan, repeat, advance)
            pool = pool if plan.pool else single
            seed = derived_seed(cv.seed, repeat, 0, 0)
            rules = task.rules(cv, single, repeat), task.rules(cv, pool, repeat)
            singles.append(cv.losses(single, repeat, rules[0].by_row).by_row[:, 0])
            pools.append(cv.losses(pool, repeat, rules[1].by_row, seed, self._n_jobs))
            instabilities.append(task.instability(cv, single, pool))
            if repeat == 0:
                held_out = task.held_out(single, rules[0])[1], task.held_out(pool, rules[1])
        by_row, variance = zip(*pools, strict=True)
        losses = np.array(singles), np.array(by_row), np.mean(variance, axis=0)
        return PoolScores(cv, plan, *losses, Instability(*np.mean(instabilities, 0)), *held_out)

    def predict(self, plan: PoolPlan, repeat: int, advance: Advance) -> tuple[Singles, Singles]:
        """The single model's and the pool's predictions, as (scored rows, members, classes)."""
        cv, earlier = self._cv, self._kept.pop(repeat, None)
        n_rows, n_outputs = len(cv.scored), cv.table.schema.n_outputs
        single = np.empty((n_rows, 1, n_outputs), dtype=np.float32)
        pool = np.empty((n_rows, plan.pool, n_outputs), dtype=np.float32)
        wanted, done = [(single_recipe(plan.learner), range(1))], 0
        if earlier is not None:
            single, wanted, done = earlier[0], [], earlier[1].shape[1]
            pool[:, :done] = earlier[1]
        if done < plan.pool:
            wanted.append((plan.recipe, range(done, plan.pool)))

        def store(fitted: Fitted) -> Fitted:
            fold, _, numbers, model = fitted
            out = pool if model.recipe is plan.recipe else single
            place = cv.scored.searchsorted(fold.split.test), slice(numbers.start, numbers.stop)
            out[place] = member_predictions(model, fold.test, plan.compact)
            return fitted

        table = plan.input(cv.table)
        folds = (split.of(table) for split in cv.splits(repeat, plan.most_rows) if wanted)
        seconds = plan.seconds(cv) / (plan.repeats * cv.n_splits(plan.most_rows) * (plan.pool + 1))
        if repeat == 0 and earlier is None:
            self.members = []
        end = -1 if cv.in_order else 0
        with naming_learner_in_errors(plan):
            fits = cross_validate(folds, wanted, store, in_batches=True, n_jobs=self._n_jobs)
            for fold, _, numbers, model in fits:
                keep = range(len(numbers))[: max(0, _MEMBERS_KEPT - numbers.start)]
                if repeat == 0 and fold.split.test[end] == cv.scored[end] and keep:
                    self.members.append(model.members.take(keep))
                advance(len(numbers) * seconds)
        if pool.size <= _MOST_PROBABILITIES_KEPT:
            self._kept[repeat] = single, pool
        return single, pool


def score_pool(
    cv: Resampling, plan: PoolPlan, n_jobs: int | None, progress: Progress = no_progress
) -> PoolScores:
    advance = Tally(progress, plan.seconds(cv)).of(f"Cross-validating {plan.name}")
    return PoolFitter(cv, n_jobs).score(plan, advance)


@contextmanager
def naming_learner_in_errors(plan: PoolPlan) -> Iterator[None]:
    """Turn whatever the user's own estimator raises into a message that names it."""
    try:
        yield
    except Exception as error:
        if isinstance(error, InputError) or registered_name(plan.learner):
            raise
        raise InputError(
            f"The learner {plan.name!r} failed with {type(error).__name__}: {error}"
        ) from error
