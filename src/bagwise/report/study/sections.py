"""A study's tables and figures with their captions, for the page and for a paper alike."""

import math
from typing import NamedTuple

from matplotlib.figure import Figure

from bagwise.errors import counted
from bagwise.report.compare.figures import demsar_diagram, rank_bars
from bagwise.report.render.figure import RED
from bagwise.report.render.grid import Grid
from bagwise.report.study import grids
from bagwise.report.study.figures import gain_intervals, robustness_map, term_bars
from bagwise.study.summary import ALPHA, Summary


class Exhibits(NamedTuple):
    """By the stems of their file names. What a study is too small for is absent."""

    tables: dict[str, tuple[Grid, str]]
    figures: dict[str, tuple[Figure, str]]


def make_exhibits(summary: Summary) -> Exhibits:
    exhibits = Exhibits({}, {})
    if summary.learners:
        _add_gains(exhibits, summary)
        _add_terms(exhibits, summary)
        _add_ranks(exhibits, summary)
    if summary.results.partial:  # Each may be copied into a paper by itself.
        for name, (grid, caption) in exhibits.tables.items():
            exhibits.tables[name] = grid, f"Partial study. {caption}"
        for figure, _ in exhibits.figures.values():
            figure.text(
                0.5, 0.5, "PARTIAL", ha="center", va="center", size=44, color=RED, alpha=0.14
            )
    return exhibits


def _add_gains(exhibits: Exhibits, summary: Summary) -> None:
    scale, several = grids.scale_of(summary), len(summary.datasets) > 1
    over = counted(len(summary.datasets), "data set")
    source = "a t-test across the data sets" if several else f"the {summary.t_test} t-test"
    exhibits.tables["gains"] = (
        grids.gain_grid(summary),
        f"Mean {scale.label} on {over}. A positive gain favours bagging; its interval is from "
        f"{source}. None can be given where the gains are all equal.",
    )
    exhibits.figures["gains"] = (
        gain_intervals(summary.learners, scale.factor, scale.gain_unit),
        f"Mean gain on {over}. A mark is filled where its interval excludes zero.",
    )
    if several:
        exhibits.tables["wilcoxon"] = (
            grids.wilcoxon_grid(summary),
            f"Bagged against single on {over}: Wilcoxon's two-sided signed-ranks test. "
            f"Holm's p allows for testing every learner; a question mark means p < {ALPHA} only "
            "without it.",
        )


def _add_terms(exhibits: Exhibits, summary: Summary) -> None:
    if math.isnan(summary.learners[0].bias):
        return
    exhibits.tables["bias-variance"] = (
        grids.terms_grid(summary),
        "The error (%) of the single model and of the bag, each followed by the Kohavi-Wolpert "
        "terms that add up to it, corrected for the number of repeats. Rows are pooled over the "
        "folds, and data sets are averaged.",
    )
    exhibits.figures["bias-variance"] = (
        term_bars(summary.learners),
        "The error split into bias and variance, for the single model and the bag.",
    )
    if len(summary.learners) == 1:
        return
    scaled = "0 is first on every data set and 1 is last on every one"
    exhibits.tables["robustness"] = (
        grids.standing_grid(summary),
        f"The single models' mean ranks by error, by bias and by variance (stability): {scaled}.",
    )
    for by in ("bias", "error"):
        exhibits.figures[f"robustness-by-{by}"] = (
            robustness_map(summary.learners, by),
            f"Robustness by {by} against stability, for the single models: {scaled}.",
        )


def _add_ranks(exhibits: Exhibits, summary: Summary) -> None:
    if summary.ranks is None:
        return
    bags = summary.ranks.bagged
    critical = f"Nemenyi's critical difference is {bags.critical_difference:.2f}"
    exhibits.tables["ranks"] = (
        grids.rank_grid(summary),
        f"Mean ranks by {grids.scale_of(summary).name}; 1 is best. {critical}.",
    )
    exhibits.figures["ranks"] = (
        rank_bars(bags),
        f"Mean ranks of the bags. {critical}, and bars span half of it on each side: if "
        "Friedman's test is significant, two bags differ where their bars do not overlap.",
    )
    exhibits.figures["critical-difference"] = (
        demsar_diagram(bags),
        "Demšar's diagram of the bags. A bar joins those that the test cannot tell apart.",
    )
