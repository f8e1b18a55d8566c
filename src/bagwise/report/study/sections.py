"""A study's tables and figures with their captions, for the page and for a paper alike.

Both are named by the stems of their files. What a study is too small for is absent.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bagwise.errors import counted
from bagwise.report.compare.figures import demsar_diagram, rank_bars
from bagwise.report.render.figure import RED
from bagwise.report.render.grid import Grid
from bagwise.report.study import figures, grids
from bagwise.report.study.tables import SCALED, captioned_tables, critical_difference, has_terms
from bagwise.workflows.study.summary import Summary

Draw = Callable[[Axes | None], Figure]

# These are the same for every metric.
_SHARED = ("bias-variance", "robustness", "parameters", "times", "datasets")
_WATERMARK: dict[str, Any] = {
    "ha": "center",
    "va": "center",
    "size": 44,
    "color": RED,
    "alpha": 0.14,
}


class Sections(NamedTuple):
    tables: dict[str, tuple[Grid, str]]
    figures: dict[str, tuple[Figure, str]]


def make_sections(summary: Summary, *, is_first: bool = True) -> Sections:
    """One metric's. What the metrics share comes with the first."""

    def wanted(found: dict[str, Any]) -> dict[str, Any]:
        return {
            name: each for name, each in found.items() if is_first or not name.startswith(_SHARED)
        }

    drawn = {name: (draw(None), text) for name, (draw, text) in wanted(drawings(summary)).items()}
    return Sections(wanted(captioned_tables(summary)), drawn)


def drawings(summary: Summary) -> dict[str, tuple[Draw, str]]:
    """The figures, still to be drawn: on given axes, or with None on new ones."""

    def marked(draw: Draw, ax: Axes | None) -> Figure:
        figure = draw(ax)
        if summary.results.partial:
            axes = ax or figure.axes[0]
            axes.annotate("PARTIAL", (0.5, 0.5), xycoords="axes fraction", **_WATERMARK)
        return figure

    found = [*_learner_figures(summary), *_rank_figures(summary)]
    return {name: (partial(marked, draw), caption) for name, draw, caption in found}


def _learner_figures(summary: Summary) -> Iterator[tuple[str, Draw, str]]:
    if not summary.learners:
        return
    scale, learners = grids.scale_of(summary), summary.learners
    over = counted(len(summary.datasets), "data set")
    yield (
        "gains",
        partial(figures.gain_intervals, learners, scale),
        f"Mean gain on {over}{grids.with_size(summary)}. A mark is filled where its interval "
        "excludes zero.",
    )
    if summary.size_curves:
        yield (
            "sizes",
            partial(figures.gain_by_size, summary.size_curves, scale),
            f"Mean gain on {over} against the number of members m. Marks are measured. Each line "
            "is the law of Fumera, Roli and Serrau, a − b/m, through the first and last mark.",
        )
    if not has_terms(summary):
        return
    caption = "The error split into bias and variance, for the single model and the bag."
    yield "bias-variance", partial(figures.term_bars, learners), caption
    for by in ("bias", "error") if len(learners) > 1 else ():
        caption = f"Robustness by {by} against stability, for the single models: {SCALED}."
        yield f"robustness-by-{by}", partial(figures.robustness_map, learners, by), caption


def _rank_figures(summary: Summary) -> Iterator[tuple[str, Draw, str]]:
    if (ranked := summary.comparison or (summary.ranks and summary.ranks.bagged)) is None:
        return
    whom = f"{'methods' if summary.comparison else 'bags'} by {summary.results.metric.title}"
    bars = (
        " Bars span half of it on each side: if Friedman's test is significant, two differ where "
        "their bars do not overlap."
    )
    critical = critical_difference(ranked)
    yield (
        "ranks",
        partial(rank_bars, ranked),
        f"Mean ranks of the {whom}. {critical + bars if critical else ''} Hollow marks differ "
        "significantly from the first.",
    )
    yield (
        "critical-difference",
        partial(demsar_diagram, ranked),
        f"Demšar's diagram of the {whom}. A bar joins those that the test cannot tell apart.",
    )
