"""Two pictures of a comparison. Each grows with the methods, so that no labels overlap."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bagwise.comparison.compare import Comparison
from bagwise.report.render.figure import (
    BLUE,
    FONT_SIZE,
    GREY,
    INK,
    label,
    new_axes,
    new_figure,
    text_width,
)

# The diagram is laid out in inches, downwards from its scale.
_SCALE = 3.8
_LINE, _BAR, _ARM, _TOP = 0.22, 0.09, 0.42, 0.68
_TEXT: dict[str, Any] = {"fontsize": FONT_SIZE, "color": INK}


def rank_bars(comparison: Comparison) -> Figure:
    """Mean ranks ± half the critical difference: methods differ where their bars do not overlap."""
    names = [label(name) for name in comparison.mean_ranks]
    ranks = list(comparison.mean_ranks.values())
    half = comparison.critical_difference / 2
    figure = new_figure(5.2 + max(map(text_width, names)), 0.9 + 0.27 * len(names))
    caption = f"Mean rank (1 is best) ± half the critical difference of {2 * half:.2f}"
    axes = new_axes(figure, x=caption, grid="x")
    axes.axvspan(ranks[0] - half, ranks[0] + half, color=BLUE, alpha=0.08, linewidth=0)
    for row, (name, rank) in enumerate(comparison.mean_ranks.items()):
        behind = comparison.differ(name, next(iter(comparison.mean_ranks)))
        colour, face = (GREY, "white") if behind else (BLUE, BLUE)
        axes.errorbar(rank, row, xerr=half, fmt="o", color=colour, mfc=face, capsize=3)
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, steps=[1, 2, 5, 10]))
    axes.tick_params(axis="y", length=0)
    return figure


def demsar_diagram(comparison: Comparison) -> Figure:
    """Methods hang from a scale of mean ranks, and a thick bar joins those that do not differ."""
    n_methods = len(comparison.mean_ranks)
    on_left = (n_methods + 1) // 2
    names = [label(name) for name in comparison.mean_ranks]
    step = _SCALE / (n_methods - 1)
    place = {name: (rank - 1) * step for name, rank in comparison.mean_ranks.items()}
    difference = comparison.critical_difference * step
    first_line = _BAR * len(comparison.groups) + 0.34
    left = -_ARM - 0.2 - 1.05 * max(map(text_width, names[:on_left]))
    right = _SCALE + _ARM + 0.2 + 1.05 * max(map(text_width, names[on_left:]))
    right, bottom = max(right, difference + 0.2), first_line + _LINE * (on_left - 0.2)

    figure = new_figure(right - left, bottom + _TOP)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(left, right), ylim=(bottom, -_TOP))
    axes.set_axis_off()
    _draw_scale(axes, n_methods, step)
    axes.plot([0, difference], [-0.4, -0.4], color=BLUE, marker="|", linewidth=1.2)
    caption = f"Critical difference {comparison.critical_difference:.2f}"
    axes.text(0, -0.48, caption, fontsize=FONT_SIZE, color=BLUE)
    for number, (name, rank) in enumerate(comparison.mean_ranks.items()):
        is_left = number < on_left
        depth = first_line + _LINE * (number if is_left else n_methods - 1 - number)
        end, outward = (-_ARM, -1) if is_left else (_SCALE + _ARM, 1)
        outer, inner = ("right", "left") if is_left else ("left", "right")
        axes.plot([place[name], place[name], end], [0, depth, depth], color=GREY, linewidth=0.8)
        axes.text(end + 0.06 * outward, depth, names[number], ha=outer, va="center", **_TEXT)
        axes.text(end, depth - 0.03, f"{rank:.2f}", ha=inner, fontsize=FONT_SIZE - 2, color=GREY)
    for number, group in enumerate(comparison.groups):
        ends, depth = [place[group[0]], place[group[-1]]], 0.14 + _BAR * number
        axes.plot(ends, [depth, depth], color=BLUE, linewidth=3.2, solid_capstyle="round")
    return figure


def _draw_scale(axes: Axes, n_methods: int, step: float) -> None:
    ticks = np.arange(1, n_methods + 1, -(-n_methods // 15))
    axes.plot([0, _SCALE], [0, 0], color=INK, linewidth=1)
    axes.vlines((ticks - 1) * step, -0.06, 0, color=INK, linewidth=1)
    for tick in ticks:
        axes.text((tick - 1) * step, -0.11, str(tick), ha="center", **_TEXT)
