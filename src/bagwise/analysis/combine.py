"""The rules that turn members' probabilities into an ensemble's."""

import numpy as np

from bagwise.arrays import Floats, Indices

COMBINE_RULES = ("average", "vote", "weighted")


def as_votes(proba: Floats) -> Floats:
    """Put all of each probability vector on its first largest class."""
    return (proba.argmax(axis=-1)[..., None] == np.arange(proba.shape[-1])).astype(np.float64)


def add_members(total: Floats, proba: Floats, weights: Floats, vote: bool) -> None:
    """Add (members, rows, classes) to `total` one member after another, which fixes every bit."""
    for member, weight in zip(as_votes(proba) if vote else proba, weights, strict=True):
        total += member if weight == 1 else weight * member


def decide(proba: Floats, class_weights: Floats | None = None) -> Indices:
    """Pick a class for each row. A tie goes to the class declared first."""
    return (proba if class_weights is None else proba * class_weights).argmax(axis=-1)


def inverse_error_weight(wrong: Floats, row_weights: Floats | None = None) -> float:
    """Weigh a member by the inverse of its error on its out-of-bag rows.

    For uncorrelated members the best weights are inverse to their added errors, for which the error
    rate stands in. One more right row and one more wrong one keep the weight finite.
    """
    weighted = row_weights is not None and row_weights.any()
    mistakes = len(wrong) * np.average(wrong, weights=row_weights) if weighted else wrong.sum()
    return float((len(wrong) + 2) / (mistakes + 1))
