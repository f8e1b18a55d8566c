"""The report of the reproduction of Liang, Zhu and Zhang."""

from collections.abc import Iterator

from bagwise.errors import counted
from bagwise.papers.datasets import LIANG_SETS
from bagwise.papers.liang.figures import stability_readings
from bagwise.papers.liang.protocol import FOLDS, QUICK_ROWS, REPEATS, literal_stability
from bagwise.papers.report import LIANG_2011, Page, Section
from bagwise.report.render.grid import Grid
from bagwise.report.study.figures import study_figures
from bagwise.report.study.tables import study_tables
from bagwise.workflows.study.plan import Plan
from bagwise.workflows.study.study import Study

_QUICK = "This quick run shows the machinery. It is too small to test the paper."
# Their Table 1. It prints 0.000 for the other nine.
_THEIR_P = {"naive-bayes": 0.555, "knn": 0.110, "svm": 0.001}
# A study's figure, its title here, and the table that goes under it.
_SECTIONS = (
    ("robustness-by-bias", "Their Figure 2: robustness against stability", None),
    ("robustness-by-error", "Their Figure 2, with robustness as they define it", "robustness"),
    ("gains", "Their Figure 3: the gain from bagging", "gains"),
    ("wilcoxon", "Their Table 1: bagged against single", "wilcoxon"),
    ("ranks", "Their Figure 4: the ranks of the bags", "ranks"),
    ("critical-difference", "The same ranks in Demšar's diagram", None),
    ("bias-variance", "Bias and variance", "bias-variance"),
)


def make_page(summary: Study, quick: bool, left_out: list[str]) -> Page:
    learners = summary.to_frame("learner")
    if summary.ranks is not None:
        for method, comparison in summary.ranks._asdict().items():
            learners[f"{method}_mean_rank"] = learners["name"].map(comparison.mean_ranks)
    if literal := literal_stability(summary):
        learners["stability_by_error_rate"] = learners["name"].map(literal)
    return Page(
        title="Which learners does bagging help?",
        paper=LIANG_2011,
        protocol=_steps(summary.results.plan, quick),
        sections=list(_sections(summary)),
        tables={"learners": learners, "datasets": summary.to_frame("dataset")},
        warnings=([_QUICK] if quick else left_out) + summary.warnings,
        failures=summary.results.failures,
    )


def _sections(summary: Study) -> Iterator[Section]:
    tables, figures = study_tables(summary), study_figures(summary)
    if "wilcoxon" in tables:
        grid = tables["wilcoxon"]
        rows = [[*row, f"{_THEIR_P.get(row[0], 0):.3f}"] for row in grid.rows]
        tables["wilcoxon"] = grid._replace(
            header=[*grid.header, "Their p"], rows=rows, align=grid.sides + "r"
        )
    for name, title, table in _SECTIONS:
        under = tables.get(table or "")
        if name in figures:
            yield Section(name, title, figures[name].caption, figures[name].draw(), under)
        elif name in tables:
            yield Section(name, title, tables[name].caption, grid=under)
    if "robustness" in tables and (literal := literal_stability(summary)):
        ours = {each.name: each.stability for each in summary.learners}
        rows = [
            [name, f"{ours[name]:.2f}", f"{literal[name]:.2f}"]
            for name in sorted(ours, key=ours.__getitem__)
        ]
        yield Section(
            "stability",
            "Their Definition 2, taken literally",
            "Stability by the variance of each row's predictions, which they plot, and by that of "
            "the error rate over the folds, which they define. 0 is the most stable.",
            stability_readings(ours, literal),
            Grid(["Learner", "By the predictions", "By the error rate"], rows),
        )
    caption = "Each set's shape, and how much of the protocol it had."
    yield Section("sets", "The data sets", caption, grid=tables["datasets"])


def _steps(plan: Plan, quick: bool) -> list[str]:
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
        "repeats and corrected for their number. Mean ranks r among k learners are normalised as "
        "(r − 1)/(k − 1). The paper gives neither formula.",
        "Definition 2, taken literally, ranks by the variance of the error rate over the folds.",
        "The interval of a mean gain is from a t-test across the data sets.",
    ]
