"""A model's classes, probabilities and columns: the report of `evaluate`, and part of advice."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from bagwise.analysis.operating_points import OperatingPoint
from bagwise.errors import as_argument, counted
from bagwise.option_names import on_command_line
from bagwise.report.document import (
    Bullets,
    Document,
    Group,
    Heading,
    Paragraph,
    Part,
    Plot,
    details,
    text_only,
    warning_boxes,
)
from bagwise.report.model.residuals import residual_parts
from bagwise.report.render.figure import (
    BLUE,
    GREY,
    INK,
    Figure,
    axes_or_new,
    figure_of,
    label,
    row_axes,
    with_legend,
)
from bagwise.report.render.grid import Grid
from bagwise.report.render.text import clip
from bagwise.report.render.units import Scale, metric_options
from bagwise.workflows.evaluate import Evaluation
from bagwise.workflows.review import Review

_COLUMNS_SHOWN = 15
_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
_CLASSES_IN_TEXT, _CLASSES_IN_A_FIGURE = 7, 30


def evaluation_document(found: Evaluation) -> Document:
    scale = Scale(found.metric)
    groups = "" if found.groups is None else f" in {counted(found.groups, 'group')}"
    score = (
        f"{scale.with_article} of {scale.score(found.score)} on {counted(found.rows, 'row')}"
        f"{groups}{' in time order' * found.in_order} "
        f"(95% interval {scale.span(*found.score_interval)})."
        f"{metric_options(found.costs, found.positive)}"
    )
    labels = "The labels are the model's own, with its decision rule. " * bool(found.classes)
    method = (
        f"{labels}The interval is from resampling the {'groups' if found.groups else 'rows'}"
        f"{', and from ten periods' * found.in_order}. "
        "It holds for rows like these. Importances are Breiman's (2001), by permutation, and their "
        "intervals take the rows to be independent."
    )
    parts = [
        Paragraph(score, "verdict", clip(found.title, 40)),
        f"{found.validation.finding}, and the interval allows for that."
        * found.validation.is_found,
        Bullets(list(_against_promise(found))),
        warning_boxes(found.warnings),
        review_parts(found, 2),
        details(Heading("Method"), method),
    ]
    lead = f"Judged by {scale.name}: {scale.direction}."
    return Document("How good is the model?", parts, found.title, lead)


def _against_promise(found: Evaluation) -> Iterator[str]:
    scale = Scale(found.metric)
    if found.promised is not None and found.promised_interval is not None:
        low, high = found.promised_interval
        promise = f"{scale.score(found.promised)} (95% interval {scale.span(low, high)})"
        worst = max(map(scale.metric.as_score, found.promised_interval))
        if found.promise_broken:
            yield f"The promise is broken: it was {promise}. Train the model again on recent rows."
        elif scale.metric.as_score(found.score) > worst:
            yield f"It misses the promise of {promise}, but these rows are too few to be sure."
        else:
            yield f"The promise holds: it was {promise}."
    is_ahead = scale.metric.as_score(found.score) < scale.metric.as_score(found.guess)
    remark = "" if is_ahead else ", so the model is no better"
    yield f"Guessing scores {scale.score(found.guess)}{remark}."
    for name, how in found.moved.items():
        yield f"Column '{clip(name, 30)}' has moved since training: {how}."


def review_parts(review: Review, level: int = 3) -> Iterator[Part]:
    found = review.residuals
    yield _class_parts(review, level) if found is None else residual_parts(found, level)
    yield Heading("Which columns it uses", level), _importances(review)


def _class_parts(review: Review, level: int) -> Iterator[Part]:
    columns = zip(review.classes, review.counts, review.precision, review.recall, strict=True)
    rows = [(str(name), _count(n), _rate(p), _rate(r)) for name, n, p, r in columns]
    yield Heading("Each class", level), Grid(("Class", "Rows", "Precision (%)", "Recall (%)"), rows)
    note = "Precision: the share of these labels that is right. Recall: the share that is found."
    yield details(Paragraph(note, "note"))
    if len(review.classes) <= _CLASSES_IN_TEXT:
        pairs = zip(review.classes, review.confusion, strict=True)
        matrix = [(str(name), *map(_count, counts)) for name, counts in pairs]
        caption = "Rows by true class, and the class that was predicted:"
        header = ("True", *(clip(name, 8) for name in review.classes))
        yield text_only(Grid(header, matrix, caption=caption))
    plots = [
        Plot(partial(_confusion_figure, review), "Shaded by the share of each true class."),
        Plot(
            partial(_calibration_figure, review),
            "Calibration, with 95% intervals. Calibrated probabilities lie on the diagonal.",
        ),
    ]
    yield Group(plots if len(review.classes) <= _CLASSES_IN_A_FIGURE else plots[1:])
    yield _thresholds(review, level) if review.operating_points else None


def _thresholds(review: Review, level: int) -> Iterator[Part]:
    name, points = str(review.calibration_of), review.operating_points
    own = review.classes.index(review.calibration_of)
    flagged = sum(row[own] for row in review.confusion) / sum(review.counts)
    current = OperatingPoint(
        review.threshold or 0, flagged, review.precision[own], review.recall[own]
    )
    shown = {review.operating_point(flagged=s) for s in _SHARES if s >= points[0].flagged}
    rows = [
        [
            f"now {each.threshold:.3g}" if each is current else f"{each.threshold:.12g}",
            *map(_rate, each[1:]),
        ]
        for each in sorted([*shown, current], key=lambda each: each.flagged)
    ]
    caption = (
        f"The AUC is {review.auc:.3f}. A row is flagged as '{clip(name, 30)}' where that class's "
        "probability is above the threshold."
    )
    strong = [number for number, row in enumerate(rows) if row[0].startswith("now")]
    header = ("Threshold", "Flagged (%)", "Precision (%)", "Recall (%)")
    how = f"bagwise.set_threshold(model, {review.calibration_of!r}, THRESHOLD)"
    if on_command_line():
        how = f"bagwise threshold MODEL {as_argument(name)} THRESHOLD -o NEW_MODEL"
    yield (
        Heading("Choosing a threshold", level),
        Grid(header, rows, "rrrr", strong, caption=caption),
    )
    yield Paragraph(how, "note", "To set another")
    yield Plot(partial(_threshold_figure, review), "Each rate against the threshold.", "thresholds")


def _threshold_figure(review: Review) -> Figure:
    title = f"Threshold on the probability of '{review.calibration_of}'"
    axes = axes_or_new(None, 5.6, 3.6, x=title, y="%", grid="both")
    threshold, *rates = np.array(review.operating_points).T
    for rate, name in zip(rates, ("Flagged", "Precision", "Recall"), strict=True):
        axes.plot(threshold, 100 * rate, ".-" if len(rate) < 30 else "-", label=name)
    axes.axvline(review.threshold or 0, color=INK, linestyle="--", lw=1, label="The model's own")
    axes.set(xlim=(-0.02, 1.02), ylim=(-2, 102))
    return with_legend(axes, 4)


def _importances(review: Review) -> Part:
    if not review.importances:
        return "The columns' importances are left out: shuffling so many would take too long."
    if not any(review.importances.values()):
        return "Shuffling any one column leaves the score as it is."
    scale = Scale(review.metric)
    rows = [
        (name, scale.number(mean), scale.span(*review.importance_intervals[name]))
        for name, mean in review.importances.items()
    ]
    table = Grid(("Column", "Importance", "95% interval"), rows, rows_in_text=_COLUMNS_SHOWN)
    return (
        f"How much worse the score gets ({scale.gain_unit}) when one column is shuffled. Columns "
        "that repeat each other can each look unimportant.",
        Plot(partial(_importance_figure, review), "The columns that matter most."),
        Group(table, "All columns as a table"),
    )


def _confusion_figure(review: Review) -> Figure:
    n, counts = len(review.classes), np.array(review.confusion, dtype=float)
    side = float(np.clip(2.6 + 0.3 * n, 3.6, 9))
    titles = {"x": "Predicted class", "y": "True class"}
    axes = axes_or_new(None, max(4.8, side + 0.6), side - 0.6, grid="", **titles)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    edges = np.arange(n + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap="Blues", vmin=0, vmax=1.15, ec="white", lw=0.5)
    for (row, column), share in np.ndenumerate(shares):
        if share or n <= 10:
            colour, size = "white" if share > 0.6 else INK, 10 if n <= 6 else 7
            shown = _count(review.confusion[row][column])
            axes.text(column, row, shown, ha="center", va="center", color=colour, size=size)
    names = [label(name, 16) for name in review.classes]
    slanted = sum(map(len, names)) > 36
    axes.set_xticks(range(n), names, rotation=45 * slanted, ha="right" if slanted else "center")
    axes.set_yticks(range(n), names)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return figure_of(axes)


def _calibration_figure(review: Review) -> Figure:
    of = "the likeliest class" if review.calibration_of is None else f"'{review.calibration_of}'"
    titles = {"x": f"Probability of {of}", "y": "Share of rows where it is true"}
    axes = axes_or_new(None, 4.8, 3.6, grid="both", **titles)
    given, observed, rows = np.array([list(vars(each).values()) for each in review.calibration]).T
    # Wilson's interval, which has a width even where all of a few rows agree.
    z2 = 1.96**2 / rows
    centre = (observed + z2 / 2) / (1 + z2)
    half = np.sqrt(np.maximum(0, observed * (1 - observed)) * z2 + z2**2 / 4) / (1 + z2)
    axes.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1)
    axes.vlines(given, centre - half, centre + half, color=BLUE, alpha=0.5)
    axes.plot(given, observed, "o-", color=BLUE, markersize=5)
    return figure_of(axes)


def _importance_figure(review: Review) -> Figure:
    scale, names = Scale(review.metric), list(review.importances)[:_COLUMNS_SHOWN]
    axes = row_axes(names, 4.8, f"Importance ({scale.gain_unit})")
    ends = scale.factor * np.array([review.importance_intervals[name] for name in names])
    axes.barh(range(len(names)), ends.mean(axis=1), 0.62, color=BLUE, alpha=0.75)
    axes.hlines(range(len(names)), *ends.T, color=INK, linewidth=1)
    return figure_of(axes)


def _count(weight: float) -> str:
    return f"{weight:,.0f}" if weight == int(weight) or weight >= 100 else f"{weight:.3g}"


def _rate(share: float) -> str:
    return "n/a" if math.isnan(share) else f"{100 * share:.1f}"
