"""The protocol of Liang, Zhu and Zhang (2011): twelve learners, single and bagged, on 48 sets."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bagwise.errors import InputError, check_whole, quoted, warn
from bagwise.files import PathLike
from bagwise.learners.registry import TWELVE
from bagwise.learners.resolve import named_learners
from bagwise.papers.datasets import LIANG_SETS, load_sets
from bagwise.readers.builtin import BUILT_IN
from bagwise.readers.read import read_table
from bagwise.table.table import Table
from bagwise.tasks import Progress
from bagwise.workflows.compare.rank_tests import mean_ranks
from bagwise.workflows.study.plan import SINGLE, Settings
from bagwise.workflows.study.results import read_results
from bagwise.workflows.study.run import compute_study, make_plan
from bagwise.workflows.study.study import Study
from bagwise.workflows.study.summary import summarize

REPEATS = FOLDS = 10
MEMBERS = 10  # WEKA's default; the paper gives no size.
COSTLY_SETS = ("arrhythmia", "dna", "optdigits", "spambase")
QUICK_ROWS, QUICK_REPEATS, QUICK_FOLDS = 150, 2, 5


def run(
    out: PathLike,
    quick: bool,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
    data: PathLike | None = None,
    learners: str | Sequence[str] = TWELVE,
    repeats: int | None = None,
    costly_repeats: int | None = None,
    scheduler: str | None = None,
) -> tuple[Study, list[str]]:
    """Run or resume an ordinary study in `out`/study. Also warn of each data set left out."""
    for name, number in [("repeats", repeats), ("costly_repeats", costly_repeats)]:
        if number is not None:
            check_whole(name, number)
    chosen = named_learners(learners)
    if others := [name for name in chosen if name not in TWELVE]:
        raise InputError(f"The paper has no learner {quoted(others)}. Use `bagwise study`.")
    if quick and data is not None:
        warn("--quick runs on the built-in sets, so --data is not read.")
    tables, left_out = (_quick_sets(), []) if quick else load_sets(LIANG_SETS, data, progress)
    usual = repeats or (QUICK_REPEATS if quick else REPEATS)
    each = {name: (costly_repeats or usual) if name in COSTLY_SETS else usual for name in tables}
    settings = Settings(members=MEMBERS, folds=QUICK_FOLDS if quick else FOLDS, seed=seed)
    folder = Path(out) / "study"
    compute_study(
        make_plan(chosen, settings),
        tables,
        chosen,
        each,
        folder,
        n_jobs=n_jobs,
        scheduler=scheduler,
        progress=progress,
    )
    return summarize(read_results(folder)), left_out


def literal_stability(summary: Study) -> dict[str, float]:
    """Definition 2 as it is written: mean ranks by the variance of the error rate over the folds.

    They are the single models', normalised as a study's are. Figure 2 ranks by the variance of the
    predictions instead. Empty unless there are several learners and they have all finished.
    """
    results, names = summary.results, summary.results.plan.learners
    if results.partial or len(names) < 2:
        return {}
    singles = [each.kind == SINGLE for each in results.plan.methods]
    variances = np.array([each.scores[0, singles].var(axis=(1, 2)) for each in results.datasets])
    return dict(zip(names, ((mean_ranks(variances) - 1) / (len(names) - 1)).tolist(), strict=True))


def _quick_sets() -> dict[str, Table]:
    tables = {name: read_table(name) for name in BUILT_IN}
    rng = np.random.default_rng(0)
    return {
        name: table.take(np.sort(rng.permutation(table.n_rows)[:QUICK_ROWS]))
        for name, table in tables.items()
    }
