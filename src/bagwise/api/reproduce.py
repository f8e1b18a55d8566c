"""`reproduce`: a paper's experiment again, with its claims beside our measurements."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from bagwise import defaults
from bagwise.api.progress import reporting
from bagwise.ensemble.sampling import as_seed
from bagwise.errors import InputError, check_choice, warn
from bagwise.files import PathLike, write_text
from bagwise.papers.claims import Claim
from bagwise.papers.report import claim_text, write_report
from bagwise.report.render import text
from bagwise.report.render.page import embedded
from bagwise.report.study.sentences import failure_text
from bagwise.tasks import Progress
from bagwise.workflows.study.results import Failure

# Each package in papers/, with the options that are its own.
_PAPERS = {
    "theory": (),
    "fumera": ("data", "cut"),
    "liang": ("data", "repeats", "costly_repeats", "learners", "scheduler"),
}


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction:
    """The result of `reproduce`. Printing it gives what the command prints.

    Attributes
    ----------
    paper : str
        The citation.
    protocol, warnings : list of str
        Exactly what ran, and what limits the marks.
    claims : list of named tuples
        The paper's `statement`, what we `measured`, the `rule`, and the `mark`: "reproduced",
        "partly", "not reproduced" or "not tested".
    report : Path
        The page that was written, with the figures.
    failures : list of named tuples
        Cells of Liang et al.'s study that raised, as in `run_study`.
    """

    paper: str
    protocol: list[str]
    warnings: list[str]
    claims: list[Claim]
    report: Path
    failures: list[Failure]
    _tables: dict[str, pd.DataFrame]
    _html: str

    def to_dict(self) -> dict[str, Any]:
        """The result as plain values, as `--json` prints it."""
        return {
            "paper": self.paper,
            "protocol": list(self.protocol),
            "warnings": list(self.warnings),
            "claims": [claim._asdict() for claim in self.claims],
        }

    def to_frame(self, table: str = "claims") -> pd.DataFrame:
        """A row for each claim, or one of the folder's CSV files by name, such as "learners"."""
        check_choice("table", table, ["claims", *self._tables])
        return pd.DataFrame(self.claims) if table == "claims" else self._tables[table].copy()

    def to_html(self, path: PathLike | None = None) -> str:
        """The self-contained report, which is also written to `path` if one is given."""
        if path is not None:
            write_text(path, self._html)
        return self._html

    def __repr__(self) -> str:
        return text.sections(
            text.paragraph(self.paper),
            text.bullets([*self.warnings, *self.protocol]),
            *map(claim_text, self.claims),
            f"Figures and rules: {text.escape_controls(self.report)}",
        )

    def _repr_html_(self) -> str:
        return embedded(self._html)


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
        For "fumera": fit fewer networks on the four costliest small sets.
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
        raise InputError(f"The reproduction {paper!r} takes no {text.listed(foreign)}.")
    folder, seed = Path(out), as_seed(random_state)
    package = import_module(f"bagwise.papers.{paper}")
    with reporting(progress) as tell:
        claims, page = package.reproduce(folder, quick, seed, n_jobs, tell, **given)
    html = write_report(page, claims, folder)
    if page.failures:
        warn(failure_text(list(page.failures)))
    return Reproduction(
        page.paper,
        page.protocol,
        page.warnings,
        claims,
        folder / "report.html",
        list(page.failures),
        _tables=dict(page.tables),
        _html=html,
    )
