"""Running a reproduction's jobs to the end, in a folder from which they can resume."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from bagwise.errors import InputError, counted
from bagwise.files import PathLike
from bagwise.tasks import Progress
from bagwise.workflows.study.folder import open_store
from bagwise.workflows.study.jobs import Job
from bagwise.workflows.study.runner import run_jobs
from bagwise.workflows.study.store import Arrays

Name = TypeVar("Name")


def stacked_results(
    jobs: Mapping[Name, Sequence[Job]], out: PathLike, n_jobs: int | None, progress: Progress
) -> dict[Name, Arrays]:
    """For each name, the arrays of its jobs, stacked along a new first axis."""
    flat = [job for alike in jobs.values() for job in alike]
    with open_store(out, write=True) as store:
        tally = run_jobs(store, lambda: flat, n_jobs=n_jobs, progress=progress)
        if tally.failed:
            raise InputError(
                f"{counted(tally.failed, 'cell')} failed, the first with {tally.first_error}. "
                "The others are saved, and the same command tries these again."
            )
        found = {
            name: [store.get(job.keys[0]) or {} for job in alike] for name, alike in jobs.items()
        }
    return {
        name: {field: np.stack([each[field] for each in results]) for field in results[0]}
        for name, results in found.items()
    }
