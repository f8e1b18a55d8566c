"""The report of the reproduction of Liang, Zhu and Zhang."""

from collections.abc import Iterator
from typing import Any

from bagwise.errors import counted
from bagwise.papers.datasets import LIANG_SETS
from bagwise.papers.jobs import Run
from bagwise.papers.liang.claims import check_claims
from bagwise.papers.liang.protocol import FOLDS, QUICK_ROWS, REPEATS, by_dataset, run_study
from bagwise.papers.reproduction import Reproduction
from bagwise.report.document import Heading, Part
from bagwise.report.study.figures import study_figures
from bagwise.report.study.protocol import protocol
from bagwise.report.study.tables import study_tables
from bagwise.workflows.compare.rank_tests import mean_ranks
from bagwise.workflows.study.study import Study

_PAPER = (
    "Guohua Liang, Xingquan Zhu and Chengqi Zhang: An Empirical Study of Bagging Predictors for "
    "Different Learning Algorithms."
)
_QUICK = "This is the quick version, on built-in data. It is too small to test the paper."
# Each section's title, and the names of the study's figure and table that it shows.
_SECTIONS = (
    ("Their Figure 2: robustness against stability", "robustness-by-bias", ""),
    ("Their Figure 2, with robustness as they define it", "robustness-by-error", "robustness"),
    ("Their Figure 3: the gain from bagging", "gains", "gains"),
    ("Their Table 1: bagged against single", "", "wilcoxon"),
    ("Their Figure 4: the ranks of the bags", "ranks", "ranks"),
    ("The same ranks in Demšar's diagram", "critical-difference", ""),
    ("Bias and variance", "bias-variance", "bias-variance"),
    ("The data sets", "", "datasets"),
)
_THEIR_P = "Their p is 0.555 for naive-bayes, 0.110 for knn, 0.001 for svm and 0.000 for the rest."


def reproduce(run: Run, **options: Any) -> Reproduction:
    study, left_out = run_study(run, **options)
    learners, sets = study.to_frame("learner"), by_dataset(study)
    for method, comparison in study.ranks._asdict().items() if study.ranks else ():
        learners[f"{method}_mean_rank"] = learners["name"].map(comparison.mean_ranks)
    if not study.partial and len(learners) > 1:
        ranks = mean_ranks(sets["error_variance"].to_numpy().reshape(-1, len(learners)))
        learners["stability_by_error_rate"] = (ranks - 1) / (len(ranks) - 1)
    return Reproduction(
        _PAPER,
        _steps(study, run.quick),
        ([_QUICK] if run.quick else left_out) + study.warnings,
        check_claims(study),
        run.out / "report.html",
        "Which learners does bagging help?",
        list(evidence(study)),
        {"learners": learners, "datasets": sets},
        study.failures,
    )


def evidence(study: Study) -> Iterator[Part]:
    figures, tables = study_figures(study), study_tables(study)
    for title, figure, table in _SECTIONS:
        if figure in figures or table in tables:
            yield Heading(title), figures.get(figure), tables.get(table)
            yield _THEIR_P if table == "wilcoxon" else None


def _steps(study: Study, quick: bool) -> list[str]:
    sets = study.results.plan.datasets
    most = max(each.repeats for each in sets)
    cut = [f"{e.name} has only {counted(e.repeats, 'repeat')}." for e in sets if e.repeats < most]
    return [
        f"{len(sets)} built-in sets, each cut to {QUICK_ROWS} rows."
        if quick
        else f"{len(sets)} of our {len(LIANG_SETS)} UCI sets. The paper does not list its 48.",
        " ".join([protocol(study), *cut, f"The paper has {REPEATS} repeats of {FOLDS} folds."]),
        "The learners are bagwise's implementations of WEKA's, at its default settings, and all "
        "get the same folds and bootstrap samples. The paper gives no size or combining rule for "
        "a bag, so the members' probabilities are averaged, as WEKA does.",
        "Bias and variance are Kohavi and Wolpert's, from each row's predictions across the "
        "repeats and corrected for their number. Mean ranks r among k learners are normalised as "
        "(r − 1)/(k − 1). The paper gives neither formula.",
        "Definition 2, taken literally, ranks by the variance of the error rate over the folds.",
        "To find how often a rule passes a true claim, the learners' means are moved until the "
        "claim holds, and the data sets are resampled.",
    ]
