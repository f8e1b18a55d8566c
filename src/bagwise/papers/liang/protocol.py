"""The protocol of Liang, Zhu and Zhang (2011): twelve learners, single and bagged, on 48 sets."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bagwise.errors import InputError, counted, quoted, warn
from bagwise.files import PathLike
from bagwise.learners.registry import TWELVE
from bagwise.learners.resolve import named_learners
from bagwise.papers.claims import Claim
from bagwise.papers.datasets import LIANG_SETS, left_out_notes, load_sets
from bagwise.papers.liang.claims import judge_claims
from bagwise.readers.builtin import BUILT_IN
from bagwise.readers.read import read_table
from bagwise.study.plan import Plan, Settings
from bagwise.study.results import read_results
from bagwise.study.run import compute_study
from bagwise.study.summary import Summary, summarize
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress

REPEATS = FOLDS = 10
MEMBERS = 10  # WEKA's default; the paper gives no size.
COSTLY_SETS = ("arrhythmia", "dna", "optdigits", "spambase")
QUICK_ROWS, QUICK_REPEATS, QUICK_FOLDS = 150, 2, 5


class LiangRun(NamedTuple):
    summary: Summary
    claims: list[Claim]
    protocol: list[str]
    warnings: list[str]


def reproduce_liang(
    out: PathLike,
    *,
    data: PathLike | None = None,
    quick: bool = False,
    learners: Sequence[str] = TWELVE,
    repeats: int | None = None,
    costly_repeats: int | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> LiangRun:
    """Run or resume the study in `out`/study, which is an ordinary study's folder."""
    chosen = named_learners(list(learners))
    if strangers := [name for name in chosen if name not in TWELVE]:
        raise InputError(f"The paper has no learner {quoted(strangers)}. Use `bagwise study`.")
    if quick and data is not None:
        warn("--quick runs on the built-in sets, so --data is not read.")
    tables, left_out = (_quick_sets(), {}) if quick else load_sets(LIANG_SETS, data, progress)
    usual = repeats or (QUICK_REPEATS if quick else REPEATS)
    each = {name: (costly_repeats or usual) if name in COSTLY_SETS else usual for name in tables}
    settings = Settings(members=MEMBERS, folds=QUICK_FOLDS if quick else FOLDS, seed=seed)
    folder = Path(out) / "study"
    compute_study(
        tables,
        chosen,
        settings,
        each,
        folder,
        n_jobs=n_jobs,
        scheduler=scheduler,
        progress=progress,
    )
    summary = summarize(read_results(folder))
    warnings = [*left_out_notes(left_out), *summary.warnings]
    if quick:
        warnings.insert(0, "This quick run shows the machinery. It is too small to test the paper.")
    return LiangRun(
        summary, judge_claims(summary), _protocol(summary.results.plan, quick), warnings
    )


def _quick_sets() -> dict[str, Table]:
    tables = {name: read_table(name) for name in BUILT_IN}
    rng = np.random.default_rng(0)
    return {
        name: table.take(np.sort(rng.permutation(table.n_rows)[:QUICK_ROWS]))
        for name, table in tables.items()
    }


def _protocol(plan: Plan, quick: bool) -> list[str]:
    if quick:
        sets = f"{len(plan.datasets)} built-in sets, each cut to {QUICK_ROWS} rows."
    else:
        sets = (
            f"{len(plan.datasets)} of our {len(LIANG_SETS)} UCI sets. The paper does not list its "
            "48, so these are our choice."
        )
    by_repeats: dict[int, list[str]] = {}
    for dataset in plan.datasets:
        by_repeats.setdefault(dataset.repeats, []).append(dataset.name)
    usual, *cut = sorted(by_repeats, key=lambda repeats: -len(by_repeats[repeats]))
    exceptions = "".join(
        f", but {counted(repeats, 'repeat')} on {', '.join(by_repeats[repeats])}" for repeats in cut
    )
    return [
        sets,
        f"{counted(len(plan.learners), 'learner')} at WEKA's default settings, in bagwise's "
        f"implementations where the paper used WEKA's: {', '.join(plan.learners)}.",
        f"{counted(usual, 'repeat')} of stratified {plan.settings.folds}-fold cross-validation"
        f"{exceptions}; the paper has {REPEATS} of {FOLDS}. Every learner had the same folds and "
        f"bootstrap samples: {plan.cells:,} cells, from seed {plan.settings.seed}.",
        f"Bags of {plan.settings.members} members that average their probabilities. That is "
        "WEKA's default; the paper gives no size.",
        "Bias and variance are Kohavi and Wolpert's, from each row's predictions across the "
        "repeats, and mean ranks r among k learners are normalised as (r − 1)/(k − 1). The paper "
        "gives neither formula.",
        "The interval of a mean gain is from a t-test across the data sets.",
    ]
