"""A study's figures for one metric, among them Liang et al.'s Figures 2 and 3."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np

from bagwise.report.compare.figures import rank_plots
from bagwise.report.document import Plot
from bagwise.report.render.figure import (
    BLUE,
    FONT_SIZE,
    GREY,
    INK,
    ORANGE,
    PALETTE,
    RED,
    Axes,
    Figure,
    axes_or_new,
    figure_of,
    label,
    row_axes,
)
from bagwise.report.render.labels import label_points
from bagwise.report.render.units import Scale
from bagwise.report.study.sentences import SCALED, has_terms, scale_of, scope
from bagwise.workflows.study.gains import GainCurve, LearnerSummary
from bagwise.workflows.study.study import Study

_WIDTH = 6.0
_LEGEND: dict[str, Any] = {"frameon": False, "fontsize": FONT_SIZE, "borderaxespad": 0}


def study_figures(study: Study) -> dict[str, Plot]:
    """By the stems of their files. What the study is too small for is absent."""
    return {
        each.name: each._replace(draw=partial(_as_partial, each.draw)) if study.partial else each
        for each in _figures(study)
    }


def _figures(study: Study) -> Iterator[Plot]:
    scale, learners = scale_of(study), study.learners
    if learners:
        caption = f"Mean gain on {scope(study)}. A mark is filled where its interval excludes zero."
        yield Plot(partial(gain_intervals, learners, scale), caption, "gains")
    if study.size_curves:
        caption = (
            "The mean gain against the number of members m. Marks are measured. Each line is the "
            "law of Fumera, Roli and Serrau, a − b/m, through the first and last mark."
        )
        yield Plot(partial(gain_by_size, study.size_curves, scale), caption, "sizes")
    if learners and has_terms(study):
        caption = "The error split into bias and variance, for the single model and the bag."
        yield Plot(partial(term_bars, learners), caption, "bias-variance")
        for by in ("bias", "error") if len(learners) > 1 else ():
            caption = f"Robustness by {by} against stability, for the single models: {SCALED}."
            yield Plot(partial(robustness_map, learners, by), caption, f"robustness-by-{by}")
    if ranked := study.ranked:
        whom = "methods" if study.comparison else "bags"
        yield from rank_plots(ranked, f"{whom} by {scale.name}")


def _as_partial(draw: Callable[..., Figure], ax: Axes | None = None) -> Figure:
    figure = draw(ax)
    style: dict[str, Any] = {"ha": "center", "va": "center", "size": 44, "alpha": 0.14}
    axes = ax or figure.axes[0]
    axes.annotate("PARTIAL", (0.5, 0.5), xycoords="axes fraction", color=RED, **style)
    return figure


def robustness_map(learners: Sequence[LearnerSummary], by: str, ax: Axes | None = None) -> Figure:
    """Robustness, by "bias" or by "error", against stability."""
    axes = axes_or_new(
        ax,
        _WIDTH,
        4.4 + 0.08 * max(0, len(learners) - 12),
        x=f"Normalised mean rank by {by} (robust to weak)",
        y="Normalised mean rank by variance (stable to unstable)",
        grid="both",
    )
    points = np.array([(getattr(e, f"robustness_by_{by}"), e.stability) for e in learners])
    x, y = points.T
    axes.scatter(x, y, s=34, color=BLUE, edgecolor="white", linewidth=0.6, zorder=3)
    axes.set(xlim=(-0.06, 1.06), ylim=(-0.06, 1.06))
    label_points(axes, points, [label(each.name, 24) for each in learners])
    return figure_of(axes)


def gain_intervals(
    learners: Sequence[LearnerSummary], scale: Scale, ax: Axes | None = None
) -> Figure:
    """Each learner's mean gain and its interval. Shape doubles for colour."""
    ordered = sorted(learners, key=lambda each: -each.gain)
    factor, caption = scale.factor, f"Gain and 95% interval ({scale.gain_unit})"
    axes = row_axes([each.name for each in ordered], _WIDTH, caption, ax=ax)
    axes.axvline(0, color=INK, linewidth=0.9)
    for row, each in enumerate(ordered):
        low, high = np.multiply(each.gain_interval, factor)
        colour, marker, fill = (BLUE, "o", BLUE) if low > 0 else (GREY, "o", "white")
        if high < 0:
            colour, marker, fill = RED, "s", RED
        axes.plot([low, high], [row, row], color=colour, linewidth=1.6, marker="|", markersize=6)
        axes.plot(each.gain * factor, row, marker, color=colour, markerfacecolor=fill, zorder=3)
    return figure_of(axes)


def gain_by_size(curves: Sequence[GainCurve], scale: Scale, ax: Axes | None = None) -> Figure:
    """Each learner's measured gains as marks, and the 1/m law as a line."""
    ordered, sizes = sorted(curves, key=lambda each: -each.gains[-1]), curves[0].members
    height, caption = max(3.4, 0.7 + 0.2 * len(curves)), f"Gain ({scale.gain_unit})"
    axes = axes_or_new(ax, _WIDTH, height, x="Members", y=caption)
    axes.axhline(0, color=INK, linewidth=0.9)
    between, handles = np.geomspace(sizes[0], sizes[-1], 60), []
    for curve, colour, marker in zip(ordered, cycle(PALETTE), cycle("os^Dv"), strict=False):
        law = curve.limit + (curve.gains[0] - curve.limit) * sizes[0] / between
        axes.plot(between, law * scale.factor, color=colour, linewidth=1)
        gains = np.multiply(curve.gains, scale.factor)
        handles += axes.plot(sizes, gains, marker, color=colour, markersize=4.5)
    axes.set_xscale("log")
    # Labels that would touch are left out.
    steps = np.unique(
        (12 * np.log(sizes) / np.log(sizes[-1] / sizes[0])).round(), return_index=True
    )
    ticks = np.array(sizes)[steps[1]]
    axes.set_xticks(ticks, list(map(str, ticks)))
    axes.minorticks_off()
    names = [label(each.learner, 20) for each in ordered]
    axes.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0, **_LEGEND)
    return figure_of(axes)


def term_bars(learners: Sequence[LearnerSummary], ax: Axes | None = None) -> Figure:
    """Corrected bias and variance stacked up to the error, with the bag below the single model."""
    ordered = sorted(learners, key=lambda each: each.bagged_error)
    axes = row_axes([e.name for e in ordered], _WIDTH, "Error rate (%)", 1.2 + len(ordered) / 8, ax)
    for prefix, method, shift in [("", "single", -0.2), ("bagged_", "bagged", 0.2)]:
        bias, variance = (
            100 * np.array([getattr(each, prefix + term) for each in ordered])
            for term in ("corrected_bias", "corrected_variance")
        )
        rows = np.arange(len(ordered)) + shift
        axes.barh(rows, bias, 0.36, color=BLUE)
        axes.barh(rows, variance, 0.36, bias, color=ORANGE)
        for row, end in zip(rows, bias + variance, strict=True):
            axes.annotate(
                method,
                (end, row),
                (3, 0),
                textcoords="offset points",
                va="center",
                fontsize=FONT_SIZE - 2,
                color=GREY,
            )
    axes.set_xlim(0, 120 * max(0.01, *(max(each.error, each.bagged_error) for each in ordered)))
    bars, names = axes.containers[-2:], ["Bias", "Variance"]
    axes.legend(bars, names, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, **_LEGEND)
    return figure_of(axes)
