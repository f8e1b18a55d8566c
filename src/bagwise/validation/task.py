"""What validation does differently for each kind of target. The workflows ask `task_of`."""

from dataclasses import replace
from itertools import product

import numpy as np

from bagwise.analysis.calibration import (
    Coefficients,
    calibrated,
    fit_calibration,
    needed_calibration,
    probability_fault,
)
from bagwise.analysis.chance import Instability, instability
from bagwise.analysis.losses import absolute_errors
from bagwise.analysis.metrics import ERROR, METRICS, Metric
from bagwise.analysis.prediction_intervals import spread_of
from bagwise.arrays import Array, Floats, Singles
from bagwise.ensemble.sampling import derived_seed
from bagwise.errors import InputError
from bagwise.table.table import Table
from bagwise.validation.held_out import HeldOut, sums_by_size
from bagwise.validation.interval import margin
from bagwise.validation.resampling import Holdout, Resampling
from bagwise.validation.rules import DecisionRules, cross_validated_rules

_RANDOM_RANKINGS = 10
_GUESS_STREAM = 3
_BRIER_PER_ERROR = 1.4  # Typical of calibrated probabilities.
_CLEAR_MARGINS = 1.25  # About three standard errors, since several learners are tried.


class Classification:
    def most_folds(self, table: Table, metric: Metric) -> int:
        """A metric that ranks rows needs two classes in each fold, one of them the positive."""
        if metric.ranking_score is None:
            return table.n_rows
        counts = np.bincount(table.y)
        return int(np.sort(counts)[-2] if metric.positive is None else counts[metric.positive])

    def check_folds(self, cv: Resampling) -> None:
        if cv.in_order and len(np.unique(cv.table.y[cv.folds[0] < cv.n_folds // 2])) < 2:
            raise InputError(
                "The first two thirds of the rows in time are all of one class, so there is "
                "nothing to learn from the past. Is the file sorted by class, and not by time?"
            )
        if cv.metric.ranking_score is not None and np.isnan(self.guess(cv)).any():
            raise InputError(
                f"No fold tests two classes, so there is no {cv.metric.title}. Try --metric brier."
            )

    def rules(self, cv: Resampling, pool: Singles, repeat: int) -> DecisionRules:
        """The decision rules for a pool's (scored rows, members, classes) predictions."""
        total: Array = pool.sum(axis=1, dtype=np.float64) if cv.metric.tunes_rule else pool[:, 0]
        return cross_validated_rules(cv, total, repeat)

    def held_out(self, pool: Singles, rules: DecisionRules) -> dict[int, HeldOut]:
        """The predictions of the first members, at a few sizes."""
        return {
            size: HeldOut(total / total.sum(axis=1, keepdims=True), rules)
            for size, total in sums_by_size(pool).items()
        }

    def calibration(self, cv: Resampling, held_out: HeldOut) -> Coefficients | None:
        return needed_calibration(held_out.proba, cv.scored_table.y, cv.scored_table.weights)

    def probability_fault(
        self, cv: Resampling, held_out: HeldOut, calibration: Coefficients | None
    ) -> str:
        rows, proba = cv.scored_table, held_out.proba.astype(np.float64)
        return probability_fault(calibrated(proba, calibration), rows.y, rows.weights)

    def smooth_losses(self, cv: Resampling, held_out: HeldOut) -> Floats | None:
        """For the error, a stand-in with less noise: the calibrated Brier score, on its scale."""
        if cv.metric != ERROR:
            return None
        rows, proba = cv.scored_table, held_out.proba.astype(np.float64)
        proba = calibrated(proba, fit_calibration(proba, rows.y, rows.weights, quick=True))
        proba[np.arange(len(proba)), rows.y] -= 1
        return np.einsum("rk,rk->r", proba, proba) / _BRIER_PER_ERROR

    def ranks_rows(self, cv: Resampling, held_out: HeldOut) -> bool:
        """Whether the probabilities put the rows in a clearly better order than chance."""
        ranking = replace(cv, metric=METRICS["auc"])
        losses = ranking.metric.loss(held_out.proba.astype(np.float64), ranking.targets())[None]
        return bool(ranking.mean(losses) + _CLEAR_MARGINS * margin(ranking, losses) < 0.5)

    def instability(self, cv: Resampling, single: Singles, pool: Singles) -> Instability:
        rows = cv.scored_table
        return instability(single, pool, rows.y, cv.metric.row_impacts(rows.y, rows.weights)[1])

    def prior(self, cv: Resampling) -> Floats:
        """The classes' frequencies. In time order, guessing knows those of the test periods."""
        totals = (cv.scored_table if cv.in_order else cv.table).class_totals()
        return totals / totals.sum()

    def guessed(self, cv: Resampling) -> str:
        """What guessing says for every row."""
        return str(cv.table.schema.classes[self.prior(cv).argmax()])

    def guess(self, cv: Resampling) -> Floats:
        """The losses of giving every row the prior or, for a ranking, of a random order."""
        prior, repeats = self.prior(cv), range(len(cv.folds))
        guess = np.zeros((len(repeats), len(cv.scored)))
        if cv.metric.ranking_score is None:
            pool = np.tile(prior.astype(np.float32), (len(cv.scored), 1, 1))
            for repeat in repeats:
                final, by_row = self.rules(cv, pool, repeat)
                rule = final if isinstance(cv, Holdout) else by_row
                guess[repeat] = cv.losses(pool, repeat, rule).by_row[:, 0]
            return guess
        rng = np.random.default_rng(derived_seed(cv.seed, _GUESS_STREAM))
        for repeat, _ in product(repeats, range(_RANDOM_RANKINGS)):
            scores, rows = rng.random((len(cv.scored), len(prior))), cv.targets(repeat)
            guess[repeat] += cv.metric.loss(scores, rows) + cv.metric.loss(-scores, rows)
        return guess / (2 * _RANDOM_RANKINGS)

    def without_mix(self, cv: Resampling, losses: Floats) -> Floats:
        """Take out each class's mean loss, so that periods compare as stratified folds would."""
        y = cv.scored_table.y
        shares = np.maximum(np.bincount(y, cv.shares), 1e-300)
        return losses - (np.bincount(y, cv.shares * losses[0]) / shares)[y]


class Regression:
    """The same for a numeric target, whose pools hold residuals."""

    def most_folds(self, table: Table, metric: Metric) -> int:
        return table.n_rows

    def check_folds(self, cv: Resampling) -> None:
        if not np.ptp(cv.scored_table.y):
            raise InputError(
                "The target is the same in all the tested rows, so no score says much."
            )

    def rules(self, cv: Resampling, pool: Singles, repeat: int) -> DecisionRules:
        return DecisionRules(None, None)

    def held_out(self, pool: Singles, rules: DecisionRules) -> dict[int, HeldOut]:
        by_member = pool[:, :, 0].T.astype(np.float64)
        return {
            size: HeldOut(total / np.float32(size), rules, spread_of(by_member[:size]), size)
            for size, total in sums_by_size(pool).items()
        }

    def calibration(self, cv: Resampling, held_out: HeldOut) -> None:
        return None

    def probability_fault(self, cv: Resampling, held_out: HeldOut, calibration: object) -> str:
        return ""

    def smooth_losses(self, cv: Resampling, held_out: HeldOut) -> None:
        return None

    def ranks_rows(self, cv: Resampling, held_out: HeldOut) -> bool:
        return False

    def instability(self, cv: Resampling, single: Singles, pool: Singles) -> Instability:
        return Instability(np.nan, np.nan)  # It is counted in labels.

    def prior(self, cv: Resampling) -> float:
        """The best constant: the mean, or the median for absolute errors."""
        rows = cv.scored_table if cv.in_order else cv.table
        weights = np.ones(rows.n_rows) if rows.weights is None else rows.weights
        if cv.metric.loss is not absolute_errors:
            return float(np.average(rows.y, weights=weights))
        order = np.argsort(rows.y)
        return float(rows.y[order[weights[order].cumsum().searchsorted(weights.sum() / 2)]])

    def guessed(self, cv: Resampling) -> str:
        return f"{self.prior(cv):.6g}"

    def guess(self, cv: Resampling) -> Floats:
        losses = cv.metric.loss(np.full((len(cv.scored), 1), self.prior(cv)), cv.targets())
        return np.tile(losses, (len(cv.folds), 1))

    def without_mix(self, cv: Resampling, losses: Floats) -> Floats:
        return losses


def task_of(table: Table) -> Classification | Regression:
    return Regression() if table.schema.is_regression else Classification()
