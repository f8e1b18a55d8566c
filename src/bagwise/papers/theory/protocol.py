"""Bagging real learners on the known problem, beside what the equations predict."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bagwise.analysis.added_error import AddedError, added_error, bagged_added_error
from bagwise.analysis.paired_tests import MeanTest, paired_t_test
from bagwise.arrays import Floats
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.sampling import derived_seed
from bagwise.ensemble.schemes import Recipe, single_recipe
from bagwise.files import PathLike
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import native_learner
from bagwise.papers.exponent import Exponent, exponent_of
from bagwise.papers.jobs import stacked_results
from bagwise.papers.theory import problem
from bagwise.papers.theory.problem import DENSITY, SLOPE
from bagwise.table.table import Table
from bagwise.tasks import Progress
from bagwise.workflows.study.jobs import Job
from bagwise.workflows.study.keys import digest, learner_key, table_key
from bagwise.workflows.study.store import Arrays

VERSION = 1  # Raise it when a cell's result changes, so that old ones are not reused.
LEARNERS: dict[str, dict[str, Any]] = {
    "naive-bayes": {},
    "mlp": {"hidden_units": 2, "epochs": 100},
    "stump": {},
    "c45": {},
    "tree": {},
}
SMOOTH = ("naive-bayes", "mlp")  # These meet the framework's assumptions.
TRAINING_SETS, QUICK_TRAINING_SETS, ROWS = 200, 20, 200
POOL = 128  # Members on each training set, which are cut into disjoint bags of each size.
SIZES = (1, 2, 4, 8, 16, 32)
WEIGHTED_SIZE = 8
WEIGHTINGS = {
    "equal": np.ones(WEIGHTED_SIZE),
    "linear": np.arange(WEIGHTED_SIZE, 0.0, -1),
    "halving": 0.5 ** np.arange(WEIGHTED_SIZE),
}


@dataclass(frozen=True, eq=False)
class AddedErrors:
    """One learner's added errors, averaged over bags and training sets.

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
    exponents: dict[str, Exponent]  # Of the two variances, which should fall as 1/m.


def run(
    out: PathLike, training_sets: int, seed: int, n_jobs: int | None, progress: Progress
) -> dict[str, AddedErrors]:
    jobs = {
        name: [_job(native_learner(name, **settings), seed, n) for n in range(training_sets)]
        for name, settings in LEARNERS.items()
    }
    results = stacked_results(jobs, out, n_jobs, progress)
    return {name: _summarize(arrays) for name, arrays in results.items()}


def measure(train: Table, learner: Learner, pool: int, seed: int) -> Arrays:
    """The shift and the exact added error of each bag, and of the single model."""
    members = _margins(Trainer(Recipe(learner), train, seed), pool)
    models = {"single": _margins(Trainer(single_recipe(learner), train, seed), 1)}
    weightings = {str(size): np.ones(size) for size in SIZES} | WEIGHTINGS
    for name, weights in weightings.items():
        models[name] = weights @ members.reshape(-1, len(weights), members.shape[1]) / weights.sum()
    result = {}
    for name, margins in models.items():
        result[f"estimation {name}"] = problem.estimation_error(margins)
        result[f"shift {name}"] = problem.measured_shift(margins)
        result[f"exact {name}"] = problem.exact_added_error(margins)
    return result


def _job(learner: Learner, seed: int, number: int) -> Job:
    """All learners get the same training sets and the same bootstrap samples."""
    train = problem.draw_training_set(ROWS, derived_seed(seed, number, 0))
    arguments = (POOL, derived_seed(seed, number, 1))
    key = digest("theory", VERSION, table_key(train), learner_key(learner), arguments)
    return Job(key, train, measure, (learner, *arguments), seconds=3e-4 * POOL)


def _margins(trainer: Trainer, members: int) -> Floats:
    proba = trainer.fit(range(members)).proba(problem.GRID)
    return proba[..., 1] - proba[..., 0]


def _summarize(arrays: Arrays) -> AddedErrors:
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
    return AddedErrors(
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
        exponents={
            "variance": _exponent(arrays, "shift"),
            "estimate_variance": _exponent(arrays, "estimation"),
        },
    )


def _exponent(arrays: Arrays, quantity: str) -> Exponent:
    """A variance has no limit to fit, so its exponent is a slope on logarithmic axes."""
    variances = np.transpose([arrays[f"{quantity} {m}"].var(axis=1, ddof=1) for m in SIZES])
    return exponent_of(
        variances, lambda mean: -float(np.polyfit(np.log(SIZES), np.log(mean), 1)[0])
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
