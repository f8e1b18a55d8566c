"""The figures that compare the learners of one piece of advice."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from bagwise.arrays import Floats
from bagwise.report.advice.budget import forests
from bagwise.report.advice.text import ranked
from bagwise.report.render.figure import (
    BLUE,
    FONT_SIZE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    RED,
    label,
    new_axes,
    new_figure,
)
from bagwise.report.render.labels import label_points
from bagwise.report.render.units import Scale, in_bytes, in_seconds
from bagwise.workflows.advise.records import AdviceRecord

_ANSWERS = {"yes": (BLUE, "o"), "unclear": (ORANGE, "s"), "no": (GREY, "D")}


def gains_figure(advice: AdviceRecord) -> Figure:
    scale, learners = Scale(advice.metric), ranked(advice)
    figure = new_figure(5.6, 1.3 + 0.24 * len(learners))
    unit = " (points)" if scale.is_rate else ""
    axes = new_axes(figure, x=f"Gain from bagging{unit}, with its 95% interval", grid="x")
    for answer, (colour, marker) in _ANSWERS.items():
        indices = [index for index, each in enumerate(learners) if each.helps == answer]
        if indices:
            ends = scale.factor * np.array([learners[index].gain_interval for index in indices])
            axes.hlines(indices, *ends.T, color=colour, linewidth=2)
            axes.plot(ends.mean(axis=1), indices, marker, color=colour, label=f"Helps: {answer}")
    axes.axvline(0, color=INK, linewidth=0.9)
    axes.set_yticks(range(len(learners)), [label(each.name, 24) for each in learners])
    axes.set_ylim(len(learners) - 0.4, -0.6)
    _add_legend(figure)
    return figure


def bytes_figure(advice: AdviceRecord) -> Figure:
    costs = [(each.single_bytes, each.bagged_bytes) for each in advice.learners]
    limit = advice.budget.max_size if advice.budget else None
    return _trade_off(advice, np.array(costs), advice.bytes, limit, "Model size", in_bytes)


def latency_figure(advice: AdviceRecord) -> Figure:
    costs = [(each.single_latency, each.bagged_latency) for each in advice.learners]
    limit = advice.budget.max_latency if advice.budget else None
    return _trade_off(
        advice, np.array(costs), advice.latency, limit, "Time for one row", in_seconds
    )


def flash_figure(advice: AdviceRecord) -> Figure:
    """The refined forests, every single model, and the best bags by size with Fumera's law."""
    scale, figure = Scale(advice.metric), new_figure(5.6, 4.4)
    axes = new_axes(figure, x="Flash", y=scale.heading, grid="both")
    plain = ranked(advice)
    gaining = [each for each in plain if each.helps != "no"] or plain
    for each, colour in zip(gaining, (BLUE, ORANGE, PURPLE), strict=False):
        assert each.sizing is not None
        points = each.sizing.curve[
            : max(each.members, each.pool) : 2
        ]  # Even sizes tie, and zigzag.
        flash = each.flash_line[0] + each.flash_line[1] * 2 * np.arange(len(points))
        score, law = scale.factor * np.array([(point.score, point.law) for point in points]).T
        axes.plot(flash, score, color=colour, label=label(f"Bagged {each.name}", 24))
        axes.plot(flash, law, ":", color=colour, linewidth=1.2)
    if plain:
        axes.plot([], ":", color=GREY, label="The 1/m law")
    if refined := [(each.single_flash, scale.factor * each.single) for each in forests(advice)]:
        axes.plot(*np.array(refined).T, "s-", color=GREEN, label="Refined forest")
    singles = np.array([(each.single_flash, scale.factor * each.single) for each in plain])
    if plain:
        axes.plot(*singles.T, "o", color=GREY, mfc="white", label="Single")
    chosen = np.array([advice.flash, scale.factor * advice.cv_score])
    axes.plot(*chosen, "*", color=INK, markersize=14, mec="white", label="Recommended")
    if advice.budget and advice.budget.max_flash:
        axes.axvline(advice.budget.max_flash, color=RED, linestyle="--", lw=1.2, label="Budget")
    _cost_axis(axes, in_bytes)
    _add_legend(figure, 3)
    if plain:
        label_points(axes, singles, [label(each.name, 24) for each in plain])
    return figure


def _trade_off(
    advice: AdviceRecord,
    costs: Floats,
    chosen_cost: float,
    limit: float | None,
    title: str,
    shown: Callable[[float], str],
) -> Figure:
    """`costs` is (learners, 2): of each single model, and of its bag."""
    scale, figure = Scale(advice.metric), new_figure(5.6, 4.2)
    axes = new_axes(figure, x=title, y=scale.heading, grid="both")
    scores = scale.factor * np.array([(each.single, each.bagged) for each in advice.learners])
    axes.plot(costs.T, scores.T, color=GREY, linewidth=0.7, alpha=0.45)
    axes.plot(costs[:, 0], scores[:, 0], "o", color=GREY, mfc="white", label="Single")
    axes.plot(costs[:, 1], scores[:, 1], "o", color=BLUE, label="Bagged")
    chosen = (chosen_cost, scale.factor * advice.cv_score)
    axes.plot(*chosen, "*", color=GREEN, markersize=15, mec="white", label="Recommended")
    if limit:
        axes.axvline(limit, color=RED, linestyle="--", linewidth=1.2, label="Budget")
    _cost_axis(axes, shown)
    _add_legend(figure)
    names = [label(each.name, 24) for each in advice.learners]
    ends = np.where(np.isnan(scores[:, 1]), scores[:, 0], scores[:, 1])
    label_points(axes, np.column_stack([costs[:, 1], ends]), names)
    return figure


def _cost_axis(axes: Axes, shown: Callable[[float], str]) -> None:
    axes.set_xscale("log")
    axes.margins(x=0.12, y=0.1)
    low, high = axes.get_xlim()
    axes.set_xlim(low, max(high, 3 * low))  # Wide enough for a round number.
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: shown(value)))
    axes.xaxis.set_minor_formatter(NullFormatter())


def _add_legend(figure: Figure, columns: int = 4) -> None:
    figure.legend(loc="outside lower center", ncols=columns, frameon=False, fontsize=FONT_SIZE)
