"""Members' weights for the weighted average."""

import numpy as np

from bagwise.arrays import Floats


def inverse_error_weight(wrong: Floats, row_weights: Floats | None = None) -> float:
    """Weigh a member by the inverse of its error on its out-of-bag rows.

    For uncorrelated members the best weights are inverse to their added errors, for which the error
    rate stands in. One more right row and one more wrong one keep the weight finite.
    """
    weighted = row_weights is not None and row_weights.any()
    mistakes = len(wrong) * np.average(wrong, weights=row_weights) if weighted else wrong.sum()
    return float((len(wrong) + 2) / (mistakes + 1))
