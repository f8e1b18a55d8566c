"""The tables of a study's report."""

from collections import defaultdict

from bagwise.analysis.metrics import ERROR
from bagwise.report.render.grid import Grid
from bagwise.report.render.text import p_value
from bagwise.report.render.units import Scale
from bagwise.study.summary import ALPHA, LearnerSummary, Pairing, Summary


def scale_of(summary: Summary) -> Scale:
    return Scale(summary.results.plan.settings.metric)


def gain_grid(summary: Summary) -> Grid:
    scale = scale_of(summary)
    rows = [
        [each.name, *_gain_cells(each, scale)]
        for each in sorted(summary.learners, key=lambda each: -each.gain)
    ]
    return Grid(["Learner", "Single", "Bagged", "Gain", "95% interval"], rows)


def overview_grid(summary: Summary) -> Grid:
    """The gains and their tests in the width of a terminal."""
    gains = gain_grid(summary)
    if len(summary.datasets) == 1:
        header = ["p"]
        tests = {each.learner: [p_value(each.p)] for each in summary.pairings}
    else:
        header = ["W/T/L", "p"]
        tests = {
            each.name: [f"{each.wins}/{each.ties}/{each.losses}", p_value(each.wilcoxon_p)]
            for each in summary.learners
        }
    return Grid([*gains.header, *header], [[*row, *tests[row[0]]] for row in gains.rows])


def wilcoxon_grid(summary: Summary) -> Grid:
    """Liang et al.'s Table 1, with the counts behind it."""
    rows = [
        [
            each.name,
            *map(str, (each.wins, each.ties, each.losses)),
            p_value(each.wilcoxon_p),
            p_value(each.holm_p),
            _better(each),
        ]
        for each in summary.learners
    ]
    return Grid(["Learner", "Wins", "Ties", "Losses", "p", "Holm p", "Better"], rows, "lrrrrrl")


def terms_grid(summary: Summary) -> Grid:
    terms = ("error", "corrected_bias", "corrected_variance")
    names = [prefix + term for prefix in ("", "bagged_") for term in terms]
    rows = [
        [each.name, *(Scale(ERROR.name).number(getattr(each, name)) for name in names)]
        for each in sorted(summary.learners, key=lambda each: each.bagged_error)
    ]
    return Grid(["Learner", "Single", "Bias", "Variance", "Bagged", "Bias", "Variance"], rows)


def standing_grid(summary: Summary) -> Grid:
    rows = [
        [each.name]
        + [f"{x:.2f}" for x in (each.robustness_by_error, each.robustness_by_bias, each.stability)]
        for each in sorted(summary.learners, key=lambda each: each.robustness_by_error)
    ]
    return Grid(["Learner", "Robustness by error", "Robustness by bias", "Stability"], rows)


def rank_grid(summary: Summary) -> Grid:
    assert summary.ranks is not None
    single, bagged = (comparison.mean_ranks for comparison in summary.ranks)
    rows = [[name, f"{rank:.2f}", f"{single[name]:.2f}"] for name, rank in bagged.items()]
    return Grid(["Learner", "Among the bags", "Among the single models"], rows)


def dataset_grids(summary: Summary) -> dict[str, Grid]:
    """Each data set's tests. Rows that stay significant after Holm's correction are strong."""
    scale, by_dataset = scale_of(summary), defaultdict(list)
    for pairing in summary.pairings:
        by_dataset[pairing.dataset].append(pairing)
    header = ["Learner", "Single", "Bagged", "Gain", "95% interval", "p", "Holm p", "Folds"]
    return {
        dataset: Grid(
            header,
            [
                [e.learner, *_gain_cells(e, scale), p_value(e.p), p_value(e.holm_p), str(e.folds)]
                for e in pairings
            ],
            strong=[row for row, each in enumerate(pairings) if each.holm_p < ALPHA],
        )
        for dataset, pairings in by_dataset.items()
    }


def plan_grid(summary: Summary) -> Grid:
    rows = []
    for each in summary.results.datasets:
        dataset = each.dataset
        shape = (dataset.rows, dataset.columns, dataset.classes, dataset.repeats)
        cells = f"{each.finished.sum():,} of {each.finished.size:,}"
        rows.append([dataset.name, *(f"{number:,}" for number in shape), cells])
    return Grid(["Data set", "Rows", "Columns", "Classes", "Repeats", "Cells finished"], rows)


def _better(learner: LearnerSummary) -> str:
    if learner.wilcoxon_p >= ALPHA:
        return "unclear"
    return ("bagged" if learner.bagging_leads else "single") + "?" * (learner.holm_p >= ALPHA)


def _gain_cells(record: LearnerSummary | Pairing, scale: Scale) -> list[str]:
    scores = map(scale.number, (record.single, record.bagged))
    return [*scores, scale.gain(record.gain), scale.interval(record.gain_interval)]
