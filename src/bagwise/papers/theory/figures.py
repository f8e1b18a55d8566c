"""The added error of a bag and its two parts, beside what the equations predict."""

from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from bagwise.papers.theory.protocol import SIZES, AddedErrors
from bagwise.report.render.figure import (
    BLUE,
    FONT_SIZE,
    GREEN,
    GREY,
    INK,
    RED,
    new_axes,
    new_figure,
)

_COLUMNS = 3


def added_error_panels(learners: Mapping[str, AddedErrors]) -> Figure:
    """A panel a learner, with the legend in the next free panel."""
    rows = len(learners) // _COLUMNS + 1
    figure = new_figure(9, 2.9 * rows)
    for number, (name, errors) in enumerate(learners.items()):
        unit = "" if number % _COLUMNS else "Added error (points)"
        _draw(new_axes(figure, rows, _COLUMNS, number + 1, x="Members", y=unit, title=name), errors)
    key = figure.add_subplot(rows, _COLUMNS, len(learners) + 1)
    key.set_axis_off()
    entries = figure.axes[0].get_legend_handles_labels()
    key.legend(*entries, loc="center", frameon=False, fontsize=FONT_SIZE + 1, labelspacing=0.9)
    return figure


def _draw(axes: Axes, errors: AddedErrors) -> None:
    points = 100 * errors.by_size
    ideal = points["variance"].iloc[0] / points.index
    axes.plot(points["exact"], "o-", color=BLUE, markersize=5, label="Exact added error")
    axes.plot(points["equation_8"], "--", color=INK, linewidth=1, label="Equation 8")
    axes.plot(points["bias"], "s", color=GREEN, markersize=4, label="Bias part")
    axes.plot(points["variance"], "^", color=RED, markersize=5, label="Variance part")
    axes.plot(SIZES, ideal, color=RED, linewidth=0.8, label="One member's variance / m")
    axes.axhline(
        100 * errors.against_single["single"], linestyle=":", color=GREY, label="Single model"
    )
    axes.set(xscale="log", yscale="log")
    axes.set_xticks(SIZES, map(str, SIZES))
    axes.set_xticks([], minor=True)
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())
