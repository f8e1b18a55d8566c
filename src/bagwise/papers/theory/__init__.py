"""Fumera, Roli and Serrau (2008): the equations, on a problem with known posteriors."""

from pathlib import Path

from bagwise.papers.claims import Claim
from bagwise.papers.report import Page
from bagwise.papers.theory.claims import RULES
from bagwise.papers.theory.page import make_page
from bagwise.papers.theory.protocol import QUICK_TRAINING_SETS, TRAINING_SETS, run
from bagwise.tasks import Progress


def reproduce(
    out: Path, quick: bool, seed: int, n_jobs: int | None, progress: Progress
) -> tuple[list[Claim], Page]:
    training_sets = QUICK_TRAINING_SETS if quick else TRAINING_SETS
    learners = run(out, training_sets, seed, n_jobs, progress)
    return RULES.check(learners), make_page(learners, training_sets, seed)
