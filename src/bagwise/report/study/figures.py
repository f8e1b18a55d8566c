"""Figures with a mark for each learner of a study, among them Liang et al.'s Figures 2 and 3."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from bagwise.report.render.figure import (
    BLUE,
    FONT_SIZE,
    GREY,
    INK,
    ORANGE,
    RED,
    label,
    new_axes,
    new_figure,
)
from bagwise.report.render.labels import label_points
from bagwise.study.summary import LearnerSummary

_ROW_HEIGHT = 0.27


def robustness_map(learners: Sequence[LearnerSummary], by: str) -> Figure:
    """Robustness, by "bias" or by "error", against stability."""
    figure = new_figure(6.4, 4.6 + 0.08 * max(0, len(learners) - 12))
    axes = new_axes(
        figure,
        x=f"Robustness: normalised mean rank by {by} (strong to weak)",
        y="Stability: normalised mean rank by variance (stable to unstable)",
        grid="both",
    )
    points = np.array([(getattr(e, f"robustness_by_{by}"), e.stability) for e in learners])
    x, y = points.T
    axes.scatter(x, y, s=34, color=BLUE, edgecolor="white", linewidth=0.6, zorder=3)
    axes.set(xlim=(-0.06, 1.06), ylim=(-0.06, 1.06))
    label_points(axes, points, [label(each.name, 24) for each in learners])
    return figure


def gain_intervals(learners: Sequence[LearnerSummary], factor: float, unit: str) -> Figure:
    """Each learner's mean gain and its interval, times `factor`. Shape doubles for colour."""
    ordered = sorted(learners, key=lambda each: -each.gain)
    figure = new_figure(6.4, 1.0 + _ROW_HEIGHT * len(ordered))
    axes = new_axes(figure, x=f"Gain from bagging, with its 95% interval ({unit})", grid="x")
    axes.axvline(0, color=INK, linewidth=0.9)
    for row, each in enumerate(ordered):
        low, high = np.multiply(each.gain_interval, factor)
        colour, marker, fill = (BLUE, "o", BLUE) if low > 0 else (GREY, "o", "white")
        if high < 0:
            colour, marker, fill = RED, "s", RED
        axes.plot([low, high], [row, row], color=colour, linewidth=1.6, marker="|", markersize=6)
        axes.plot(each.gain * factor, row, marker, color=colour, markerfacecolor=fill, zorder=3)
    _name_rows(axes, ordered)
    return figure


def term_bars(learners: Sequence[LearnerSummary]) -> Figure:
    """Corrected bias and variance stacked up to the error, with the bag below the single model."""
    ordered = sorted(learners, key=lambda each: each.bagged_error)
    figure = new_figure(6.4, 1.2 + 1.4 * _ROW_HEIGHT * len(ordered))
    axes = new_axes(figure, x="Error rate (%)", grid="x")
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
    axes.set_xlim(0, 115 * max(0.01, *(max(each.error, each.bagged_error) for each in ordered)))
    _name_rows(axes, ordered)
    figure.legend(
        [Patch(color=BLUE), Patch(color=ORANGE)],
        ["Bias", "Variance"],
        loc="outside upper right",
        ncols=2,
        frameon=False,
        fontsize=FONT_SIZE,
    )
    return figure


def _name_rows(axes: Axes, learners: Sequence[LearnerSummary]) -> None:
    axes.set_yticks(range(len(learners)), [label(each.name) for each in learners])
    axes.set_ylim(len(learners) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
