"""Each member's predictions for the training rows that it did not draw.

Random subspaces and randomized trees leave no row out. Each of their members is fitted again, with
its own seed and columns, without one of three folds. A row is then out of bag for a third of the
members, much as in bagging.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bagwise.analysis.combine import as_votes, inverse_error_weight
from bagwise.analysis.oob_curve import OutOfBagCurve, fit_curve, fit_rmse_curve, tie_shared_error
from bagwise.analysis.prediction_intervals import Intervals, fit_intervals, spread_of
from bagwise.analysis.selection import order_members, residual_products
from bagwise.analysis.size_law import Law
from bagwise.arrays import Array, Bools, Floats, Indices
from bagwise.ensemble.fit import Trainer
from bagwise.learners.members import Members
from bagwise.table.folds import assign_folds, count_units
from bagwise.table.limits import MIN_ROWS
from bagwise.table.table import Table
from bagwise.tasks import run_tasks

Numbers = range | Indices

_REFIT_FOLDS = 3
_CERTAIN = 0.999
_ROWS_FOR_INTERVALS = 2_000
_RESIDUALS_HELD = 20_000_000  # Above this many residuals, use evenly spaced rows only.


class OutOfBagPrediction(NamedTuple):
    """One member's predictions or votes on the rows that it never saw, and its errors there."""

    rows: Indices
    proba: Floats
    wrong: Floats
    weight: float  # In the ensemble: 1 unless the members are weighted.


def predict_out_of_bag(
    trainer: Trainer, members: Members, numbers: Numbers | None = None, n_jobs: int | None = None
) -> Iterator[OutOfBagPrediction]:
    """Yield each member's prediction. `numbers` are the members' indices, by default 0, 1, ..."""
    table, recipe = trainer.table, trainer.recipe
    numbered = range(len(members)) if numbers is None else numbers
    refits = recipe.sampling.keeps_all_rows
    folds = assign_folds(table, _REFIT_FOLDS, trainer.seed) if refits else None

    def predict(index: int) -> OutOfBagPrediction:
        draws = trainer.sampler.draws([numbered[index]])
        if folds is None:
            member = members.take([index])
        else:
            draws.counts[0, folds == numbered[index] % _REFIT_FOLDS] = 0
            member = trainer.fit_draws(draws)
        rows = np.flatnonzero(draws.counts[0] == 0)
        unseen = table.take(rows)
        proba = member.proba(unseen)[0] if len(rows) else np.empty((0, table.schema.n_outputs))
        proba = as_votes(proba) if recipe.combine == "vote" else proba
        wrong = _errors(proba, unseen.y, table)
        weighted = recipe.combine == "weighted"
        weight = inverse_error_weight(wrong, unseen.weights) if weighted else 1.0
        return OutOfBagPrediction(rows, proba, wrong, weight)

    return run_tasks(predict, range(len(members)), n_jobs)


def member_weights(
    trainer: Trainer, members: Members, numbers: Numbers | None = None, n_jobs: int | None = None
) -> Floats:
    """The weights of `combine="weighted"`. Each depends on its own member only."""
    return np.array([each.weight for each in predict_out_of_bag(trainer, members, numbers, n_jobs)])


def selection_order(
    trainer: Trainer, members: Members, numbers: Numbers | None = None, n_jobs: int | None = None
) -> Indices:
    """Order the members so that every prefix of the order is a good ensemble."""
    table = trainer.table
    stride = -(-len(members) * table.n_rows * table.schema.n_outputs // _RESIDUALS_HELD)
    truth = table.exact_predictions(slice(None, None, stride))
    scale = np.ones(len(truth)) if table.weights is None else np.sqrt(table.weights[::stride])
    residuals = np.zeros((len(members), *truth.shape))
    unseen = np.zeros(residuals.shape[:2], dtype=bool)
    for member, prediction in enumerate(predict_out_of_bag(trainer, members, numbers, n_jobs)):
        kept = prediction.rows % stride == 0
        rows = prediction.rows[kept] // stride
        residuals[member, rows] = (prediction.proba[kept] - truth[rows]) * scale[rows, None]
        unseen[member, rows] = True
    return order_members(residual_products(residuals, unseen))


def out_of_bag_intervals(trainer: Trainer, members: Members) -> Intervals | None:
    """For a numeric target, from a sample of the rows. None if hardly any is out of bag."""
    table = trainer.table
    if not table.schema.is_regression or trainer.recipe.sampling.keeps_all_rows:
        return None
    rows = np.arange(table.n_rows) if table.weights is None else np.flatnonzero(table.weights)
    rows = np.sort(np.random.default_rng(trainer.seed).permutation(rows)[:_ROWS_FOR_INTERVALS])
    unseen = np.array(
        [trainer.sampler.draws([i]).counts[0, rows] == 0 for i in range(len(members))]
    )
    # A spread needs two predictions. In a small bag, few rows have them.
    has_spread = np.mean(unseen.sum(axis=0) > 1) > 0.5
    used = unseen.sum(axis=0) > has_spread
    if used.sum() < MIN_ROWS:
        return None
    sample, unseen = table.take(rows[used]), unseen[:, used]
    predictions = np.where(unseen, members.proba(sample)[:, :, 0], np.nan)
    predicted, size = np.nanmean(predictions, axis=0), 1 / np.mean(1 / unseen.sum(axis=0))
    return fit_intervals(sample.y, predicted, spread_of(predictions), sample.weights, size)


def refitted_intervals(trainer: Trainer, single: Members) -> Intervals | None:
    """For a single model of a number, which is fitted again without a third of the rows."""
    if (
        not trainer.table.schema.is_regression
        or count_units(trainer.table) < _REFIT_FOLDS * MIN_ROWS
    ):
        return None
    [found] = predict_out_of_bag(trainer, single)
    rows = trainer.table.take(found.rows)
    return fit_intervals(rows.y, found.proba[:, 0], np.zeros(rows.n_rows), rows.weights, 1)


def _errors(predicted: Floats, y: Array, table: Table) -> Floats:
    """Each row's mistake, or its squared error."""
    if table.schema.is_regression:
        return (predicted[:, 0] - y) ** 2
    return tie_shared_error(predicted, y)


class OutOfBag:
    """Running sums of each row's predictions, so that memory does not grow with the members."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._total = np.zeros((table.n_rows, table.schema.n_outputs))
        self._counts = np.zeros(table.n_rows, dtype=np.intp)
        self._mistakes = np.zeros(table.n_rows)
        self._certain = 0

    def add(self, prediction: OutOfBagPrediction) -> None:
        self._total[prediction.rows] += prediction.weight * prediction.proba
        self._counts[prediction.rows] += 1
        self._mistakes[prediction.rows] += prediction.wrong
        self._certain += int(np.count_nonzero(prediction.proba > _CERTAIN))

    @property
    def coverage(self) -> float:
        """The share of rows that are out of bag for at least one member."""
        return float(np.mean(self._counts > 0))

    def proba(self) -> Floats:
        """(rows, outputs), with NaN for a row that every member drew."""
        with np.errstate(invalid="ignore"):
            if self.table.schema.is_regression:
                return self._total / self._counts[:, None]
            return self._total / self._total.sum(axis=1, keepdims=True)

    def law(self) -> Law:
        """Of the error rate, or of the RMSE."""
        curve = self.curve()
        return curve if isinstance(curve, Law) else curve.law

    def curve(self) -> OutOfBagCurve | Law:
        rows, weights = self._covered()
        counts = self._counts[rows]
        if self.table.schema.is_regression:
            together = _errors(self.proba()[rows], self.table.y[rows], self.table)
            return fit_rmse_curve(together, self._mistakes[rows] / counts, counts, weights)
        together = tie_shared_error(self._total[rows], self.table.y[rows])
        hardness = self._certain / max(1, int(self._counts.sum()))
        return fit_curve(together, self._mistakes[rows] / counts, counts, weights, hardness)

    def _covered(self) -> tuple[Bools, Floats]:
        weights = np.ones(self.table.n_rows) if self.table.weights is None else self.table.weights
        rows = (self._counts > 0) & (weights > 0)
        return rows, weights[rows]
