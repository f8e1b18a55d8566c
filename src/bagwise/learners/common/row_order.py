"""The order of a member's training rows, for the learners that depend on it."""

import numpy as np

from bagwise.arrays import Indices
from bagwise.learners.protocol import Draws


def training_order(draws: Draws, member: int) -> Indices:
    """A member's rows, each as often as it was drawn.

    The single model takes them in table order and a member of a bag in random order, as in WEKA.
    Otherwise a file sorted by class would bias every member the same way.
    """
    rows = draws.rows(member)
    if draws.shuffled:
        np.random.default_rng(draws.seeds[member]).shuffle(rows)
    return rows
