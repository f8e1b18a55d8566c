"""Running a reproduction's jobs to the end, in a folder from which they can resume."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from bagwise.errors import InputError, counted
from bagwise.tasks import Progress, no_progress
from bagwise.workflows.study.folder import open_store
from bagwise.workflows.study.jobs import Job
from bagwise.workflows.study.runner import run_jobs
from bagwise.workflows.study.store import Arrays

Name = TypeVar("Name")


class Run(NamedTuple):
    """The options that every reproduction takes."""

    out: Path
    quick: bool = False
    seed: int = 0
    n_jobs: int | None = None
    progress: Progress = no_progress


def stacked_results(jobs: Mapping[Name, Sequence[Job]], run: Run) -> dict[Name, Arrays]:
    """For each name, the arrays of its jobs, stacked along a new first axis."""
    flat = [job for alike in jobs.values() for job in alike]
    with open_store(run.out, write=True) as store:
        tally = run_jobs(store, flat, run.n_jobs, run.progress)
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
