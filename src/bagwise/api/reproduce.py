"""`reproduce`: a paper's experiment again, with its claims beside our measurements."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from bagwise import defaults
from bagwise.api.progress import reporting
from bagwise.ensemble.sampling import as_seed
from bagwise.errors import InputError, check_choice, warn
from bagwise.files import PathLike
from bagwise.papers.jobs import Run
from bagwise.papers.reproduction import Reproduction, write_files
from bagwise.report.render.text import listed
from bagwise.report.study.sentences import failure_text
from bagwise.tasks import Progress

# Each package in papers/, with the options that are its own.
_PAPERS = {
    "theory": (),
    "fumera": ("data", "cut"),
    "liang": ("data", "repeats", "costly_repeats", "learners", "scheduler"),
}


def reproduce(
    paper: str,
    *,
    out: PathLike,
    quick: bool = False,
    data: PathLike | None = None,
    cut: bool = False,
    repeats: int | None = None,
    costly_repeats: int | None = None,
    learners: str | Sequence[str] | None = None,
    scheduler: str | None = None,
    random_state: Any = defaults.SEED,
    n_jobs: int | None = None,
    progress: bool | Progress = False,
) -> Reproduction:
    """Run a paper's experiment again, and mark each of its claims by a stated rule.

    Parameters
    ----------
    paper : {"theory", "fumera", "liang"}
        Fumera, Roli and Serrau's equations on a problem with known posteriors, their experiments
        on the 1/m law, or Liang, Zhu and Zhang's study of twelve learners.
    out : path
        The folder for the report, figures, tables and finished work. The same call resumes.
    quick : bool
        Run a small version offline. Its marks say little about the paper.
    data : path, optional
        For "fumera" and "liang": a folder that holds the data sets, as NAME.arff or NAME.csv.
        By default they are fetched from OpenML.
    cut : bool
        For "fumera": fit fewer networks on the five costliest sets.
    repeats, costly_repeats : int, optional
        For "liang": the repeats of cross-validation, 10 by default, and those on the four
        costliest sets.
    learners : str or list of str, optional
        For "liang": compute only these. A later run with all twelve reuses their cells.
    scheduler : str, optional
        For "liang": the address of a dask.distributed scheduler.
    random_state : int
        Fixed by default, since a run with another seed shares no work with this one.
    n_jobs : int, optional
        Threads; -1 means all cores. The results do not depend on it.
    progress : bool or callable
        Show progress, or call ``progress(label, done, total)``.

    Returns
    -------
    Reproduction
        With the `claims`, `to_dict()`, `to_frame()` and `to_html(path)`.

    Examples
    --------
    >>> import tempfile, bagwise
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     run = bagwise.reproduce("liang", out=folder, quick=True, learners="oner", repeats=1)
    >>> run.to_frame("learners")["name"].tolist(), run.claims[0].mark
    (['oner'], 'not tested')
    """
    check_choice("paper", paper, _PAPERS)
    options = {
        "data": data,
        "cut": cut or None,
        "repeats": repeats,
        "costly_repeats": costly_repeats,
        "learners": learners,
        "scheduler": scheduler,
    }
    given = {name: value for name, value in options.items() if value is not None}
    if foreign := [name for name in given if name not in _PAPERS[paper]]:
        raise InputError(f"The reproduction {paper!r} takes no {listed(foreign)}.")
    if quick and data is not None:
        warn("--quick runs on the built-in sets, so --data is not read.")
    page = import_module(f"bagwise.papers.{paper}.page")
    with reporting(progress) as tell:
        result = page.reproduce(Run(Path(out), quick, as_seed(random_state), n_jobs, tell), **given)
    write_files(result)
    if result.failures:
        warn(failure_text(result.failures))
    return result
