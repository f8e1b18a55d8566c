"""What one fit predicts for its fold's test rows. Every metric and size is scored from that.

The arrays take one of three forms, and each also has the `seconds` to fit and to test a member.

    members, weights          each member's weighted probabilities or votes: gives any size
    sizes, stages             the probabilities at some sizes, where the members' would be too many
    labels, proba, decision   what an estimator itself answers, of which it may lack the last two
"""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bagwise.analysis.combine import as_votes
from bagwise.arrays import Array, Floats
from bagwise.ensemble.schemes import Recipe
from bagwise.validation.fits import Fitted, cross_validate
from bagwise.validation.splitters import Fold
from bagwise.workflows.study.own_labels import own_answers
from bagwise.workflows.study.store import Arrays

MOST_SAVED = 50_000  # Numbers from one fit: 400 kB before compression.


class Model(NamedTuple):
    """What a cell fits."""

    recipe: Recipe
    is_estimator: bool = False  # A method or a user's learner, which gets no decision rule.
    own_labels: bool = False  # Its labels come from its `predict`.


class Prediction(NamedTuple):
    """By class code. Without `labels` of its own, a model predicts its most probable class."""

    proba: Floats | None
    labels: Array | None = None
    decision: Floats | None = None


def predict_fold(fold: Fold, model: Model, sizes: Sequence[int], saved: Arrays | None) -> Arrays:
    """Predictions at these rising sizes. Only the members that `saved` lacks are fitted."""
    if saved is not None and _covers(saved, sizes):
        return saved
    earlier = saved if saved is not None and "members" in saved else None
    numbers = range(0 if earlier is None else len(earlier["members"]), sizes[-1])

    def predict(fitted: Fitted) -> Arrays:
        between = time.perf_counter()
        arrays = own_answers(fitted) if model.own_labels else _of_members(fitted, sizes, earlier)
        seconds = np.array([between - started, time.perf_counter() - between])
        return arrays | {"seconds": seconds / len(numbers)}

    started = time.perf_counter()
    return next(cross_validate([fold], [(model.recipe, numbers)], predict))


def at_sizes(arrays: Arrays, sizes: Sequence[int]) -> list[Prediction]:
    if "labels" in arrays:
        return [Prediction(arrays.get("proba"), arrays["labels"], arrays.get("decision"))]
    if "members" in arrays:
        return list(map(Prediction, _stages(arrays["members"], arrays["weights"], sizes)))
    return list(map(Prediction, arrays["stages"][arrays["sizes"].searchsorted(sizes)]))


def _covers(saved: Arrays, sizes: Sequence[int]) -> bool:
    if "sizes" in saved:
        return set(sizes) <= set(saved["sizes"].tolist())
    return "labels" in saved or sizes[-1] <= len(saved["members"])


def _of_members(fitted: Fitted, sizes: Sequence[int], earlier: Arrays | None) -> Arrays:
    bag, test = fitted.model, fitted.fold.test
    weights = bag.weights if earlier is None else np.r_[earlier["weights"], bag.weights]
    keeps_members = len(weights) * test.n_rows * test.schema.n_classes <= MOST_SAVED
    blocks = []
    for rows, proba in bag.members.proba_blocks(test):
        parts = (as_votes(proba) if bag.votes else proba) * bag.weights[:, None, None]
        if not np.isfinite(parts).all():
            raise ValueError("The learner predicted a probability that is not a finite number.")
        if earlier is not None:
            parts = np.concatenate([earlier["members"][:, rows], parts])
        blocks.append(parts if keeps_members else _stages(parts, weights, sizes))
    joined = np.concatenate(blocks, axis=1)
    if keeps_members:
        return {"members": joined, "weights": weights}
    return {"sizes": np.array(sizes), "stages": joined}


def _stages(parts: Floats, weights: Floats, sizes: Sequence[int]) -> Floats:
    """Running sums add in member order, so each stage has the bits of a bag of that size."""
    last = np.subtract(sizes, 1)
    return np.cumsum(parts[: sizes[-1]], axis=0)[last] / np.cumsum(weights)[last, None, None]
