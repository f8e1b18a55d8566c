"""Studies of many learners on many data sets, and one learner's bias and variance."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from bagwise import defaults
from bagwise.analysis.bias_variance import Decomposition
from bagwise.api.progress import reporting
from bagwise.ensemble.sampling import as_seed
from bagwise.errors import InputError, check_choice, counted, warn
from bagwise.files import PathLike, write_text
from bagwise.learners.resolve import as_learner, named_learners
from bagwise.records import Record
from bagwise.report.render.page import embedded
from bagwise.report.render.text import listed
from bagwise.report.study.page import failure_text, study_page, study_text, write_report
from bagwise.study.decomposition import decompose_learner
from bagwise.study.plan import METHODS, T_TESTS, Settings, parse_cv
from bagwise.study.results import Failure, Results, read_results
from bagwise.study.run import compute_study
from bagwise.study.sources import named_tables
from bagwise.study.summary import Summary, Terms, as_frame, named_terms, summarize
from bagwise.table.encode import make_table
from bagwise.tasks import Progress


@dataclass(frozen=True, eq=False, repr=False)
class Study(Summary):
    """The result of `run_study`. Printing it gives the summary that the command prints.

    Attributes
    ----------
    learners : list of records
        For each learner `name`, the mean scores `single` and `bagged`, `gain` (positive favours
        bagging), `gain_interval`, `wins`, `ties`, `losses`, `wilcoxon_p`, `holm_p`, the terms of
        `bias_variance`, `robustness_by_bias`, `robustness_by_error` and `stability`.
    pairings : list of records
        For each `dataset` and `learner` the same scores and terms, with the t-test's `p`.
    ranks : record or None
        `single` and `bagged`: the learners compared as by `compare`.
    computed, reused : int
        The cells that this call computed, and those that it found in the folder.
    files : tuple of paths
        What `report_study` wrote.
    """

    folder: Path
    computed: int = 0
    reused: int = 0
    files: tuple[Path, ...] = ()

    @property
    def partial(self) -> bool:
        """Whether some cells are unfinished, because they failed."""
        return self.results.partial

    @property
    def failures(self) -> list[Failure]:
        """Records of `learner`, `dataset`, `error` and the number of `cells`."""
        return self.results.failures

    def to_dict(self) -> dict[str, Any]:
        """The record as plain values: what `--json` prints."""
        run = {"computed": self.computed, "reused": self.reused}
        return super().to_dict() | ({"files": list(map(str, self.files))} if self.files else run)

    def to_frame(self, by: str = "cell") -> pd.DataFrame:
        """A row for each "cell" (as in scores.csv), "learner", or "dataset" and learner."""
        check_choice("kind of row", by, ("cell", "learner", "dataset"))
        if by == "cell":
            return self.results.to_frame()
        return as_frame(self.learners if by == "learner" else self.pairings)

    def to_html(self, path: PathLike | None = None) -> str:
        """The self-contained report, which is also written to `path` if one is given."""
        page = study_page(self)
        if path is not None:
            write_text(path, page)
        return page

    def __repr__(self) -> str:
        return study_text(self, self._closing())

    def _closing(self) -> str:
        if self.files:
            return f"Wrote {listed(path.name for path in self.files)} in '{self.folder}'."
        command = f"bagwise report {shlex.quote(str(self.folder))}{' --partial' * self.partial}"
        return (
            f"Computed {counted(self.computed, 'cell')} and reused {self.reused:,}. "
            f"For the full report: {command}"
        )

    def _repr_html_(self) -> str:
        return embedded(self.to_html())


@dataclass(frozen=True, repr=False)
class BiasVariance(Terms, Record):
    """The result of `bias_variance`.

    `error` is `bias` plus `variance` for the single model, and `bagged_error` is `bagged_bias` plus
    `bagged_variance` for the bag. All are fractions. From r repeats the variance is only (r − 1)/r
    of its limit, so compare learners by `corrected_bias`, `corrected_variance`,
    `bagged_corrected_bias` and `bagged_corrected_variance`, which allow for that.
    """

    def to_frame(self) -> pd.DataFrame:
        """A row for the single model and one for the bag."""
        names = list(Decomposition._fields)
        rows = [[getattr(self, prefix + name) for name in names] for prefix in ("", "bagged_")]
        return pd.DataFrame(rows, pd.Index(METHODS, name="method"), names)

    def __repr__(self) -> str:
        return self.to_frame().to_string(float_format="{:.2%}".format, index_names=False)


def run_study(
    datasets: Any,
    learners: Any = "all",
    *,
    out: PathLike,
    members: int = defaults.STUDY_MEMBERS,
    cv: str | int = defaults.STUDY_CV,
    metric: str = defaults.METRIC,
    scheme: str = defaults.SCHEME,
    combine: str = defaults.COMBINE,
    t_test: str = defaults.T_TEST,
    groups: Mapping[str, Any] | None = None,
    scheduler: str | None = None,
    random_state: Any = defaults.SEED,
    n_jobs: int | None = None,
    progress: bool | Progress = False,
) -> Study:
    """Compare learners, single and bagged, on the same folds and samples of several data sets.

    Results are saved as they finish. The same call resumes, and a call with more learners, data
    sets or repeats computes only what is new. A learner that raises is recorded in `failures`,
    with a warning, and the others go on.

    Parameters
    ----------
    datasets : list or mapping
        Files and built-in names, or a mapping from your names to these, to ``(X, y)`` or to
        ``(X, y, sample_weight)``.
    learners : str, list or mapping
        Names and scikit-learn classifiers, or a mapping from your names to these.
    out : path
        The study's folder, which ``bagwise report`` reads.
    members : int
        The size of each bag.
    cv : str or int
        Repeats and folds of stratified cross-validation. A plain number is one repeat.
    metric, scheme, combine, progress
        As in `advise`.
    t_test : {"corrected", "paired"}
        The test on each data set. The plain paired test finds too many differences.
    groups : mapping, optional
        For data sets given as ``(X, y)``, each row's group. A group stays on one side of a split.
    scheduler : str, optional
        The address of a dask.distributed scheduler, to run on in place of threads.
    random_state : int
        Fixed by default, since a study with another seed shares no cell with this one.
    n_jobs : int, optional
        Threads; -1 means all cores. The results do not depend on it.

    Examples
    --------
    >>> import bagwise
    >>> study = bagwise.run_study(["iris", "wine"], "naive-bayes", out="bayes", cv="2x5")
    >>> study.to_frame().shape
    (40, 6)

    References
    ----------
    Liang, Zhu and Zhang (2011). An empirical study of bagging predictors for different learning
    algorithms.
    """
    check_choice("t-test", t_test, T_TESTS)
    repeats, folds = parse_cv(cv)
    seed = as_seed(random_state)
    settings = Settings(
        members=members, folds=folds, metric=metric, scheme=scheme, combine=combine, seed=seed
    )
    named = named_learners(learners)
    tables = named_tables(datasets, groups)
    each = dict.fromkeys(tables, repeats)
    with reporting(progress) as tell:
        tally = compute_study(
            tables, named, settings, each, out, n_jobs=n_jobs, scheduler=scheduler, progress=tell
        )
    results = read_results(out)
    if results.failures:
        warn(failure_text(results.failures))
    return _study(results, t_test, out, computed=tally.computed, reused=tally.reused)


def report_study(
    folder: PathLike, *, latex: bool = False, partial: bool = False, t_test: str = defaults.T_TEST
) -> Study:
    """Write a study's report.html and scores.csv into its folder.

    Parameters
    ----------
    folder : path
        What `run_study` got as `out`.
    latex : bool, default=False
        Also write booktabs tables and PDF figures.
    partial : bool, default=False
        Accept an unfinished study, and mark the report as such.
    t_test : {"corrected", "paired"}
        As in `run_study`.

    Examples
    --------
    >>> import bagwise
    >>> _ = bagwise.run_study("iris", "oner", out="run", cv="2x5")
    >>> [path.name for path in bagwise.report_study("run").files]
    ['report.html', 'scores.csv']
    """
    results = read_results(folder)
    if results.partial and not partial:
        failed = sum(each.cells for each in results.failures)
        raise InputError(
            f"The study is partial: {results.finished:,} of {results.plan.cells:,} cells are "
            f"finished{f' and {failed:,} failed' if failed else ''}. Run the same `bagwise study` "
            "command to resume, or pass --partial for a report that is marked as such."
        )
    study = _study(results, t_test, folder)
    return replace(study, files=tuple(write_report(study, study.folder, for_paper=latex)))


def _study(results: Results, t_test: str, folder: PathLike, **tally: Any) -> Study:
    summary = summarize(results, t_test)
    for warning in summary.warnings:
        warn(warning)
    return Study(**vars(summary), folder=Path(folder), **tally)


def bias_variance(
    learner: Any,
    X: Any,
    y: Any,
    *,
    members: int = defaults.STUDY_MEMBERS,
    cv: str = defaults.STUDY_CV,
    scheme: str = defaults.SCHEME,
    combine: str = defaults.COMBINE,
    sample_weight: Any = None,
    groups: Any = None,
    random_state: Any = defaults.SEED,
    n_jobs: int | None = None,
    progress: bool | Progress = False,
) -> BiasVariance:
    """Split a learner's error rate into bias and variance, for the single model and for its bag.

    Each repeat of cross-validation predicts every row once. A row's variance is half the chance
    that two repeats disagree on it, and its bias is the rest of its error, noise included. The
    repeats' training sets overlap, so the variance is less than fresh samples would show.

    `learner` is a name or a scikit-learn classifier, and `cv` needs at least two repeats. The
    other arguments are as in `run_study`, which finds the same terms.

    Examples
    --------
    >>> import bagwise
    >>> terms = bagwise.bias_variance("tree", *bagwise.read_data("wine"), cv="5x5")
    >>> terms.bagged_variance < terms.variance
    True

    References
    ----------
    Kohavi and Wolpert (1996). Bias plus variance decomposition for zero-one loss functions.
    """
    repeats, folds = parse_cv(cv)
    seed = as_seed(random_state)
    settings = Settings(members=members, folds=folds, scheme=scheme, combine=combine, seed=seed)
    table = make_table(X, y, weights=sample_weight, groups=groups)
    with reporting(progress) as tell:
        single, bagged = decompose_learner(
            as_learner(learner), table, settings, repeats, n_jobs, tell
        )
    return BiasVariance(**named_terms(single, bagged))
