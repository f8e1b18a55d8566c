"""The Bayesian signed-rank test of Benavoli, Corani, Demšar and Zaffalon (2017).

A draw from the posterior weighs the differences, and a pseudo-observation at 0, by a Dirichlet
vector. The mean of any two of them lies above the rope, within it or below it, and the draw goes to
the region where the products of their weights add up to most.
"""

import numpy as np

from bagwise.analysis.paired_tests import ROUND_OFF
from bagwise.arrays import Floats

DRAWS = 50_000  # So a probability has a standard error of at most 0.0023.
_PRIOR = 0.5  # The pseudo-observation's weight, where a data set has 1.
_BLOCK = 1 << 16  # Weights at a time, which stay in the processor's cache.


def signed_rank_posterior(gains: Floats, rope: float, scale: float = 1.0) -> Floats:
    """From (pairs, data sets), the probabilities of a gain, of equivalence and of a loss.

    `scale` is the size of the scores that were subtracted. The draws have a fixed seed.
    """
    n_pairs, n_sets = gains.shape
    # Weights are exchangeable, so all pairs share them. The pseudo-observation comes first.
    values = np.hstack([np.zeros((n_pairs, 1)), np.sort(gains)])
    tolerance = ROUND_OFF * scale
    # A mean on the rope's edge counts half, so each edge is searched on both of its sides.
    edges = [side * 2 * rope + nudge for side in (-1, 1) for nudge in (-tolerance, tolerance)]
    lower = [[np.searchsorted(row[1:], edge - row) for edge in edges] for row in values]
    rng, counts = np.random.default_rng(0), np.zeros((n_pairs, 2))
    block = max(1, _BLOCK // n_sets)
    for start in range(0, DRAWS, block):
        weights = rng.dirichlet([_PRIOR, *np.ones(n_sets)], min(block, DRAWS - start)).T.copy()
        cumulative = np.vstack([np.zeros_like(weights[0]), weights[1:].cumsum(axis=0)])
        for row, ends, count in zip(values, lower, counts, strict=True):
            under = [
                np.einsum("ij,ij->j", weights, cumulative[end])
                + weights[0] * ((row < edge) @ weights)
                for edge, end in zip(edges, ends, strict=True)
            ]
            below, above = (under[0] + under[1]) / 2, 1 - (under[2] + under[3]) / 2
            within = 1 - below - above
            count[0] += np.count_nonzero(above > np.maximum(below, within) + ROUND_OFF)
            count[1] += np.count_nonzero(below > np.maximum(above, within) + ROUND_OFF)
    return np.column_stack([counts[:, 0], DRAWS - counts.sum(axis=1), counts[:, 1]]) / DRAWS
