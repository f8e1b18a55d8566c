"""The bootstrap over scored rows, and the optimism of a score that was picked as the best."""

import numpy as np

from bagwise.arrays import Array, Floats, Indices

_RESAMPLES = 1_000
_MOST_UNITS = 500  # More rows are resampled in random bundles, which varies just as much.


class RowBootstrap:
    """Resamples of the rows that keep each group whole. `shares` are the rows' weights."""

    def __init__(self, shares: Floats, groups: Array | None, seed: int) -> None:
        rng = np.random.default_rng(seed)
        owners = np.arange(len(shares)) if groups is None else groups
        unit = np.unique(owners, return_inverse=True)[1]
        n_units = min(int(unit.max()) + 1, _MOST_UNITS)
        self._unit = rng.permutation(unit.max() + 1)[unit] % n_units
        self._shares = shares
        self._counts = rng.multinomial(n_units, np.full(n_units, 1 / n_units), _RESAMPLES)

    def drawn(self, losses: Floats) -> Floats:
        """The means of (rows, columns) losses in each resample."""
        return self._means(losses, self._counts)

    def left_out(self, losses: Floats) -> Floats:
        """The means over the rows that each resample did not draw."""
        return self._means(losses, self._counts == 0)

    def _means(self, losses: Floats, counts: Array) -> Floats:
        weighted = [self._shares, *(self._shares * column for column in losses.T)]
        by_unit = np.array([np.bincount(self._unit, each) for each in weighted])
        sums = np.einsum("bu,cu->bc", counts.astype(np.float64), by_unit)
        # A resample with no weight at all says nothing, and gets the mean of all rows.
        sums[sums[:, 0] == 0] = by_unit.sum(axis=1)
        return sums[:, 1:] / sums[:, :1]


def optimism(bootstrap: RowBootstrap, losses: Floats, winner: int, picks: Indices) -> float:
    """How much too low the loss of the winning column is, for having been picked from many.

    Each resample has its own pick, which is compared with the winner on the rows that it left out
    (Tsamardinos et al. 2018). A winner that every resample picks needs no correction.
    """
    unseen = bootstrap.left_out(losses)
    return max(0.0, float(np.mean(unseen[np.arange(len(picks)), picks] - unseen[:, winner])))
