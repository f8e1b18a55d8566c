"""Bagging real learners on the known problem, many times over."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bagwise.arrays import Floats
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.sampling import derived_seed
from bagwise.ensemble.schemes import Recipe, single_recipe
from bagwise.files import PathLike
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import native_learner
from bagwise.papers.results import stacked_results
from bagwise.papers.theory import problem
from bagwise.papers.theory.parts import SIZES, WEIGHTINGS, Parts, parts_of
from bagwise.study.jobs import Job
from bagwise.study.keys import digest, learner_key, table_key
from bagwise.study.store import Arrays
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress

VERSION = 1  # Raise it when a cell's result changes, so that old ones are not reused.
LEARNERS: dict[str, dict[str, Any]] = {
    "naive-bayes": {},
    "mlp": {"hidden_units": 2, "epochs": 100},
    "stump": {},
    "c45": {},
    "tree": {},
}


@dataclass(frozen=True)
class Protocol:
    """`pool` members are fitted on each training set, and cut into disjoint bags of each size."""

    training_sets: int = 200
    rows: int = 200
    pool: int = 128
    seed: int = 0


QUICK = Protocol(training_sets=20)


class Simulation(NamedTuple):
    protocol: Protocol
    learners: dict[str, Parts]


def run_theory(
    protocol: Protocol,
    out: PathLike,
    *,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> Simulation:
    jobs = {
        name: [
            _job(native_learner(name, **settings), protocol, number)
            for number in range(protocol.training_sets)
        ]
        for name, settings in LEARNERS.items()
    }
    results = stacked_results(jobs, out, n_jobs, progress)
    return Simulation(protocol, {name: parts_of(arrays) for name, arrays in results.items()})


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


def _job(learner: Learner, protocol: Protocol, number: int) -> Job:
    """All learners get the same training sets and the same bootstrap samples."""
    train = problem.draw_training_set(protocol.rows, derived_seed(protocol.seed, number, 0))
    arguments = (protocol.pool, derived_seed(protocol.seed, number, 1))
    key = digest("theory", VERSION, table_key(train), learner_key(learner), arguments)
    return Job(key, train, measure, (learner, *arguments), seconds=3e-4 * protocol.pool)


def _margins(trainer: Trainer, members: int) -> Floats:
    proba = trainer.fit(range(members)).proba(problem.GRID)
    return proba[..., 1] - proba[..., 0]
