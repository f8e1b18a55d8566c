"""The page that `evaluate --report` writes, whose sections the advice's page has too."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from bagwise.report.model import review as text
from bagwise.report.render.figure import BLUE, GREY, INK, label, new_axes, new_figure
from bagwise.report.render.page import render_page
from bagwise.report.render.units import Scale
from bagwise.workflows.evaluate import EvaluationRecord
from bagwise.workflows.review import Review

_CLASSES_IN_A_MATRIX = 30


def evaluation_page(found: EvaluationRecord) -> str:
    sentence = text.score_sentence(found)
    return render_page(
        "evaluation.html",
        found=found,
        scale=Scale(found.metric),
        verdict=sentence[0].upper() + sentence[1:],
        review=review_sections(found),
    )


def review_sections(review: Review) -> dict[str, Any]:
    """What review.html shows."""
    return {
        "classes": text.class_grid(review),
        "confusion": len(review.classes) <= _CLASSES_IN_A_MATRIX and _confusion_figure(review),
        "calibration": _calibration_figure(review),
        "importance_sentence": text.importance_sentence(review),
        "importances": bool(review.importances) and _importance_figure(review),
        "importance_table": text.importance_grid(review),
    }


def _confusion_figure(review: Review) -> Figure:
    n, counts = len(review.classes), np.array(review.confusion, dtype=float)
    side = float(np.clip(2.6 + 0.3 * n, 3.6, 9))
    figure = new_figure(max(4.8, side + 0.6), side - 0.6)
    axes = new_axes(figure, x="Predicted class", y="True class", grid="")
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    edges = np.arange(n + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap="Blues", vmin=0, vmax=1.15, ec="white", lw=0.5)
    for (row, column), share in np.ndenumerate(shares):
        if share or n <= 10:
            shown = text.count_text(review.confusion[row][column])
            colour = "white" if share > 0.6 else INK
            axes.text(
                column, row, shown, ha="center", va="center", color=colour, size=10 if n <= 6 else 7
            )
    names = [label(name, 16) for name in review.classes]
    slanted = sum(map(len, names)) > 36
    axes.set_xticks(range(n), names, rotation=45 * slanted, ha="right" if slanted else "center")
    axes.set_yticks(range(n), names)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return figure


def _calibration_figure(review: Review) -> Figure:
    of = "the likeliest class" if review.calibration_of is None else f"'{review.calibration_of}'"
    figure = new_figure(4.8, 3.6)
    axes = new_axes(
        figure, x=f"Probability of {of}", y="Share of rows where it is true", grid="both"
    )
    given, observed, rows = np.array([list(vars(each).values()) for each in review.calibration]).T
    # Wilson's interval, which has a width even where all of a few rows agree.
    z2 = 1.96**2 / rows
    centre = (observed + z2 / 2) / (1 + z2)
    half = np.sqrt(np.maximum(0, observed * (1 - observed)) * z2 + z2**2 / 4) / (1 + z2)
    axes.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1)
    axes.vlines(given, centre - half, centre + half, color=BLUE, alpha=0.5)
    axes.plot(given, observed, "o-", color=BLUE, markersize=5)
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    return figure


def _importance_figure(review: Review) -> Figure:
    scale, names = Scale(review.metric), list(review.importances)[: text.COLUMNS_SHOWN]
    figure = new_figure(4.8, 0.9 + 0.24 * len(names))
    axes = new_axes(figure, x=f"Importance ({scale.gain_unit})", grid="x")
    ends = scale.factor * np.array([review.importance_intervals[name] for name in names])
    axes.barh(range(len(names)), ends.mean(axis=1), 0.62, color=BLUE, alpha=0.75)
    axes.hlines(range(len(names)), *ends.T, color=INK, linewidth=1)
    axes.set_yticks(range(len(names)), [label(name, 22) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    return figure
