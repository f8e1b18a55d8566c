"""Compiling every kernel that the given learners could need, for `bagwise compile`."""

from collections.abc import Hashable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

from bagwise.analysis.curves import pool_losses
from bagwise.analysis.metrics import ERROR
from bagwise.analysis.ranking import auc_losses
from bagwise.errors import InputError
from bagwise.jit.cache import cache_folder, is_writable
from bagwise.learners.compiling.ahead import compile_missing, exercise, is_cached, tiny_table
from bagwise.learners.compiling.workers import Task
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import registered_name
from bagwise.table.schema import Column, Schema
from bagwise.table.table import Table
from bagwise.tasks import Progress

_WIDE = Schema((Column(""),) * 100, (0, 1))  # A wide network has a trainer of its own.


def compile_everything(
    learners: Mapping[str, Learner], n_jobs: int | None, progress: Progress
) -> Path:
    """Fill the kernel cache for these learners, and return its folder."""
    for name, learner in learners.items():
        if not registered_name(learner):
            raise InputError(f"{name!r} is not one of bagwise's learners, and has no kernels.")
    schemas = tiny_table().schema, _WIDE
    tiny = dict.fromkeys(each.scaled_down(s) for each in learners.values() for s in schemas)
    pairs = [(each, task) for each in tiny for task in each.tasks]
    tasks: list[tuple[Hashable, Task]] = [
        *(("sparse", partial(_fit_sparse, *pair)) for pair in pairs if pair[0].takes_sparse),
        *((each.members_type, partial(_fit_load_and_rank, each, task)) for each, task in pairs),
        ("scores", _score),
    ]
    if not is_writable() and not all(is_cached(task) for _, task in tasks):
        raise InputError(
            f"Cannot write to the kernel cache '{cache_folder()}'. "
            "Set NUMBA_CACHE_DIR to another folder."
        )
    compile_missing(tasks, n_jobs, progress)
    for _, task in tasks:  # Compile in this process what the workers did not.
        task()
    return cache_folder()


def _fit_load_and_rank(learner: Learner, task: str) -> None:
    members, schema = exercise(learner, tiny_table(task)), tiny_table(task).schema
    members.check(schema)
    if hasattr(members, "importances"):
        members.importances(schema)


def _fit_sparse(learner: Learner, task: str) -> None:
    dense = tiny_table(task)
    schema = Schema((Column(""),) * len(dense.values), dense.schema.classes)
    exercise(
        learner, Table(schema, dense.values[:0], dense.y, source=sparse.csr_array(dense.values.T))
    )


def _score() -> None:
    y = tiny_table().y
    rows, pool = ERROR.targets(y, None), np.full((len(y), 2, 2), 0.5, dtype=np.float32)
    pool_losses(ERROR, pool, rows)
    auc_losses(np.eye(2)[y], rows)
