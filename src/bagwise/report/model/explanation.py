"""The reasons for some predictions: the report of `explain`."""

from functools import partial

import numpy as np

from bagwise.errors import counted
from bagwise.report.document import Document, Paragraph, Plot, details
from bagwise.report.render.figure import BLUE, GREY, RED, Figure, figure_of, row_axes
from bagwise.report.render.grid import Grid
from bagwise.report.render.text import clip
from bagwise.workflows.explain import Explanation

_ROWS_SHOWN, _COLUMNS_SHOWN = 10, 12


def explanation_document(why: Explanation) -> Document:
    n_rows, first = len(why.base), why._rows(slice(_ROWS_SHOWN))
    predictions = first.prediction.map("{:,.6g}".format if why.label is None else str)
    found = zip(first.base.index, predictions, first.reasons().to_numpy(), strict=True)
    rows = [(str(name), said, "; ".join(filter(None, own))) for name, said, own in found]
    caption = f"The first {len(rows)} of {counted(n_rows, 'row')}:" * (n_rows > len(rows))
    note = (
        "Contributions are Shapley values. They describe the model, and not what would happen if a "
        "value changed. Columns that repeat each other may share their credit in any way."
    )
    parts = [
        Grid(("Row", "Prediction", "Reasons"), rows, "lll", caption=caption, stacked=True),
        Plot(partial(_row_figure, first), f"Row {rows[0][0]}, column by column.", "row"),
        Plot(partial(_columns_figure, why), "Over all the rows.", "columns")
        if n_rows > 1
        else None,
        details(Paragraph(note, "note")),
    ]
    return Document("Why these predictions?", parts)


def _row_figure(why: Explanation) -> Figure:
    own, base = why.contributions.to_numpy()[0], why.base.iloc[0]
    shown = np.argsort(-abs(own), kind="stable")[:_COLUMNS_SHOWN]
    names, values = [why._words(0, column) for column in shown], list(own[shown])
    if len(own) > len(shown):
        names.append(counted(len(own) - len(shown), "other column"))
        values.append(own.sum() - sum(values))
    change = f"{clip(why.schema.target, 20)}: from {base:,.6g} to {base + own.sum():,.6g}"
    if why.label is not None:
        change = f"P({clip(why.label.iloc[0], 20)}): from {base:.1%} to {base + own.sum():.1%}"
    axes = row_axes(names, 6.4, f"Contribution to {change}")
    axes.barh(range(len(names)), values, 0.7, color=[RED if x > 0 else BLUE for x in values])
    axes.axvline(0, color=GREY, linewidth=0.8)
    return figure_of(axes)


def _columns_figure(why: Explanation) -> Figure:
    sizes = why.contributions.abs().mean().nlargest(_COLUMNS_SHOWN)
    axes = row_axes(list(sizes.index), 6.4, "Mean size of the contribution")
    axes.barh(range(len(sizes)), sizes, 0.7, color=GREY)
    return figure_of(axes)
