"""Error against size beside the law, one panel a data set, as in Fumera et al.'s Figures 2 to 4."""

from collections.abc import Callable, Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bagwise.papers.fumera.curves import Curve
from bagwise.report.render.figure import BLUE, FONT_SIZE, GREY, RED, new_axes, new_figure

_COLUMNS = 4


def law_panels(curves: Mapping[str, Curve]) -> Figure:
    return _panels(curves, _draw_law)


def scheme_panels(curves: Mapping[str, Mapping[str, Curve]]) -> Figure:
    """`curves` is by data set and then by scheme."""
    return _panels(curves, _draw_schemes)


def _panels(contents: Mapping[str, Any], draw: Callable[[Axes, Any], None]) -> Figure:
    columns = min(_COLUMNS, len(contents))
    rows = -(-len(contents) // columns)
    figure = new_figure(9, 0.8 + rows * (1.8 if columns > 2 else 2.8))
    for number, (title, content) in enumerate(contents.items(), 1):
        axes = new_axes(figure, rows, columns, number, title=title)
        draw(axes, content)
        axes.set_xticks([1, 10, 20, 30, 40, 50])
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.ticklabel_format(axis="y", useOffset=False)
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(
        handles, labels, loc="outside upper center", ncols=4, frameon=False, fontsize=FONT_SIZE
    )
    figure.supxlabel("Members", fontsize=FONT_SIZE + 1)
    figure.supylabel("Test error", fontsize=FONT_SIZE + 1)
    return figure


def _draw_law(axes: Axes, curve: Curve) -> None:
    axes.plot(curve.sizes, curve.errors, color=BLUE, linewidth=1.6, label="Measured")
    axes.plot(curve.sizes, curve.law, "--", color=RED, linewidth=1.2, label="E∞ + (E1 − E∞)/m")
    axes.plot([1, 50], [curve.single] * 2, ":", color=GREY, linewidth=1.4, label="Single model")
    exponent = f"p = {curve.exponent.value:.2f}"
    axes.set_title(exponent, loc="right", fontsize=FONT_SIZE - 2, color=GREY)


def _draw_schemes(axes: Axes, curves: Mapping[str, Curve]) -> None:
    for (scheme, curve), line in zip(curves.items(), ("-", "--", "-.", ":"), strict=True):
        axes.plot(curve.sizes, curve.errors, line, linewidth=1.4, label=scheme)
