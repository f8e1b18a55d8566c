"""The report of a comparison."""

from functools import partial

from bagwise.report.compare import grids
from bagwise.report.compare.figures import demsar_diagram, rank_bars
from bagwise.report.compare.text import comparison_notes, rank_summary
from bagwise.report.document import (
    Document,
    Heading,
    Only,
    Paragraph,
    Part,
    Plot,
    details,
    text_only,
    warning_boxes,
)
from bagwise.workflows.compare.compare import Comparison


def comparison_document(comparison: Comparison) -> Document:
    direction = "Higher" if comparison.higher_is_better else "Lower"
    size = f"{len(comparison.mean_ranks)} methods on {comparison.datasets:,} data sets"
    scope = f"{size}. {direction} scores are better, and rank 1 is the best."
    diagram = "A bar joins methods that do not differ significantly. Each has a dot on the bar."
    bars = "Hollow marks differ significantly from the first."
    if comparison.post_hoc == "nemenyi":
        bars += " If Friedman's test is significant, two differ where their bars do not overlap."
    notes = " ".join(comparison_notes(comparison))
    parts: list[Part] = [
        text_only(scope),
        Paragraph(rank_summary(comparison), "verdict"),
        warning_boxes(comparison.warnings),
        Heading("Mean ranks"),
        Plot(partial(demsar_diagram, comparison), diagram, "critical-difference"),
        notes and Paragraph(notes, "warning", "The two tests disagree"),
        Only(Plot(partial(rank_bars, comparison), bars, "bars"), ("page",)),
        grids.rank_grid(comparison),
    ]
    if comparison.control is not None:
        parts += [Heading("Against the control"), grids.control_grid(comparison)]
    if comparison.rope is not None:
        parts += [Heading("Better, equivalent or worse?"), grids.bayesian_grid(comparison)]
    parts += [Heading("Pair by pair"), grids.pair_grid(comparison)]
    parts += [Heading("Mean differences"), grids.difference_grid(comparison)]
    parts += [details(Heading("The scores"), partial(grids.score_grid, comparison))]
    return Document("Which methods differ?", parts, lead=scope)
