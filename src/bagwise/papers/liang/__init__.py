"""Liang, Zhu and Zhang (2011): twelve learners, single and bagged, on 48 data sets.

The experiment is an ordinary study, so its figures are those of a study's report.
"""

from pathlib import Path
from typing import Any

from bagwise.papers.claims import Claim
from bagwise.papers.liang.claims import check_claims
from bagwise.papers.liang.page import make_page
from bagwise.papers.liang.protocol import run
from bagwise.papers.report import Page
from bagwise.tasks import Progress


def reproduce(
    out: Path, quick: bool, seed: int, n_jobs: int | None, progress: Progress, **options: Any
) -> tuple[list[Claim], Page]:
    summary, left_out = run(out, quick, seed, n_jobs, progress, **options)
    return check_claims(summary), make_page(summary, quick, left_out)
