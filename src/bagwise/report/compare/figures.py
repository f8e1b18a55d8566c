"""Two pictures of a comparison. Each grows with the methods, so that no labels overlap."""

from functools import partial
from typing import Any

import numpy as np

from bagwise.report.compare.grids import group_letter, group_letters
from bagwise.report.document import Plot
from bagwise.report.render.figure import (
    BLUE,
    FONT_SIZE,
    GREY,
    INK,
    Axes,
    Figure,
    axes_or_new,
    figure_of,
    label,
    row_axes,
    text_width,
)
from bagwise.report.render.text import clip
from bagwise.report.render.wrapping import wrap
from bagwise.workflows.compare.compare import Comparison

# The diagram is laid out in inches, downwards from its scale.
_LINE, _BAR, _ARM, _TOP = 0.26, 0.13, 0.42, 0.62
_TEXT: dict[str, Any] = {"fontsize": FONT_SIZE, "color": INK}
_SMALL: dict[str, Any] = {"fontsize": FONT_SIZE - 1.5}


def rank_plots(comparison: Comparison, whom: str = "methods") -> tuple[Plot, Plot]:
    diagram = f"Demšar's diagram of the {whom}. A bar joins those that do not differ significantly."
    bars = f"Mean ranks of the {whom}. Hollow marks differ significantly from the first."
    if comparison.post_hoc == "nemenyi":
        bars += " If Friedman's test is significant, two differ where their bars do not overlap."
    return (
        Plot(partial(demsar_diagram, comparison), diagram, "critical-difference"),
        Plot(partial(rank_bars, comparison), bars, "ranks"),
    )


def rank_bars(comparison: Comparison, ax: Axes | None = None) -> Figure:
    """Mean ranks, hollow behind the first. Under Nemenyi's test, ± half the critical difference."""
    best, lowest = next(iter(comparison.mean_ranks.items()))
    half = comparison.critical_difference / 2 if comparison.post_hoc == "nemenyi" else None
    caption = "Mean rank (1 is best)"
    caption += "" if half is None else f" ± half the critical difference of {2 * half:.2f}"
    width = 4.4 + max(text_width(label(name)) for name in comparison.mean_ranks)
    axes = row_axes(list(comparison.mean_ranks), width, caption, ax=ax)
    if half is not None:
        axes.axvspan(lowest - half, lowest + half, color=BLUE, alpha=0.08, linewidth=0)
    for row, (name, rank) in enumerate(comparison.mean_ranks.items()):
        colour, face = (GREY, "white") if comparison.differ(name, best) else (BLUE, BLUE)
        axes.errorbar(rank, row, xerr=half, fmt="o", color=colour, mfc=face, capsize=3)
    axes.locator_params("x", nbins=12, integer=True, steps=[1, 2, 5, 10])
    return figure_of(axes)


def demsar_diagram(comparison: Comparison, ax: Axes | None = None) -> Figure:
    """Methods hang from a scale of mean ranks, and a bar joins each group that does not differ.

    A bar has a dot for each of its methods, and a letter that also stands by their names: lines
    may lie too close to tell apart, and under Holm's correction a bar may pass over a method.
    """
    n_methods = len(comparison.mean_ranks)
    on_left = (n_methods + 1) // 2
    lines = [[label(line) for line in wrap(clip(name, 36), 11)] for name in comparison.mean_ranks]
    widths = [max(map(text_width, each)) for each in lines]
    line_height = max(_LINE, 0.04 + 0.16 * max(map(len, lines)))
    letters = [group_letters(comparison, name) for name in comparison.mean_ranks]
    arm = _ARM + max(text_width(each, _SMALL["fontsize"]) for each in letters)
    left, right = (arm + 0.15 + 1.05 * max(side) for side in (widths[:on_left], widths[on_left:]))
    first_line = _BAR * len(comparison.groups) + 0.2 + line_height / 2
    bottom = first_line + line_height * (on_left - 0.45)
    length = min(3.8, 1.8 + 0.1 * n_methods)
    axes = axes_or_new(ax, left + length + right, bottom + _TOP, grid="")
    axes.set_axis_off()
    if ax is None:
        figure_of(axes).set_layout_engine("none")
        axes.set_position((0, 0, 1, 1))
    else:  # The text keeps its size, so the scale takes what the names leave.
        length = max(0.8, axes.get_window_extent().width / axes.figure.dpi - left - right)
    axes.set(xlim=(-left, length + right), ylim=(bottom, -_TOP))

    step = length / (n_methods - 1)
    x = {name: (rank - 1) * step for name, rank in comparison.mean_ranks.items()}
    _draw_scale(axes, comparison, step, length + right - 0.1)
    for number, (name, rank) in enumerate(comparison.mean_ranks.items()):
        is_left = number < on_left
        y = first_line + line_height * (number if is_left else n_methods - 1 - number)
        end, outward = (-arm, -1) if is_left else (length + arm, 1)
        outer, inner = ("right", "left") if is_left else ("left", "right")
        axes.plot([x[name], x[name], end], [0, y, y], color=GREY, linewidth=0.8)
        axes.text(end + 0.06 * outward, y, "\n".join(lines[number]), ha=outer, va="center", **_TEXT)
        near = end - outward * (arm - _ARM + 0.07)
        axes.text(near, y - 0.04, f"{rank:.2f}", ha=inner, color=GREY, **_SMALL)
        axes.text(end, y - 0.04, letters[number], ha=inner, color=BLUE, **_SMALL)
    for number, group in enumerate(comparison.groups):
        dots, y = [x[name] for name in group], 0.15 + _BAR * number
        axes.plot(
            dots, [y] * len(dots), "o-", color=BLUE, linewidth=2.6, ms=5, mfc="white", mew=1.3
        )
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
        letter = group_letter(number)
        axes.text(
            dots[0] - 0.07, y, letter, ha="right", va="center", color=BLUE, bbox=backing, **_SMALL
        )
    return figure_of(axes)


def _draw_scale(axes: Axes, comparison: Comparison, step: float, longest: float) -> None:
    n_methods = len(comparison.mean_ranks)
    ticks = np.arange(1, n_methods + 1, int(np.ceil(0.22 / step)))
    axes.plot([0, step * (n_methods - 1)], [0, 0], color=INK, linewidth=1)
    axes.vlines((ticks - 1) * step, -0.06, 0, color=INK, linewidth=1)
    for tick in ticks:
        axes.text((tick - 1) * step, -0.11, str(tick), ha="center", **_TEXT)
    caption = f"Wilcoxon-Holm, α = {comparison.alpha:g}"
    if comparison.post_hoc == "nemenyi":
        caption = f"Critical difference {comparison.critical_difference:.2f}"
        if (ruler := comparison.critical_difference * step) <= longest:
            axes.plot([0, ruler], [-0.34, -0.34], color=BLUE, marker="|", linewidth=1.2)
    axes.text(0, -0.43, caption, fontsize=FONT_SIZE, color=BLUE)
