"""Fumera, Roli and Serrau (2008): the experiments on 20 data sets."""

from dataclasses import replace
from pathlib import Path

from bagwise.errors import InputError
from bagwise.files import PathLike
from bagwise.papers.claims import Claim
from bagwise.papers.fumera.claims import RULES
from bagwise.papers.fumera.page import make_page
from bagwise.papers.fumera.protocol import QUICK, Protocol, run
from bagwise.papers.report import Page
from bagwise.tasks import Progress


def reproduce(
    out: Path,
    quick: bool,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
    data: PathLike | None = None,
    cut: bool = False,
) -> tuple[list[Claim], Page]:
    if quick and data is not None:
        raise InputError("--quick runs on the built-in sets, so it takes no --data.")
    protocol = replace(QUICK if quick else Protocol(cut=cut), seed=seed)
    curves, warnings = run(protocol, out, data, n_jobs, progress)
    return RULES.check(curves), make_page(protocol, curves, warnings)
