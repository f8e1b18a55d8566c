"""The tables about a study's learners, single against bagged."""

from collections import defaultdict

import numpy as np

from bagwise.analysis.metrics import ERROR
from bagwise.errors import counted
from bagwise.report.render.grid import Grid
from bagwise.report.render.text import p_value
from bagwise.report.render.units import Scale
from bagwise.workflows.study.gains import LearnerSummary, Pairing
from bagwise.workflows.study.summary import ALPHA, Summary

_SIZES_SHOWN = 6  # A table has room for no more. The figure has them all.


def scale_of(summary: Summary) -> Scale:
    return Scale(summary.results.metric)


def with_size(summary: Summary) -> str:
    """Of several sizes, the one that "bagged" means."""
    sizes = summary.results.plan.sizes
    return f", with {counted(sizes[-1], 'member')}" if len(sizes) > 1 else ""


def tests_law(summary: Summary) -> bool:
    """Whether there is a size besides the two that the law is drawn through."""
    return len(summary.results.plan.sizes) > 2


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


def size_grid(summary: Summary) -> Grid:
    scale, sizes = scale_of(summary), summary.results.plan.sizes
    shown = np.unique(np.linspace(0, len(sizes) - 1, _SIZES_SHOWN).round()).astype(int)
    header = [
        "Learner",
        *(str(sizes[each]) for each in shown),
        "Limit",
        *["Miss"] * tests_law(summary),
    ]
    rows = []
    for curve in sorted(summary.size_curves, key=lambda each: -each.gains[-1]):
        miss = scale.number(np.abs(np.subtract(curve.gains, curve.law)).max())
        rows.append(
            [
                curve.learner,
                *map(scale.gain, [*np.take(curve.gains, shown).tolist(), curve.limit]),
                miss,
            ]
        )
    return Grid(header, [row[: len(header)] for row in rows])


def terms_grid(summary: Summary) -> Grid:
    terms = ("error", "corrected_bias", "corrected_variance")
    names = [prefix + term for prefix in ("", "bagged_") for term in terms]
    rows = [
        [each.name, *(Scale(ERROR).number(getattr(each, name)) for name in names)]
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
    plan, rows = summary.results.plan, []
    for dataset, finished in zip(plan.datasets, summary.results.finished_cells, strict=True):
        shape = (dataset.rows, dataset.columns, dataset.classes, dataset.repeats)
        cells = f"{finished:,} of {dataset.repeats * plan.cells_per_repeat:,}"
        rows.append([dataset.name, *(f"{number:,}" for number in shape), cells])
    header = ["Data set", "Rows", "Columns", "Classes", "Repeats"]
    header += ["Cells finished"] * summary.results.partial
    return Grid(header, [row[: len(header)] for row in rows])


def _better(learner: LearnerSummary) -> str:
    if learner.wilcoxon_p >= ALPHA:
        return "unclear"
    return ("bagged" if learner.bagging_leads else "single") + "?" * (learner.holm_p >= ALPHA)


def _gain_cells(record: LearnerSummary | Pairing, scale: Scale) -> list[str]:
    scores = map(scale.number, (record.single, record.bagged))
    return [*scores, scale.gain(record.gain), scale.interval(record.gain_interval)]
