"""The report of the reproduction of Liang, Zhu and Zhang."""

from bagwise.papers.liang.claims import PAPER_P
from bagwise.papers.liang.protocol import LiangRun
from bagwise.papers.reproduction import Exhibit, Reproduction
from bagwise.report.render.grid import Grid
from bagwise.report.study import grids as grids
from bagwise.report.study.sections import make_exhibits
from bagwise.study.summary import as_frame

_PAPER = (
    "Guohua Liang, Xingquan Zhu and Chengqi Zhang: An Empirical Study of Bagging Predictors for "
    "Different Learning Algorithms."
)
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


def liang_report(run: LiangRun) -> Reproduction:
    summary = run.summary
    tables, figures = make_exhibits(summary)
    if "wilcoxon" in tables:
        grid, caption = tables["wilcoxon"]
        tables["wilcoxon"] = _with_their_p(grid), caption
    exhibits = []
    for name, title, table in _SECTIONS:
        under = tables[table][0] if table in tables else None
        if name in figures:
            exhibits.append(Exhibit(name, title, figures[name][1], figures[name][0], under))
        elif name in tables:
            exhibits.append(Exhibit(name, title, tables[name][1], grid=under))
    caption = "Each set's shape, and how much of the protocol it had."
    exhibits.append(Exhibit("sets", "The data sets", caption, grid=grids.plan_grid(summary)))

    frames = {"learners": as_frame(summary.learners), "datasets": as_frame(summary.pairings)}
    if summary.ranks is not None:
        for method, comparison in summary.ranks._asdict().items():
            ranks = frames["learners"]["name"].map(comparison.mean_ranks)
            frames["learners"][f"{method}_mean_rank"] = ranks
    title = "Which learners does bagging help?"
    return Reproduction(title, _PAPER, run.protocol, run.claims, exhibits, frames, run.warnings)


def _with_their_p(grid: Grid) -> Grid:
    rows = [[*row, f"{PAPER_P.get(row[0], 0):.3f}"] for row in grid.rows]
    return Grid([*grid.header, "Their p"], rows, grid.sides + "r")
