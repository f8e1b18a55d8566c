"""A numeric target's predictions against the true values."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from bagwise import defaults
from bagwise.report.document import Group, Heading, Part, Plot
from bagwise.report.render.figure import (
    BLUE,
    GREY,
    RED,
    Axes,
    Figure,
    axes_or_new,
    figure_of,
    with_legend,
)
from bagwise.report.render.grid import Grid
from bagwise.report.render.units import Scale, significant
from bagwise.workflows.review import Residuals

_POINTS = 1_000
_ABBREVIATED_FROM = 100_000  # As in 500k and 1.5M.
_BINS, _FEWEST_IN_A_BIN = 12, 30


def residual_parts(found: Residuals, level: int) -> Iterator[Part]:
    rows = [(Scale(name).name, Scale(name).number(found.scores[name])) for name in found.scores]
    rows.append(("Mean of true less predicted", significant(found.mean, "+", 3)))
    if found.coverage is not None and found.interval_width is not None:
        interval = f"{defaults.COVERAGE:.0%} interval"
        rows.append((f"Rows inside their {interval}", f"{found.coverage:.1%}"))
        rows.append((f"Mean width of the {interval}", significant(found.interval_width)))
    yield Heading("Its errors", level), Grid(("Measure", "Value"), rows)
    sample = f" A sample of {_POINTS:,} rows is drawn." * (len(found.true) > _POINTS)
    plots = [
        Plot(partial(_against_true, found), f"Exact predictions lie on the diagonal.{sample}"),
        Plot(
            partial(_residual_figure, found),
            "Residuals, true less predicted. A median away from 0 is a bias in that range.",
        ),
    ]
    yield Group(plots)


def _against_true(found: Residuals) -> Figure:
    axes = _scatter(found.predicted, found.true, "True")
    middle = float(np.median(found.true))
    axes.axline((middle, middle), slope=1, linestyle="--", color=GREY, linewidth=1)
    return figure_of(axes)


def _residual_figure(found: Residuals) -> Figure:
    residuals, order = found.true - found.predicted, np.argsort(found.predicted, kind="stable")
    axes = _scatter(found.predicted, residuals, "Residual")
    bins = np.array_split(order, np.clip(len(order) // _FEWEST_IN_A_BIN, 1, _BINS))
    middles = [np.median(found.predicted[each]) for each in bins]
    low, median, high = np.transpose([np.quantile(residuals[b], [0.05, 0.5, 0.95]) for b in bins])
    axes.axhline(0, linestyle="--", color=GREY, linewidth=1)
    axes.plot(middles, median, ".-", color=RED, label="Median")
    axes.fill_between(middles, low, high, color=RED, alpha=0.15, lw=0, label="Middle 90%")
    return with_legend(axes, 2)


def _scatter(predicted: np.ndarray, values: np.ndarray, title: str) -> Axes:
    from matplotlib.ticker import EngFormatter

    axes = axes_or_new(None, 4.8, 3.8, x="Predicted", y=title, grid="both")
    rows = np.random.default_rng(0).permutation(len(values))[:_POINTS]
    axes.plot(predicted[rows], values[rows], "o", color=BLUE, markersize=3, alpha=0.35, mew=0)
    if np.ptp(predicted) > _ABBREVIATED_FROM:
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_formatter(EngFormatter(sep=""))
    return axes
