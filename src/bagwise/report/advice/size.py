"""The report of `size`, most of which is part of advice too."""

import math
from functools import partial

import numpy as np

from bagwise.errors import counted
from bagwise.option_names import worded
from bagwise.report.conditions import table_sentences
from bagwise.report.document import (
    Bullets,
    Document,
    Group,
    Paragraph,
    Part,
    Plot,
    text_only,
    warning_boxes,
)
from bagwise.report.render import figure as style
from bagwise.report.render.figure import BLUE, GREEN, INK, RED
from bagwise.report.render.grid import Grid
from bagwise.report.render.text import clip
from bagwise.report.render.units import Scale, metric_options
from bagwise.validation.gain import Gain
from bagwise.validation.size import Sizing
from bagwise.workflows.setup import Setup
from bagwise.workflows.size import SizeCurve

_VARIANTS = {
    "subspace": " Members see random halves of the columns.",
    "randomized-tree": " Members are randomized trees.",
    "forest": " Members form a random forest.",
    "vote": " Members vote.",
    "weighted": " Members are weighted out of bag.",
}


def size_document(size: SizeCurve) -> Document:
    shape, method = setting_lines(size)
    parts = [
        Paragraph(" ".join(_recommendation(size)), "verdict", "Recommendation"),
        Bullets(table_sentences(size)),
        warning_boxes(size.warnings),
        curve_parts(size),
        text_only(f"{clip(size.title, 40)}: {shape} {method}"),
        Bullets(list(map(worded, size.notes))),
    ]
    return Document("How many members are enough?", parts, size.title, f"{shape} {method}")


def setting_lines(setting: Setup) -> tuple[str, str]:
    """The table's shape, and how it was cross-validated."""
    grouped = setting.groups is not None and setting.validation.kind != "blocks"
    groups = f" in {counted(setting.groups or 0, 'group')}" * grouped
    target = counted(setting.classes, "class") if setting.classes else "a number"
    shape = (
        f"{counted(setting.rows, 'row')}{groups}, {counted(setting.columns, 'column')}, "
        f"{target} in '{clip(setting.target, 30)}'."
    )
    source = f"{setting.folds}-fold cross-validation{', run twice' * (setting.repeats == 2)}"
    if setting.in_order:
        source = f"{setting.folds} periods, each predicted from the rows before it"
    elif setting.validation.kind == "blocks":
        source = f"{setting.folds} folds of consecutive rows"
    variants = _VARIANTS.get(setting.scheme, "") + _VARIANTS.get(setting.combine, "")
    options = metric_options(setting.costs, setting.positive)
    return shape, f"Scores are from {source}, seed {setting.seed}.{variants}{options}"


def curve_parts(sizing: Sizing) -> Part:
    scale, points = Scale(sizing.metric), sizing.milestones(sizing.members)
    rows = [
        (
            f"{point.members:,}",
            scale.number(point.score),
            scale.span(point.low, point.high),
            scale.number(point.law),
            ("measured" if point.measured else "forecast")
            + (", enough" if point.members == sizing.members else ""),
        )
        for point in points
    ]
    header = ("Members", "Expected", "95% of ensembles", "Fumera's law", "Source")
    caption = f"{scale.heading} of '{sizing.learner}' by ensemble size, {scale.direction}:"
    figure = "Averaged over member orders and folds. A size of 1 is one resampled member."
    return (
        Plot(partial(size_figure, sizing), figure, "curve"),
        Group(Grid(header, rows, "rrrrl", caption=caption), "The curve as a table"),
        f"The single model, trained without resampling, scores {scale.score(sizing.single)}. "
        f"The limit of ever more members is {scale.score(sizing.limit)}. {law_sentence(sizing)}",
    )


def size_figure(sizing: Sizing, *, small: bool = False) -> style.Figure:
    """A `small` one has no legend, and stands beside others."""
    scale, frame = Scale(sizing.metric), sizing.to_frame()
    inches, title = (3.6, 2.4) if small else (5.6, 4.0), sizing.learner
    axes = style.axes_or_new(None, *inches, x="Members", y=scale.heading, title=title)
    sizes, pool, enough = frame["members"].to_numpy(), sizing.pool, sizing.members
    columns = frame[["score", "law", "low", "high"]].to_numpy().T
    score, law, low, high = scale.factor * columns
    axes.plot(sizes[:pool], score[:pool], color=BLUE, linewidth=2, label="Measured")
    if pool < len(sizes):
        axes.plot(sizes[pool - 1 :], score[pool - 1 :], "--", color=BLUE, label="Forecast")
    axes.fill_between(sizes, low, high, color=BLUE, alpha=0.13, lw=0, label="95% of ensembles")
    axes.plot(sizes, law, ":", color=RED, linewidth=1.6, label="Fumera's law")
    axes.axhline(scale.factor * sizing.single, color=INK, lw=0.9, ls="-.", label="Single model")
    ends, at = sizing.members_interval, score[enough - 1]
    legend = f"Enough: {enough:,} (fewest: {ends[0]:,} to {ends[1]:,})"
    axes.plot(ends, [at, at], "|-", color=GREEN, linewidth=1.2)
    axes.plot(enough, at, "o", color=GREEN, mec="white", markersize=8, label=legend)
    axes.set_xlim(0.93, len(sizes))
    if np.allclose(columns, sizing.single, atol=0):  # Or the axis would magnify rounding errors.
        axes.set_ylim(0.9 * at, 1.1 * at or 1)
    style.log_x(axes)
    return style.figure_of(axes) if small else style.with_legend(axes, 3)


def law_sentence(sizing: Sizing) -> str:
    holds = "The curve follows Fumera's law." if sizing.law_holds else ""
    return f"{holds} {sizing.remark}".strip()


def gain_sentence(gain: Gain, setting: Setup, learner: str) -> str:
    """The bag against the single model, and how sure that is."""
    scale = Scale(setting.metric)
    verb = "gains" if gain.gain >= 0 else "loses"
    figures = (
        f"{verb} {scale.gap(abs(gain.gain))} against the single model "
        f"(95% interval of the gain {scale.span(*gain.gain_interval, '+')})"
    )
    verdict = {"yes": "helps", "no": "does not help"}.get(gain.helps)
    if verdict is None and gain.is_decided:
        verdict = (
            "very likely helps" if gain.chance > 0.5 else "very likely helps little, if at all"
        )
    elif verdict is None:
        verdict = "may help" if gain.gain > 0 else "may or may not help"
    said = f"Bagging '{clip(learner, 30)}' {verdict}: it {figures}."
    if not math.isnan(gain.chance):
        said += (
            f" The chance that it gains more than {scale.tolerance(setting.least_gain)} is "
            f"{chance_text(gain.chance)}."
        )
    if gain.rows_to_settle:
        said += f" Settling it takes {gain.rows_to_settle:,} rows or more."
    return said


def chance_text(chance: float) -> str:
    if math.isnan(chance):
        return "-"
    return ">99%" if chance > 0.99 else "<1%" if chance < 0.01 else f"{chance:.0%}"


def _recommendation(size: SizeCurve) -> list[str]:
    scale = Scale(size.metric)
    low, high = size.members_interval
    enough = counted(size.members, "member")
    if size.share is None:
        aim = f"to come within {scale.tolerance(size.within)} of the limit"
    else:
        paper = round(1 / (1 - size.share))
        aim = (
            f"for {size.share * 100:g}% of the attainable reduction, "
            f"where Fumera's guideline says {paper:,}"
        )
    figures = f"{enough} {'is' if size.members == 1 else 'are'} enough {aim}"
    if size.least_members < size.members:
        figures += f", with a margin. The fewest that would do are about {size.least_members:,}"
    figures += f" (95% interval {low:,} to {high:,})."
    gain = gain_sentence(size, size, size.learner)
    if size.members == 1 and size.gain <= scale.in_score(size.within, size.score):
        return [f"do not bag '{size.learner}': use the single model.", figures]
    if size.helps == "no" or (size.helps == "unclear" and size.is_decided and size.chance < 0.5):
        return [f"do not bag '{size.learner}'.", gain, f"If you do bag it, {figures}"]
    return [figures, f"Expect {scale.with_article} of {scale.score(size.score)}.", gain]
