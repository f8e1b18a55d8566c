"""The split that C4.5 considers on one column, for the slow PART and NBTree."""

from typing import NamedTuple

import numpy as np

from tests.naive.discretize import information

SLACK = 1e-6


class Candidate(NamedTuple):
    gain: float
    ratio: float
    threshold: float
    takes: np.ndarray  # (branches, rows): whether a known row takes a branch
    shares: np.ndarray

    def portions(self):
        """How much of each row goes down each branch."""
        return self.takes + self.shares[:, None] * ~self.takes.any(axis=0)


def candidate(x, arity, by_class, min_weight=2):
    """`by_class` has a column for every declared class. None means that there is no valid split."""
    known, total = by_class[~np.isnan(x)].sum(axis=0), by_class.sum()

    def gain_of(takes):
        return (information(known) - information(takes @ by_class).sum()) / total

    if arity:
        takes, threshold = x == np.arange(arity)[:, None], 0.0
        gain = gain_of(takes)
        if ((takes @ by_class).sum(axis=1) > min_weight - SLACK).sum() < 2:
            return None
    else:
        least = max(min(0.1 * known.sum() / len(known), 25), min_weight) - SLACK
        values, gain, n_cuts = np.unique(x[~np.isnan(x)]), 0.0, 0
        for cut in ((values[:-1] + values[1:]) / 2)[np.diff(values) > 1e-5]:
            sides = np.array([x <= cut, x > cut])
            if (sides @ by_class).sum(axis=1).min() >= least:
                n_cuts += 1
                if gain_of(sides) > gain + SLACK:
                    gain, takes, threshold = gain_of(sides), sides, cut
        gain -= np.log2(max(n_cuts, 1)) / total
        if gain <= SLACK:
            return None
    weights = (takes @ by_class).sum(axis=1)
    spread = information(np.append(weights, by_class[np.isnan(x)].sum()))
    return Candidate(gain, gain * total / spread, threshold, takes, weights / weights.sum())
