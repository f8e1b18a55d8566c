"""Judging each member on the training rows that it did not draw.

Random subspaces and randomized trees leave no row out. Each of their members is judged through a
twin, which has its seed and columns but is fitted without one of three folds. A row is then judged
by a third of the members, much as in a bag.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bagwise.analysis.combine import as_votes
from bagwise.analysis.oob_curve import OutOfBagCurve, fit_curve, tie_shared_error
from bagwise.analysis.weights import inverse_error_weight
from bagwise.arrays import Bools, Floats, Indices
from bagwise.ensemble.fit import Trainer
from bagwise.learners.members import Members
from bagwise.table.folds import assign_folds
from bagwise.table.table import Table
from bagwise.tasks import run_tasks

Numbers = range | Indices

_TWIN_FOLDS = 3
_OUTRIGHT = 0.999


class OutOfBagPrediction(NamedTuple):
    """One member's probabilities, or its votes, on the rows that it never saw."""

    rows: Indices
    proba: Floats
    wrong: Floats
    weight: float  # In the ensemble: 1 unless the members are weighted.


def predict_out_of_bag(
    trainer: Trainer, members: Members, numbers: Numbers | None = None, n_jobs: int | None = None
) -> Iterator[OutOfBagPrediction]:
    """Yield the predictions in member order. `numbers` are the members', if not 0, 1, ..."""
    table, recipe = trainer.table, trainer.recipe
    numbered = range(len(members)) if numbers is None else numbers
    twins = recipe.sampling.keeps_all_rows
    folds = assign_folds(table, _TWIN_FOLDS, trainer.sampler.seed) if twins else None

    def judge_one(place: int) -> OutOfBagPrediction:
        draws = trainer.sampler.draws([numbered[place]])
        if folds is None:
            member = members.take([place])
        else:
            draws.counts[0, folds == numbered[place] % _TWIN_FOLDS] = 0
            member = trainer.fit_draws(draws)
        rows = np.flatnonzero(draws.counts[0] == 0)
        unseen = table.take(rows)
        proba = member.proba(unseen)[0] if len(rows) else np.empty((0, table.schema.n_classes))
        proba = as_votes(proba) if recipe.combine == "vote" else proba
        wrong = tie_shared_error(proba, unseen.y)
        weighted = recipe.combine == "weighted"
        weight = inverse_error_weight(wrong, unseen.weights) if weighted else 1.0
        return OutOfBagPrediction(rows, proba, wrong, weight)

    return run_tasks(judge_one, range(len(members)), n_jobs)


def member_weights(
    trainer: Trainer, members: Members, numbers: Numbers | None = None, n_jobs: int | None = None
) -> Floats:
    """The weights of `combine="weighted"`. Each depends on its own member only."""
    return np.array([each.weight for each in predict_out_of_bag(trainer, members, numbers, n_jobs)])


class OutOfBag:
    """Running sums of predictions, row by row, so that memory is flat in the members."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._total = np.zeros((table.n_rows, table.schema.n_classes))
        self._judges = np.zeros(table.n_rows, dtype=np.intp)
        self._mistakes = np.zeros(table.n_rows)
        self._outright = 0

    def add(self, prediction: OutOfBagPrediction) -> None:
        self._total[prediction.rows] += prediction.weight * prediction.proba
        self._judges[prediction.rows] += 1
        self._mistakes[prediction.rows] += prediction.wrong
        self._outright += int(np.count_nonzero(prediction.proba > _OUTRIGHT))

    @property
    def coverage(self) -> float:
        """The share of rows that at least one member has judged."""
        return float(np.mean(self._judges > 0))

    def proba(self) -> Floats:
        """(rows, classes), with NaN for a row that every member drew."""
        with np.errstate(invalid="ignore"):
            return self._total / self._total.sum(axis=1, keepdims=True)

    def error(self) -> float:
        """The plain out-of-bag error, on the rows that have a judge."""
        rows, weights = self._covered()
        wrong = self._total[rows].argmax(axis=1) != self.table.y[rows]
        return float(np.average(wrong, weights=weights)) if len(wrong) else np.nan

    def curve(self) -> OutOfBagCurve:
        rows, weights = self._covered()
        judges = self._judges[rows]
        together = tie_shared_error(self._total[rows], self.table.y[rows])
        hardness = self._outright / max(1, int(self._judges.sum()))
        return fit_curve(together, self._mistakes[rows] / judges, judges, weights, hardness)

    def _covered(self) -> tuple[Bools, Floats]:
        weights = np.ones(self.table.n_rows) if self.table.weights is None else self.table.weights
        rows = (self._judges > 0) & (weights > 0)
        return rows, weights[rows]
