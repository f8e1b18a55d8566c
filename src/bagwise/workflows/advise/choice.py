"""Choosing among the learners' candidates, and correcting the score for that choice."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bagwise.analysis.bootstrap import optimism
from bagwise.analysis.curves import weighted_sum
from bagwise.arrays import Floats, Indices
from bagwise.validation.guess import Guess
from bagwise.validation.interval import loss_interval
from bagwise.validation.resampling import Resampling
from bagwise.validation.task import task_of
from bagwise.workflows.advise.candidates import Candidate, SingleResult
from bagwise.workflows.budget import NO_BUDGET, Budget
from bagwise.workflows.options import Options


class Choice(NamedTuple):
    """`loss` and its 95% interval are corrected for the choice."""

    winner: Candidate
    loss: float
    interval: tuple[float, float]


class ModelSelection:
    """`tolerance` is `within`, or less where the best model is not far ahead of guessing."""

    def __init__(
        self, cv: Resampling, guess: Guess, results: Iterable[SingleResult], options: Options
    ) -> None:
        self.cv, self.guess, self._options = cv, guess, options
        self.results = {result.name: result for result in results}
        best = choose(cv, self.candidates(), 0.0)
        self._optimism = best.loss - best.winner.loss
        self.any_beats_guessing = self._is_ahead(best.winner)
        self.tolerance = self._narrowed(options.within)
        if 0 < self.tolerance < options.within:
            self.results = {n: each.resized(self.tolerance) for n, each in self.results.items()}
            self.tolerance = self._narrowed(self.tolerance)

    def candidates(self, budget: Budget = NO_BUDGET) -> list[Candidate]:
        """Those whose estimated footprints keep to the budget."""
        return [each for result in self.results.values() for each in result.candidates(budget)]

    def best(self) -> Candidate:
        return min(self.candidates(), key=lambda each: each.loss)

    def choose(self, budget: Budget = NO_BUDGET) -> Choice:
        """If no candidate keeps to the budget, the winner is the nearest."""
        fitting = self.candidates(budget)
        candidates = list(filter(self._is_justified, fitting)) or fitting or [self._nearest(budget)]
        # Flash that is granted and not spent saves nothing, so there the best that fits wins.
        tolerance = 0.0 if self._options.budget.limits_flash else self.tolerance
        return choose(self.cv, candidates, tolerance, list(map(self.beats_guessing, candidates)))

    def beats_guessing(self, candidate: Candidate) -> bool:
        return self.any_beats_guessing and self._is_ahead(candidate)

    def any_ranks_rows(self) -> bool:
        task = task_of(self.cv.table)
        found = (each.scores.held_out(each.members) for each in self.results.values())
        return any(task.ranks_rows(self.cv, each) for each in found)

    def _is_ahead(self, candidate: Candidate) -> bool:
        """Whether its measured lead is more than chance and the selection bias explain."""
        return self.guess.least_lead(candidate.losses) > self._optimism + candidate.forecast_fall

    def _narrowed(self, tolerance: float) -> float:
        if not self.any_beats_guessing:
            return tolerance
        return self.guess.narrowed(tolerance, self.best().loss)

    def _is_justified(self, candidate: Candidate) -> bool:
        """A bag has to gain on its single model: where nothing beats guessing, provably."""
        if candidate.model.members == 1:
            return True
        gain, options = self.results[candidate.model.learner].gain, self._options
        if not self.any_beats_guessing:
            return gain.helps == "yes"
        if options.budget.limits_flash:
            return gain.gain > 0
        # The evidence flatters a bag of members that give no probabilities, so its score must gain.
        is_worthwhile = gain.gain > self.cv.metric.tolerance(self.tolerance, candidate.loss)
        return is_worthwhile and (gain.helps != "no" or self.tolerance < options.least_gain)

    def _nearest(self, budget: Budget) -> Candidate:
        singles = [result.candidate(1) for result in self.results.values()]
        return min(singles, key=lambda each: budget.usage(each.footprint))


def choose(
    cv: Resampling, candidates: Sequence[Candidate], within: float, preferred: Sequence[bool] = ()
) -> Choice:
    """The best by its evidence and its size. One not `preferred` gets no credit for being small."""
    within = cv.metric.tolerance(within, min(each.loss for each in candidates))
    expenses = np.array([each.expense for each in candidates])
    if any(preferred):
        expenses[~np.array(preferred)] = expenses.max()
    evidence, pick = (
        np.column_stack([c.evidence for c in candidates]),
        partial(_pick, within, expenses),
    )
    index, picks = int(pick(weighted_sum(cv.shares, evidence))), pick(cv.bootstrap.drawn(evidence))
    losses = np.column_stack([each.losses.mean(axis=0) for each in candidates])
    winner, correction = candidates[index], optimism(cv.bootstrap, losses, index, picks)
    estimates = np.array([winner.loss, *loss_interval(cv, winner.losses)])
    estimates[-1] += winner.forecast_fall
    loss, low, high = cv.metric.clip_to_range(estimates + correction).tolist()
    return Choice(winner, loss, (low, high))


def distances_to_win(
    cv: Resampling, candidates: Sequence[Candidate], guess: Guess, options: Options
) -> list[float]:
    """How far each one's loss would have to fall to make it the choice: 0 for the choice."""
    if not candidates:
        return []
    best = min(each.loss for each in candidates)
    tolerance = 0.0 if options.budget.limits_flash else guess.narrowed(options.within, best)
    tolerance = cv.metric.tolerance(tolerance, best)
    totals = [weighted_sum(cv.shares, c.evidence) + tolerance * c.expense for c in candidates]
    return [each - min(totals) for each in totals]


def _pick(within: float, expenses: Floats, losses: Floats) -> Indices:
    """The least sum of loss and expense, among the losses `within` of the least."""
    excess = losses - losses.min(axis=-1, keepdims=True)
    # Without a tolerance, the expense still settles ties.
    totals = excess + max(within, 1e-9 * np.abs(losses).max()) * expenses
    return np.where(excess <= within, totals, np.inf).argmin(axis=-1)
