"""Choosing among the candidates, and correcting the score for the choice."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bagwise.advice.cross_validation import CrossValidation
from bagwise.advice.learner_result import Candidate
from bagwise.advice.records import Model
from bagwise.analysis.resampling import optimism
from bagwise.arrays import Floats, Indices


class Choice(NamedTuple):
    """`loss` and its 95% interval are corrected for the choice."""

    winner: Candidate
    loss: float
    interval: tuple[float, float]


def choose(cv: CrossValidation, candidates: Sequence[Candidate], within: float) -> Choice:
    """The cheapest candidate `within` of the best: single models come first, then fewer bytes."""
    ranked = sorted(candidates, key=lambda each: (each.model.members > 1, each.footprint.size))
    pick = partial(_first_within, within)
    index = int(pick(np.array([each.loss for each in ranked])))
    losses = np.column_stack([each.losses.mean(axis=0) for each in ranked])
    correction = optimism(cv.bootstrap, losses, index, pick)
    winner = ranked[index]
    loss = winner.loss + correction
    # Each alone is too narrow at times: resampled rows miss the luck of the training set,
    # stratified folds miss that of the classes, and neither finds mistakes that never happened.
    ends = (
        *np.quantile(cv.bootstrap.drawn(losses[:, [index]]), [0.025, 0.975]),
        *cv.difference(winner.losses, 0 * winner.losses),
        winner.loss + 3 * cv.resolution,
    )
    low, high = min(ends) + correction, max(ends) + correction
    loss, low, high = cv.metric.clip_to_range([loss, low, high]).tolist()
    return Choice(winner, loss, (low, high))


def beats_guessing(cv: CrossValidation, candidates: Sequence[Candidate]) -> bool:
    """Whether the best candidate is ahead by more than chance and its being the best explain."""
    best = choose(cv, candidates, 0.0)
    lead = cv.difference(cv.guess, best.winner.losses)
    return lead.low > best.loss - best.winner.loss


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


def _first_within(within: float, losses: Floats) -> Indices:
    return (losses <= losses.min(axis=-1, keepdims=True) + within).argmax(axis=-1)
