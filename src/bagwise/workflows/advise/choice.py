"""Choosing among the candidates, and correcting the score for the choice."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bagwise.analysis.bootstrap import optimism
from bagwise.analysis.ensemble_size import narrowed
from bagwise.arrays import Floats, Indices
from bagwise.validation.resampling import CrossValidation
from bagwise.workflows.advise.learner_result import Candidate
from bagwise.workflows.advise.records import Model


class Choice(NamedTuple):
    """`loss` and its 95% interval are corrected for the choice."""

    winner: Candidate
    loss: float
    interval: tuple[float, float]


def choose(
    cv: CrossValidation,
    candidates: Sequence[Candidate],
    within: float,
    preferred: Sequence[bool] = (),
) -> Choice:
    """The cheapest candidate `within` of the best.

    One that is not `preferred` wins only as the best itself.
    """
    order = sorted(range(len(candidates)), key=lambda index: candidates[index].expense)
    ranked = [candidates[index] for index in order]
    tolerances = within * (np.array(preferred)[order] if any(preferred) else 1)
    pick = partial(_first_within, tolerances)
    index = int(pick(np.array([each.loss for each in ranked])))
    losses = np.column_stack([each.losses.mean(axis=0) for each in ranked])
    correction, winner = optimism(cv.bootstrap, losses, index, pick), ranked[index]
    estimates = np.array([winner.loss, *cv.score_interval(winner.losses)])
    loss, low, high = cv.metric.clip_to_range(estimates + correction).tolist()
    return Choice(winner, loss, (low, high))


def distances_to_win(cv: CrossValidation, candidates: Sequence[Candidate]) -> list[float]:
    """How far each one's loss would have to fall to make it the choice: 0 or less for the choice.

    A cheaper one has to come within the tolerance of the best. Any other has to beat the present
    choice by more than the tolerance.
    """
    best = min((each.loss for each in candidates), default=0.0)
    tolerance = 0.0 if cv.options.compact else narrowed(cv.options.within, cv.mean(cv.guess), best)
    good = [each for each in candidates if each.loss <= best + tolerance]
    choice = min(good, key=lambda each: each.expense, default=None)
    return [
        each.loss
        - (
            choice.loss - tolerance
            if choice and each.expense > choice.expense
            else best + tolerance
        )
        for each in candidates
    ]


def rivals(
    cv: CrossValidation, candidates: Sequence[Candidate], winner: Candidate
) -> tuple[Model, ...]:
    """The candidates that the data cannot separate from the winner, best first."""
    found = []
    for each in sorted(candidates, key=lambda each: each.loss):
        _, low, high = cv.difference(each.losses, winner.losses)
        if each.model != winner.model and low <= 0 <= high:
            found.append(each.model)
    return tuple(found)


def _first_within(within: float | Floats, losses: Floats) -> Indices:
    return (losses <= losses.min(axis=-1, keepdims=True) + within).argmax(axis=-1)
