"""The figures that compare the learners of one piece of advice."""

from collections.abc import Callable

import numpy as np

from bagwise.report.advice.budget import forests
from bagwise.report.advice.text import ranked
from bagwise.report.render import figure as style
from bagwise.report.render.figure import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, label
from bagwise.report.render.labels import label_points
from bagwise.report.render.units import Scale, in_bytes, in_seconds
from bagwise.workflows.advise.result import Advice

_ANSWERS = {"yes": (BLUE, "o"), "unclear": (ORANGE, "s"), "no": (GREY, "D")}
# By the name of a cost's attribute: its axis, its format and its limit in a budget.
_COSTS: dict[str, tuple[str, Callable[[float], str], str]] = {
    "bytes": ("Model size", in_bytes, "max_size"),
    "latency": ("Time for one row", in_seconds, "max_latency"),
    "flash": ("Flash", in_bytes, "max_flash"),
}


def gains_figure(advice: Advice) -> style.Figure:
    scale, learners = Scale(advice.metric), ranked(advice)
    title = f"Gain from bagging{' (points)' * scale.is_rate}, with its 95% interval"
    axes = style.row_axes([each.name for each in learners], 5.6, title, margin=1.3)
    for answer, (colour, marker) in _ANSWERS.items():
        if rows := [row for row, each in enumerate(learners) if each.helps == answer]:
            ends = scale.factor * np.array([learners[row].gain_interval for row in rows])
            axes.hlines(rows, *ends.T, color=colour, linewidth=2)
            axes.plot(ends.mean(axis=1), rows, marker, color=colour, label=f"Helps: {answer}")
    axes.axvline(0, color=INK, linewidth=0.9)
    return style.with_legend(axes, 4)


def cost_figure(advice: Advice, cost: str) -> style.Figure:
    """Each learner's single model and bag, by "bytes" or "latency"."""
    axes, learners = style.axes_or_new(None, 5.6, 4.2), advice.learners
    costs = np.array([[vars(e)[f"single_{cost}"], vars(e)[f"bagged_{cost}"]] for e in learners])
    scores = Scale(advice.metric).factor * np.array([(e.single, e.bagged) for e in learners])
    axes.plot(costs.T, scores.T, color=GREY, linewidth=0.7, alpha=0.45)
    axes.plot(costs[:, 0], scores[:, 0], "o", color=GREY, mfc="white", label="Single")
    axes.plot(costs[:, 1], scores[:, 1], "o", color=BLUE, label="Bagged")
    figure = _against_cost(axes, advice, cost, 4)
    ends = np.where(np.isnan(scores[:, 1]), scores[:, 0], scores[:, 1])
    label_points(axes, np.column_stack([costs[:, 1], ends]), [label(e.name, 24) for e in learners])
    return figure


def flash_figure(advice: Advice) -> style.Figure:
    """The refined forests, every single model, and the best bags by size with Fumera's law."""
    axes, factor = style.axes_or_new(None, 5.6, 4.4), Scale(advice.metric).factor
    plain = ranked(advice)
    gaining = [each for each in plain if each.helps != "no"] or plain
    for each, colour in zip(gaining, (BLUE, ORANGE, PURPLE), strict=False):
        assert each.sizing is not None
        points = each.sizing.curve[: max(each.members, each.pool) : 2]  # Even sizes have ties.
        flash = each.flash_line[0] + each.flash_line[1] * 2 * np.arange(len(points))
        score, law = factor * np.array([(point.score, point.law) for point in points]).T
        axes.plot(flash, score, color=colour, label=label(f"Bagged {each.name}", 24))
        axes.plot(flash, law, ":", color=colour, linewidth=1.2)
    if refined := [(each.single_flash, factor * each.single) for each in forests(advice)]:
        axes.plot(*np.array(refined).T, "s-", color=GREEN, label="Refined forest")
    singles = np.array([(each.single_flash, factor * each.single) for each in plain])
    if plain:
        axes.plot(*singles.T, "o", color=GREY, mfc="white", label="Single")
    figure = _against_cost(axes, advice, "flash", 3)
    if plain:
        label_points(axes, singles, [label(each.name, 24) for each in plain])
    return figure


def _against_cost(axes: style.Axes, advice: Advice, cost: str, columns: int) -> style.Figure:
    """Mark the choice and the budget, and add the axes' titles and the legend."""
    scale, (title, shown, limit) = Scale(advice.metric), _COSTS[cost]
    style.style_axes(axes, x=title, y=scale.heading, grid="both")
    chosen = (getattr(advice, cost), scale.factor * advice.cv_score)
    axes.plot(*chosen, "*", color=INK, markersize=15, mec="white", label="Recommended")
    if most := getattr(advice.budget, limit, None):
        axes.axvline(most, color=RED, linestyle="--", linewidth=1.2, label="Budget")
    axes.margins(x=0.12, y=0.1)
    style.log_x(axes, shown)
    return style.with_legend(axes, columns)
