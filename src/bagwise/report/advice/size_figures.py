"""A learner's score by ensemble size, with the law, the spread and the size that is enough."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from bagwise.report.render.figure import (
    BLUE,
    FONT_SIZE,
    GREEN,
    INK,
    RED,
    new_axes,
    new_figure,
)
from bagwise.report.render.units import Scale
from bagwise.workflows.advise.records import Sizing

_TICKS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


def size_figure(sizing: Sizing) -> Figure:
    figure = new_figure(5.6, 4.0)
    _draw(figure, sizing, f"{sizing.learner}: score by ensemble size")
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=FONT_SIZE)
    return figure


def size_panel(sizing: Sizing) -> Figure:
    """The same without a legend, small enough to stand beside others."""
    figure = new_figure(3.2, 2.3)
    _draw(figure, sizing, sizing.learner)
    return figure


def _draw(figure: Figure, sizing: Sizing, title: str) -> None:
    scale = Scale(sizing.metric)
    axes = new_axes(figure, x="Members", y=scale.heading, title=title)
    frame = sizing.to_frame()
    sizes = frame["members"].to_numpy()
    score, law, low, high = scale.factor * frame[["score", "law", "low", "high"]].to_numpy().T
    measured, forecast = slice(sizing.pool), slice(sizing.pool - 1, None)
    axes.plot(sizes[measured], score[measured], color=BLUE, linewidth=2, label="Measured")
    if sizing.pool < len(sizes):
        axes.plot(sizes[forecast], score[forecast], "--", color=BLUE, label="Forecast")
    axes.fill_between(sizes, low, high, color=BLUE, alpha=0.13, lw=0, label="95% of ensembles")
    axes.plot(sizes, law, ":", color=RED, linewidth=1.6, label="Fumera's law")
    axes.axhline(scale.factor * sizing.single, color=INK, lw=0.9, ls="-.", label="Single model")
    _mark_enough(axes, sizing, float(score[sizing.members - 1]))
    axes.set_xscale("log")
    ticks = [tick for tick in _TICKS if tick <= len(sizes)]
    axes.set_xticks(ticks, [str(tick) for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(0.93, len(sizes))


def _mark_enough(axes: Axes, sizing: Sizing, score: float) -> None:
    low, high = sizing.members_interval
    axes.errorbar(
        sizing.members,
        score,
        xerr=np.array([[sizing.members - low], [high - sizing.members]]),
        fmt="o",
        color=GREEN,
        markeredgecolor="white",
        markersize=8,
        elinewidth=1.2,
        capsize=3,
        zorder=3,
        label=f"Enough: {sizing.members:,} (fewest: {low:,} to {high:,})",
    )
