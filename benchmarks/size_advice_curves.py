"""The error curves behind `benchmarks.size_advice`, fitted once and kept on disk."""

from typing import NamedTuple

import numpy as np

from bagwise.analysis.curves import weighted_sum
from bagwise.learners.resolve import named_learners
from bagwise.validation.pool import PoolFitter
from bagwise.workflows.options import Options
from bagwise.workflows.plan import make_schedule
from bagwise.workflows.setup import resampling_for
from benchmarks.reference import load_table

SEEDS = range(5)
REFERENCE_SEED, REFERENCE_POOL = 1_000, 300
_MOST_ROWS_TO_REPEAT_REFERENCE = 400


class Curves(NamedTuple):
    seen: np.ndarray  # (seeds, 50): what `bagwise size` measures
    tens: np.ndarray  # (seeds, 10 or 5, 10): from ten members a fold, in one cross-validation
    reference: np.ndarray  # (300,): on fresh folds, with fresh members


def curves(name, learner, cache, n_jobs):
    path = cache / f"{name}.{learner}.npz"
    if not path.exists():
        table = load_table(name)
        seen, tens = zip(
            *(_measure(table, learner, 50, seed, n_jobs) for seed in SEEDS), strict=True
        )
        reference, _ = _measure(table, learner, REFERENCE_POOL, REFERENCE_SEED, n_jobs)
        np.savez(path, seen=seen, tens=tens, reference=reference)
    with np.load(path) as saved:
        return Curves(**saved)


def _measure(table, learner, pool, seed, n_jobs):
    options = Options(pool=pool, seed=seed, effort="full")
    cv = resampling_for(table, options)
    [plan] = make_schedule(cv, options, named_learners(learner)).plans

    def curve(proba, repeat):
        return weighted_sum(cv.shares, cv.losses(proba, repeat, None, seed, n_jobs).by_row)

    whole, tens = [], []
    # The reference is repeated only on the smallest sets, where it is noisiest and cheapest.
    once = pool == REFERENCE_POOL and table.n_rows > _MOST_ROWS_TO_REPEAT_REFERENCE
    for repeat in range(1 if once else plan.repeats):
        proba = PoolFitter(cv, n_jobs).predict(plan, repeat, lambda seconds: None)[1]
        whole.append(curve(proba, repeat))
        tens += [curve(proba[:, start : start + 10].copy(), repeat) for start in range(0, 50, 10)]
    return np.mean(whole, axis=0), tens
