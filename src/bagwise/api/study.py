"""Studies of many learners and methods on many data sets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bagwise import defaults
from bagwise.api.progress import reporting
from bagwise.api.study_entries import named_entries
from bagwise.api.study_tables import checked_tables
from bagwise.ensemble.sampling import as_seed
from bagwise.errors import InputError, warn
from bagwise.files import PathLike
from bagwise.report.study.sentences import all_warnings, failure_text
from bagwise.table.weights import warn_of_large_weights
from bagwise.tasks import Progress
from bagwise.workflows.study.metrics import named_metrics, table_metrics
from bagwise.workflows.study.plan import Settings, parse_cv, parse_sizes
from bagwise.workflows.study.provenance import input_paths
from bagwise.workflows.study.results import read_results
from bagwise.workflows.study.run import compute_study, make_plan
from bagwise.workflows.study.sources import input_files, named_sources, naming_dataset
from bagwise.workflows.study.study import Study
from bagwise.workflows.study.summary import check_tests, summarize


def run_study(
    datasets: Any,
    learners: Any = None,
    *,
    out: PathLike,
    methods: Any = None,
    members: int | str | Sequence[int] = defaults.STUDY_MEMBERS,
    cv: str | int = defaults.STUDY_CV,
    metric: Any = None,
    task: str = defaults.TASK,
    costs: Mapping[Any, Any] | None = None,
    positive: Any = None,
    scheme: str = defaults.SCHEME,
    combine: str = defaults.COMBINE,
    t_test: str = defaults.T_TEST,
    control: str | None = None,
    post_hoc: str = defaults.POST_HOC,
    groups: Any = None,
    time: Any = None,
    in_order: bool = False,
    validation: str = defaults.VALIDATION,
    use: Any = (),
    scheduler: str | None = None,
    random_state: Any = defaults.SEED,
    n_jobs: int | None = None,
    progress: bool | Progress = False,
) -> Study:
    """Compare methods, and learners single and bagged, on the same folds of several data sets.

    Results are saved as they finish. The same call resumes, and a call with more methods, data
    sets, repeats, metrics or sizes computes only what is new. A fit that raises is recorded in
    `failures`, with a warning, and the others go on.

    Parameters
    ----------
    datasets : list or mapping
        Files, folders of files and built-in names, or a mapping from your names to a file, to
        ``(X, y)`` or to ``(X, y, sample_weight)``.
    learners : str, list or mapping, optional
        Each is fitted as a single model and as a bag. Names and scikit-learn classifiers, or a
        mapping from your names to these. By default all twelve, or none beside `methods`.
        For a numeric target, tree, linear, knn and mlp.
    out : path
        The study's folder, which ``bagwise report`` reads.
    methods : str, list or mapping, optional
        Each is fitted as it is, once a fold, and scored on its own labels. Classifiers, or texts
        such as ``"c45"`` and ``"c45(members=50, scheme=subspace, max_samples=0.5)"``.
    members : int or list of int, default=10
        The size of the learners' bags. Of several, the smaller are read off the largest.
    cv : str or int, default="10x10"
        Repeats and folds of stratified cross-validation. A plain number is one repeat.
    metric : str, scorer, list or mapping, optional
        Our metrics, scikit-learn's scorers or their names, or a mapping from your names to
        scorers. The first is the main one. By default "error", or "rmse" for a numeric target.
    task : {"auto", "classification", "regression"}
        As in `advise`. It must come out the same for all the data sets.
    costs, positive
        As in `advise`, or a mapping from the names of data sets to their own.
    scheme, combine, progress
        As in `advise`.
    t_test : {"corrected", "paired"}
        The test on each data set. The plain paired test finds too many differences.
    control : str, optional
        The method that the others are tested against. By default the first of `methods`.
    post_hoc : {"nemenyi", "holm"}
        As in `compare`.
    groups, time : str or mapping, optional
        A column, or a mapping from data sets to their own column or values. A group stays on one
        side of a split. In time, each fold is a period, trained on the earlier rows, in one repeat.
    in_order : bool or mapping, default=False
        The same, for rows that are already in order of time.
    validation : {"auto", "shuffled"}
        By default copies of a row stay together, and other dependence between rows is marked in
        the tables. "shuffled" insists on plain folds.
    use : str, list or mapping
        Columns to learn from although they look like IDs.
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
    (40, 8)

    >>> from sklearn.naive_bayes import GaussianNB
    >>> methods = {"mine": GaussianNB(), "stump": "stump"}
    >>> study = bagwise.run_study("wine", methods=methods, out="two", cv=5, metric="error,f1_macro")
    >>> [each.mean_rank for each in study.for_metric("f1_macro").methods]
    [1.0, 2.0]

    References
    ----------
    Liang, Zhu and Zhang (2011). An empirical study of bagging predictors for different learning
    algorithms.
    """
    (repeats, folds), sizes = parse_cv(cv), parse_sizes(members)
    entries = named_entries(learners, methods)
    sources = named_sources(
        datasets,
        out,
        costs=costs,
        positive=positive,
        groups=groups,
        time=time,
        in_order=in_order,
        validation=validation,
        use=use,
        task=task,
    )
    has_costs = any(each.costs for each in sources.values())
    wanted = named_metrics(defaults.METRIC if metric is None else metric, has_costs)
    findings = checked_tables(sources, entries.values())
    tables = {name: each.checked.table for name, each in findings.items()}
    if any(table.schema.is_regression for table in tables.values()):
        entries = named_entries(learners, methods, "regression")
        wanted = named_metrics(defaults.NUMERIC_METRIC if metric is None else metric, has_costs)
    settings = Settings(
        members=sizes[-1],
        folds=folds,
        metric=next(iter(wanted)),
        scheme=scheme,
        combine=combine,
        seed=as_seed(random_state),
    )
    plan = make_plan(entries, settings, sizes, wanted).with_provenance(
        inputs=input_paths(input_files(sources), out),
        tests={"control": control, "post_hoc": post_hoc},
    )
    check_tests(plan, t_test, control, post_hoc)
    of_bags = [defaults.STUDY_MEMBERS], defaults.SCHEME, defaults.COMBINE
    if not plan.learners and (sizes, scheme, combine) != of_bags:
        warn(
            "--members, --scheme and --combine apply only to --learners, and there are none. "
            "A method takes its own, as in 'c45(members=50, scheme=subspace)'."
        )
    metrics = {}
    for name, table in tables.items():
        with naming_dataset(name):
            metrics[name] = table_metrics(
                wanted, table, sources[name].costs, sources[name].positive
            )
        if plan.learners:
            warn_of_large_weights(table, f"In {name!r}, the")
    with reporting(progress) as tell:
        tally = compute_study(
            plan,
            tables,
            entries,
            dict.fromkeys(tables, repeats),
            out,
            metrics=metrics,
            findings=findings,
            save_predictions=True,
            n_jobs=n_jobs,
            scheduler=scheduler,
            progress=tell,
        )
    study = summarize(read_results(out), t_test, control=control, post_hoc=post_hoc)
    if study.failures:
        warn(failure_text(study.failures))
    _warn_of_doubts(study)
    return replace(study, folder=Path(out), computed=tally.computed, reused=tally.reused)


def report_study(
    folder: PathLike,
    *,
    latex: bool = False,
    partial: bool = False,
    t_test: str = defaults.T_TEST,
    control: str | None = None,
    post_hoc: str | None = None,
) -> Study:
    """Write a study's report.html and scores.csv into its folder.

    Parameters
    ----------
    folder : path
        What `run_study` got as `out`.
    latex : bool, default=False
        Also write booktabs tables, PDF figures and a methods paragraph.
    partial : bool, default=False
        Accept an unfinished study, and mark the report as such.
    t_test, control, post_hoc
        As in `run_study`. The last two are by default those of the study's latest run.

    Examples
    --------
    >>> import bagwise
    >>> _ = bagwise.run_study("iris", "oner", out="run", cv="2x5")
    >>> [path.name for path in bagwise.report_study("run").files]
    ['report.html', 'scores.csv']
    """
    from bagwise.report.study.document import write_report

    results = read_results(folder)
    if results.partial and not partial:
        failed = sum(each.cells for each in results.failures)
        raise InputError(
            f"The study is {'damaged' if results.damaged else 'partial'}: {results.finished:,} of "
            f"{results.plan.cells:,} cells are {'intact' if results.damaged else 'finished'}"
            f"{f' and {failed:,} failed' if failed else ''}. Run the same `bagwise study` command "
            "to resume, or pass --partial for a report that is marked as such."
        )
    saved = results.plan.provenance.tests
    control = control or saved.get("control")
    post_hoc = post_hoc or saved.get("post_hoc") or defaults.POST_HOC
    study = replace(
        summarize(results, t_test, control=control, post_hoc=post_hoc), folder=Path(folder)
    )
    files = write_report(study, for_paper=latex)
    _warn_of_doubts(study)
    return replace(study, files=tuple(files))


def _warn_of_doubts(study: Study) -> None:
    for warning in all_warnings(study):
        warn(warning)
