"""Bagging real learners on the known problem, beside what the equations predict."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bagwise.analysis.added_error import added_error, bagged_added_error
from bagwise.analysis.paired_tests import paired_t_test
from bagwise.arrays import Floats
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.sampling import derived_seed
from bagwise.ensemble.schemes import Recipe, single_recipe
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import native_learner
from bagwise.papers.exponent import Exponent, exponent_of
from bagwise.papers.jobs import Run, stacked_results
from bagwise.papers.theory import problem
from bagwise.papers.theory.problem import DENSITY, SLOPE
from bagwise.table.table import Table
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
ROWS = 200
POOL = 128  # Members on each training set, which are cut into disjoint bags of each size.
SIZES = (1, 2, 4, 8, 16, 32)
WEIGHTED_SIZE = 8
WEIGHTINGS = {
    "equal": np.ones(WEIGHTED_SIZE),
    "linear": np.arange(WEIGHTED_SIZE, 0.0, -1),
    "halving": 0.5 ** np.arange(WEIGHTED_SIZE),
}
_PAIRS = np.triu_indices(WEIGHTED_SIZE, 1)
_added = partial(added_error, slope=SLOPE, density=DENSITY)
_bagged = partial(bagged_added_error, slope=SLOPE, density=DENSITY)


@dataclass(frozen=True, eq=False)
class AddedErrors:
    """One learner's added errors, averaged over bags and training sets.

    `by_size` has a row for each size. `exact` is integrated. `bias` and `variance` come from the
    measured boundaries of the bags, and `equation_8` from those of single members alone.
    `estimate_variance` is the variance part of the bags' posteriors at the ideal boundary.
    `by_weighting` has `exact`, and `equation_2` from the members' means and covariances, and
    the `correlation` between two members' boundaries over the training sets.
    """

    by_size: pd.DataFrame
    by_weighting: pd.DataFrame
    against_single: dict[str, float]  # The model of the whole training set, and the largest bag.
    exponents: dict[str, Exponent]  # Of the two variances, which should fall as 1/m.


def simulate(run: Run, training_sets: int) -> dict[str, AddedErrors]:
    jobs = {
        name: [_job(native_learner(name, **settings), run.seed, n) for n in range(training_sets)]
        for name, settings in LEARNERS.items()
    }
    return {name: _summarize(arrays) for name, arrays in stacked_results(jobs, run).items()}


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
    by_weighting = pd.DataFrame(
        {
            "exact": [arrays[f"exact {name}"].mean() for name in WEIGHTINGS],
            "equation_2": [_added(mean, covariance, weights=w).total for w in WEIGHTINGS.values()],
            "correlation": pd.DataFrame(together).corr().to_numpy()[_PAIRS].mean(),
        },
        pd.Index(list(WEIGHTINGS), name="weights"),
    )
    by_size = pd.DataFrame([_at_size(arrays, m) for m in SIZES], pd.Index(SIZES, name="members"))
    gain = paired_t_test(arrays["exact single"][:, 0] - arrays[f"exact {SIZES[-1]}"].mean(axis=1))
    against_single = {
        "single": arrays["exact single"].mean(),
        "single_equation_1": _added(single.mean(), single.var()).total,
        "one_member": by_size["exact"].iloc[0],
        "bag": by_size["exact"].iloc[-1],
        "gain": gain.mean,
        "gain_low": gain.low,
        "gain_high": gain.high,
    }
    exponents = {"variance": "shift", "estimate_variance": "estimation"}
    fitted = {name: _exponent(arrays, quantity) for name, quantity in exponents.items()}
    return AddedErrors(by_size, by_weighting, against_single, fitted)


def _exponent(arrays: Arrays, quantity: str) -> Exponent:
    """A variance has no limit to fit, so its exponent is a slope on logarithmic axes."""
    variances = np.transpose([arrays[f"{quantity} {m}"].var(axis=1, ddof=1) for m in SIZES])
    return exponent_of(
        variances, lambda mean: -float(np.polyfit(np.log(SIZES), np.log(mean), 1)[0])
    )


def _at_size(arrays: Arrays, size: int) -> dict[str, float]:
    measured = _bagged(SLOPE * arrays[f"shift {size}"], 1)
    return {
        "exact": arrays[f"exact {size}"].mean(),
        "bias": measured.bias,
        "variance": measured.variance,
        "equation_8": _bagged(SLOPE * arrays["shift 1"], size).total,
        "estimate_variance": _bagged(arrays[f"estimation {size}"], 1).variance,
    }
