"""What the simulation measured for one learner, beside what the equations predict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bagwise.analysis.added_error import AddedError, added_error, bagged_added_error
from bagwise.analysis.paired_tests import MeanTest, paired_t_test
from bagwise.arrays import Floats
from bagwise.papers.theory.problem import DENSITY, SLOPE
from bagwise.study.store import Arrays

SIZES = (1, 2, 4, 8, 16, 32)
WEIGHTED_SIZE = 8
WEIGHTINGS = {
    "equal": np.ones(WEIGHTED_SIZE),
    "linear": np.arange(WEIGHTED_SIZE, 0.0, -1),
    "halving": 0.5 ** np.arange(WEIGHTED_SIZE),
}


@dataclass(frozen=True, eq=False)
class Parts:
    """Added errors, averaged over bags and training sets.

    `by_size` has a row for each size. `exact` is integrated. `bias` and `variance` come from the
    measured boundaries of the bags, and `equation_8` from those of single members alone.
    `estimate_variance` is the variance part of the bags' posteriors at the ideal boundary.
    `by_weighting` has `exact`, and `equation_2` from the members' means and covariances.
    """

    by_size: pd.DataFrame
    by_weighting: pd.DataFrame
    correlation: float  # Between two members' boundaries, over training sets.
    single: AddedError  # Equation 1.
    single_exact: float
    gain: MeanTest  # The single model's exact added error less the largest bag's.

    def exponent(self, column: str) -> float:
        """The power of the size by which a column grows: −1 if it falls as 1/m."""
        return float(np.polyfit(np.log(SIZES), np.log(self.by_size[column]), 1)[0])


def parts_of(arrays: Arrays) -> Parts:
    """Each of the arrays is (training sets, bags)."""
    single = SLOPE * arrays["shift single"]
    # Members that share a training set are correlated when that set is itself random.
    together = SLOPE * arrays["shift 1"].reshape(-1, WEIGHTED_SIZE)
    mean, covariance = together.mean(axis=0), np.cov(together.T)
    by_weighting = {
        name: {
            "exact": arrays[f"exact {name}"].mean(),
            "equation_2": added_error(
                mean, covariance, weights=weights, slope=SLOPE, density=DENSITY
            ).total,
        }
        for name, weights in WEIGHTINGS.items()
    }
    return Parts(
        by_size=pd.DataFrame({size: _at_size(arrays, size) for size in SIZES}).T,
        by_weighting=pd.DataFrame(by_weighting).T,
        correlation=float(
            np.asarray(np.corrcoef(together.T))[np.triu_indices(WEIGHTED_SIZE, 1)].mean()
        ),
        single=added_error(single.mean(), single.var(), slope=SLOPE, density=DENSITY),
        single_exact=float(arrays["exact single"].mean()),
        gain=paired_t_test(
            arrays["exact single"][:, 0] - arrays[f"exact {SIZES[-1]}"].mean(axis=1)
        ),
    )


def _at_size(arrays: Arrays, size: int) -> dict[str, float]:
    measured = _decomposed(SLOPE * arrays[f"shift {size}"])
    return {
        "exact": arrays[f"exact {size}"].mean(),
        "bias": measured.bias,
        "variance": measured.variance,
        "equation_8": _decomposed(SLOPE * arrays["shift 1"], size).total,
        "estimate_variance": _decomposed(arrays[f"estimation {size}"]).variance,
    }


def _decomposed(errors: Floats, members: int = 1) -> AddedError:
    return bagged_added_error(errors, members, slope=SLOPE, density=DENSITY)
