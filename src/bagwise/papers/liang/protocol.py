"""The protocol of Liang, Zhu and Zhang (2011): twelve learners, single and bagged, on 48 sets."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bagwise.errors import InputError, check_whole, quoted
from bagwise.files import PathLike
from bagwise.learners.registry import TWELVE
from bagwise.learners.resolve import named_learners
from bagwise.papers.datasets import LIANG_SETS, load_sets
from bagwise.papers.jobs import Run
from bagwise.readers.data_file import BUILT_IN
from bagwise.readers.read import read_table
from bagwise.table.table import Table
from bagwise.workflows.study.plan import SINGLE, Settings
from bagwise.workflows.study.results import read_results
from bagwise.workflows.study.run import compute_study, make_plan
from bagwise.workflows.study.study import Study
from bagwise.workflows.study.summary import summarize

REPEATS = FOLDS = 10
MEMBERS = 10  # WEKA's default; the paper gives no size.
COSTLY_SETS = ("arrhythmia", "dna", "optdigits", "spambase")
QUICK_ROWS, QUICK_REPEATS, QUICK_FOLDS = 150, 2, 5


def run_study(
    run: Run,
    data: PathLike | None = None,
    learners: str | Sequence[str] = TWELVE,
    repeats: int | None = None,
    costly_repeats: int | None = None,
    scheduler: str | None = None,
) -> tuple[Study, list[str]]:
    """Run or resume an ordinary study in the subfolder "study". Also list the sets left out."""
    for name, number in [("repeats", repeats), ("costly_repeats", costly_repeats)]:
        if number is not None:
            check_whole(name, number)
    chosen = named_learners(learners)
    if others := [name for name in chosen if name not in TWELVE]:
        raise InputError(f"The paper has no learner {quoted(others)}. Use `bagwise study`.")
    tables, left_out = _quick_sets() if run.quick else load_sets(LIANG_SETS, data, run.progress)
    usual = repeats or (QUICK_REPEATS if run.quick else REPEATS)
    each = {name: (costly_repeats or usual) if name in COSTLY_SETS else usual for name in tables}
    settings = Settings(members=MEMBERS, folds=QUICK_FOLDS if run.quick else FOLDS, seed=run.seed)
    plan, folder = make_plan(chosen, settings), run.out / "study"
    options: dict[str, Any] = {"n_jobs": run.n_jobs, "progress": run.progress}
    compute_study(plan, tables, chosen, each, folder, scheduler=scheduler, **options)
    return summarize(read_results(folder)), left_out


def by_dataset(study: Study) -> pd.DataFrame:
    """A row for each data set and learner. `error_variance` is Definition 2 as it is written."""
    frame, results = study.to_frame("dataset"), study.results
    variances = {  # Of the single model's error rate, over the folds.
        (each.dataset.name, method.entry): scores.var()
        for each in results.datasets
        for method, scores in zip(results.plan.methods, each.scores[0], strict=True)
        if method.kind == SINGLE
    }
    return frame.assign(error_variance=[variances[e.dataset, e.learner] for e in study.pairings])


def _quick_sets() -> tuple[dict[str, Table], list[str]]:
    rng, tables = np.random.default_rng(0), {name: read_table(name) for name in BUILT_IN}
    rows = {name: rng.permutation(table.n_rows)[:QUICK_ROWS] for name, table in tables.items()}
    return {name: table.take(np.sort(rows[name])) for name, table in tables.items()}, []
